"""Prints a Markdown table. Name cases to run only those: python -m benchmarks yellow history fhvhv."""

import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from benchmarks.measure import Cost, python, warehouse
from warehouse.demo.taxi_trips import parquet_bytes
from warehouse.demo.world import World
from warehouse.months import months_between

YEAR = months_between("2024-01", "2024-12")
# Generating takes longer than measuring, so the files are kept.
FILES = Path(tempfile.gettempdir()) / "warehouse-benchmark-files"
TOTALS = "select sum(trip_count), sum(revenue_usd) from gold.fact_taxi_daily"
Case = Iterator[tuple[str, Cost]]


def generated(service: str, months: Sequence[str], rows: int) -> Path:
    folder = FILES / f"{service}-{months[0]}-{months[-1]}-{rows}"
    folder.mkdir(parents=True, exist_ok=True)
    for month in months:
        if not (path := folder / f"{service}_tripdata_{month}.parquet").exists():
            path.write_bytes(parquet_bytes(World(), service, month, rows))
    return folder


def build(home: Path, files: Path) -> Cost:
    shutil.copytree(files, home / "inbox" / "nyc_taxi", dirs_exist_ok=True)
    return warehouse(home, "build", "--offline")


def yellow(scratch: Path) -> Case:
    files, home = generated("yellow", YEAR, 3_400_000), scratch / "large"
    yield "12 tiny months: `warehouse build --offline`", build(scratch / "tiny", generated("yellow", YEAR, 2000))
    yield "12 yellow months of 3.4 M rows: `warehouse build --offline`", build(home, files)
    peer = python("-m", "benchmarks.duckdb_peer", files, scratch / "duckdb")
    if peer.output.strip() != warehouse(home, "query", TOTALS, "--format", "csv").output.split()[1]:
        raise SystemExit(f"DuckDB's totals differ from ours: {peer.output}")
    yield "The same rules and totals in plain DuckDB", peer
    yield "Polars merely reading and rewriting them", python("-m", "benchmarks.polars_floor", files, scratch / "polars")
    yield "On those 12 months: a build with nothing to do", warehouse(home, "build", "--offline")
    yield "On those 12 months: `status`", warehouse(home, "status")
    yield "On those 12 months: a `query` on gold", warehouse(home, "query", TOTALS)
    where = "date = '2024-01-15' and pickup_zone_id = 74"
    yield (
        "On those 12 months: a `trace` of a day and zone",
        warehouse(home, "trace", "fact_taxi_daily", "--where", where),
    )
    yield '`python -c "import dagster"`, for scale', python("-c", "import dagster")


def history(scratch: Path) -> Case:
    new_month = generated("green", ["2025-01"], 56_000)
    for months in (YEAR, months_between("2015-01", "2024-12")):
        home = scratch / str(len(months))
        build(home, generated("green", months, 56_000))
        yield f"One new green month on {len(months)} months of history", build(home, new_month)


def fhvhv(scratch: Path) -> Case:
    yield "One fhvhv month of 20 M rows", build(scratch, generated("fhvhv", ["2024-01"], 20_000_000))


if __name__ == "__main__":
    print("| work | time | peak memory |\n|---|---|---|")
    for case in (yellow, history, fhvhv):
        if case.__name__ in sys.argv or len(sys.argv) == 1:
            with tempfile.TemporaryDirectory() as folder:
                for work, cost in case(Path(folder)):
                    print(f"| {work} | {cost} |", flush=True)
