"""All of a home's layers together, and the planner's view of them."""

from functools import cached_property

import duckdb

from warehouse.contracts import Table
from warehouse.sources import source_of, sources, tables
from warehouse.storage import views
from warehouse.storage.bronze import Bronze
from warehouse.storage.builds import Build
from warehouse.storage.home import Home
from warehouse.storage.models import Graph
from warehouse.storage.planner import GoldPlan, plan_gold, rules_fingerprint, stale_units
from warehouse.storage.receipts import Holdings, Unit
from warehouse.storage.releases import Release, Releases
from warehouse.storage.silver import Silver


class Lake:
    def __init__(self, home: Home) -> None:
        self.home = home
        self.releases = Releases(home)

    @cached_property
    def bronze(self) -> dict[str, Bronze]:
        """By source."""
        return {name: Bronze(self.home, source) for name, source in sources().items()}

    @cached_property
    def silver(self) -> dict[str, Silver]:
        """By table."""
        return {name: Silver(self.home, table) for name, table in tables().items()}

    def bronze_of(self, table: Table) -> Bronze:
        return self.bronze[source_of(table).name]

    def holdings(self, table: Table) -> Holdings:
        return self.bronze_of(table).holdings(table)

    def builds(self) -> dict[str, list[Build]]:
        return {name: list(silver.builds().values()) for name, silver in self.silver.items()}

    def stale_silver(self, table: Table) -> dict[Unit, str]:
        rules = rules_fingerprint(table, self.home.settings)
        return stale_units(self.holdings(table), self.silver[table.name].builds(), rules)

    def gold_plan(self, graph: Graph) -> GoldPlan:
        return plan_gold(graph, self.builds(), self.releases.current(), self.home.settings)

    def builds_of(self, release: Release) -> dict[str, list[Build]]:
        """The silver that a release was built from, whatever has replaced it since."""
        return {
            name: [silver.build(build_id) for build_id in release.builds.get(name, {})]
            for name, silver in self.silver.items()
        }

    def open_release(self, release: Release | None) -> duckdb.DuckDBPyConnection:
        """A connection with the release's tables under gold.*, and room for views of its own."""
        db = views.connect()
        db.execute("create schema gold; create schema silver; create schema audit")
        if release:
            db.execute(f"attach {views.quoted(self.releases.database(release))} as release (read_only)")
            db.execute(";".join(f"create view gold.{name} as from release.gold.{name}" for name in release.rows))
        db.execute("set search_path = 'main,gold,silver,audit'")
        return db


def existing_lake() -> Lake:
    return Lake(Home().existing())
