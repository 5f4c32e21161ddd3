"""Silver and the audit tables as DuckDB sees them."""

import glob
import json
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import duckdb

from warehouse.contracts import LINEAGE, WHOLE, Column, Table
from warehouse.sources import tables
from warehouse.storage.builds import KEPT, Build

# Nothing is ever downloaded, and BI drivers of DuckDB 1.2 and later can open what is written.
CONFIG: dict[str, str | bool | int | float | list[str]] = {
    "autoinstall_known_extensions": False,
    "storage_compatibility_version": "v1.2.0",
}
PARTITION = Column("partition", "VARCHAR", "The month (YYYY-MM), or `all` for a table that is loaded whole.")
OUTCOME = Column("outcome", "VARCHAR", "kept, rejected or duplicate.")
LEDGER = (
    Column("table_name", "VARCHAR", "The silver table."),
    PARTITION,
    Column("month_start", "DATE", "The partition's first day; NULL for a table that is loaded whole."),
    Column("part", "VARCHAR", "The taxi service; `all` for other tables."),
    LINEAGE[0],
    Column("rows_received", "BIGINT", "The file's rows for this partition, as counted on arrival."),
    Column("rows_kept", "BIGINT", "Those in silver."),
    Column("rows_rejected", "BIGINT", "Those in the quarantine because a rule rejected them."),
    Column("rows_duplicate", "BIGINT", "Those in the quarantine because another row stands for them."),
)


def connect(database: Path | None = None) -> duckdb.DuckDBPyConnection:
    connection = duckdb.connect(database or ":memory:", config=CONFIG)
    connection.execute("set TimeZone = 'UTC'; set enable_progress_bar = false")
    return connection


def quoted(text: object) -> str:
    return "'" + str(text).replace("'", "''") + "'"


def rows_sql(root: Path, columns: Sequence[Column], files: Iterable[str]) -> str:
    """A query over silver files. Its typed, empty first arm supplies columns that older files lack."""
    typed = ", ".join(f'null::{column.sql_type} as "{column.name}"' for column in columns)
    paths = ", ".join(quoted(glob.escape(str(root / file))) for file in files)
    if not paths:
        return f"select {typed} where false"
    names = ", ".join(f'"{column.name}"' for column in columns)
    scan = f"read_parquet([{paths}], union_by_name = true, hive_partitioning = true, hive_types_autocast = false)"
    return f"select {names} from (select {typed} where false union all by name from {scan})"


def create_silver_view(
    connection: duckdb.DuckDBPyConnection, root: Path, table: Table, builds: Iterable[Build]
) -> None:
    files = [file.key for build in builds for file in build.files if file.outcome == KEPT]
    rows = rows_sql(root, (*table.columns, *LINEAGE, PARTITION), files)
    connection.execute(f"create schema if not exists silver; create or replace view silver.{table.name} as {rows}")


def set_aside_sql(root: Path, table: Table, builds: Iterable[Build]) -> str:
    """The rejected and duplicate rows, with whatever could be read of them."""
    files = [file.key for build in builds for file in build.files if file.outcome != KEPT]
    return rows_sql(root, (*table.stored_columns, PARTITION, OUTCOME), files)


def create_quarantine(connection: duckdb.DuckDBPyConnection, root: Path, silver: Mapping[str, Sequence[Build]]) -> None:
    arms = " union all ".join(
        f"select {quoted(name)} as table_name, partition, reason, source_file, source_row, outcome "
        f"from ({set_aside_sql(root, tables()[name], builds)})"
        for name, builds in silver.items()
    )
    connection.execute(f"create schema if not exists audit; create or replace view audit.quarantine as {arms}")


def create_ledger(connection: duckdb.DuckDBPyConnection, silver: Mapping[str, Sequence[Build]]) -> None:
    names = [column.name for column in LEDGER]
    rows = [
        dict(zip(names, (name, build.partition, _month_start(build), build.part, *entry), strict=True))
        for name, builds in silver.items()
        for build in builds
        for entry in build.ledger
    ]
    shape = json.dumps([{column.name: column.sql_type for column in LEDGER}])
    connection.execute("create schema if not exists audit")
    connection.execute(
        "create or replace table audit.ledger as "
        f"select unnest(from_json({quoted(json.dumps(rows))}, {quoted(shape)}), recursive := true)"
    )


def _month_start(build: Build) -> str | None:
    return None if build.partition == WHOLE else f"{build.partition}-01"
