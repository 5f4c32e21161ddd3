"""Turns the planner's stale pairs into runs. The command line, the sensors and the schedules all use these."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass

from warehouse.contracts import WHOLE, Table
from warehouse.months import FIRST_MONTH, current_month, spans
from warehouse.pipeline.checks import bronze_results
from warehouse.storage.lake import Lake
from warehouse.storage.models import Graph
from warehouse.storage.planner import GoldPlan

# Of a run: it asks no source.
OFFLINE = "offline"


@dataclass(frozen=True)
class Run:
    assets: tuple[str, ...]
    first: str
    last: str


def runs_for(partitions: Mapping[str, Collection[str]], layers: Iterable[str]) -> list[Run]:
    """A run for each unbroken range of months, shared by the tables that have the same range."""
    by_span: dict[tuple[str, str], list[str]] = defaultdict(list)
    for table, months in partitions.items():
        for span in spans(month for month in months if month != WHOLE):
            by_span[span].append(table)
    if whole := [table for table, months in partitions.items() if WHOLE in months]:
        # They are in every month, so they ride with the shortest range.
        shortest = next((span for span in sorted(by_span, reverse=True) if span[0] == span[1]), (current_month(),) * 2)
        by_span[shortest] += whole
    return [
        Run(tuple(f"{layer}/{table}" for layer in layers for table in names), *span)
        for span, names in sorted(by_span.items())
    ]


def stale_partitions(
    lake: Lake, tables: Iterable[Table], wanted: Callable[[str], bool] = lambda _: True
) -> dict[str, dict[str, str]]:
    """By table and partition, a fingerprint of the work. A file that is newly unused, or no longer, counts too."""
    reported = {(result.asset, result.partition): result for result in lake.home.journal.checks() if not result.passed}
    stale = {}
    for table in tables:
        work: dict[str, str] = defaultdict(str)
        for (partition, _), fingerprint in lake.stale_silver(table).items():
            work[partition] += fingerprint
        holdings, asset = lake.holdings(table), f"bronze/{table.name}"
        for partition in {item.unit[0] for item in holdings.unused} | {p for a, p in reported if a == asset}:
            (result,) = bronze_results(table, partition, holdings)
            if result != reported.get((asset, partition)):
                work[partition] += result.detail
        stale[table.name] = {
            partition: fingerprint
            for partition, fingerprint in work.items()
            if partition == WHOLE or (FIRST_MONTH <= partition <= current_month() and wanted(partition))
        }
    return {name: work for name, work in stale.items() if work}


def gold_run(lake: Lake, graph: Graph, plan: GoldPlan) -> Run:
    """One run over the changed months that have facts. The step works out the rest under its lock."""
    covered = {unit[0] for silver in lake.silver.values() if silver.table.monthly for unit in silver.builds()}
    facts = [months for name, months in plan.models.items() if graph[name].materialized == "by_month"]
    changed = covered if None in facts else covered & {month for months in facts for month in months or ()}
    months = changed or {max(covered, default=current_month())}
    return Run(tuple(f"gold/{name}" for name, model in graph.items() if model.is_table), min(months), max(months))
