"""What a reader makes of a file."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Protocol

import polars as pl

from warehouse.contracts import WHOLE, Column, Table
from warehouse.errors import EmptyFile, UnusableFile
from warehouse.months import FIRST_MONTH, TIME_ZONE
from warehouse.reading.raw import RawFile
from warehouse.settings import Settings

_TYPES: dict[str, pl.DataType] = {
    "VARCHAR": pl.String(),
    "BOOLEAN": pl.Boolean(),
    "SMALLINT": pl.Int16(),
    "INTEGER": pl.Int32(),
    "BIGINT": pl.Int64(),
    "DOUBLE": pl.Float64(),
    "DATE": pl.Date(),
    "TIMESTAMP": pl.Datetime("us"),
    "TIMESTAMPTZ": pl.Datetime("us", "UTC"),
}


def polars_type(column: Column) -> pl.DataType:
    if column.sql_type.startswith("DECIMAL"):
        return pl.Decimal(*map(int, column.sql_type.removeprefix("DECIMAL(").removesuffix(")").split(",")))
    return _TYPES[column.sql_type]


class Contents(Protocol):
    @property
    def table(self) -> Table: ...

    @property
    def part(self) -> str: ...

    @property
    def new_columns(self) -> Sequence[str]: ...

    def index(self) -> dict[str, int]:
        """How many of the file's rows belong to each partition. Each row counts once."""

    def batches(self, partition: str) -> Iterator[pl.DataFrame]:
        """Those rows: the contract's columns, `source_row`, and a `reason` unless the row is to be kept."""

    def as_sent(self, numbers: Sequence[int]) -> list[Any]:
        """The rows with these numbers, with every column, before any rule."""


Parse = Callable[[RawFile, Settings], Contents]


@dataclass(frozen=True)
class Rows:
    """The contents of a file that fits in memory, from a frame with the contract's column names.

    Columns that the frame lacks are NULL. Rows that break the contract's required fields or ranges are
    rejected here, after the reader's own `rejections`, so that no reader repeats them.
    """

    table: Table
    frame: pl.DataFrame
    # The file's rows or records, in order.
    sent: pl.DataFrame | Sequence[Any]
    rejections: Mapping[str, pl.Expr]
    new_columns: Sequence[str] = ()
    # The month that was asked for, where the reply may reach past it.
    only_month: str | None = None
    part: str = WHOLE

    def index(self) -> dict[str, int]:
        counts = dict(sorted(self._placed["partition"].value_counts().iter_rows()))
        if self._placed["reason"].null_count() == 0:
            reason = self._placed["reason"].mode().sort()[0]
            # A station's day may be all sentinels, and is still a day received.
            if reason.startswith(("missing_", "outside_", "other_", "longer_")):
                fault = EmptyFile if reason == "missing_value" else UnusableFile
                raise fault(f"none of its rows can be used: {reason}")
        return counts

    def batches(self, partition: str) -> Iterator[pl.DataFrame]:
        yield self._placed.filter(pl.col("partition") == partition).drop("partition")

    def as_sent(self, numbers: Sequence[int]) -> list[Any]:
        records = self.sent.to_dicts() if isinstance(self.sent, pl.DataFrame) else self.sent
        return [records[number - 1] for number in numbers]

    @cached_property
    def _placed(self) -> pl.DataFrame:
        if self.frame.is_empty():
            raise EmptyFile("it has no rows")
        frame = self.frame if "source_row" in self.frame.columns else self.frame.with_row_index("source_row", 1)
        typed = [
            (pl.col(c.name) if c.name in frame.columns else pl.lit(None))
            .cast(polars_type(c), strict=False)
            .alias(c.name)
            for c in self.table.columns
        ]
        partition, misplaced = self._placement()
        rules = [*misplaced.items(), *self.rejections.items(), *self._contract_rules()]
        reason = pl.coalesce(pl.when(broken).then(pl.lit(name)) for name, broken in rules)
        return (
            frame.lazy()
            .with_columns(typed)
            .select(
                *(column.name for column in self.table.columns),
                pl.col("source_row").cast(pl.Int32),
                reason=reason,
                partition=partition,
            )
            .collect(engine="in-memory")
        )

    def _placement(self) -> tuple[pl.Expr, dict[str, pl.Expr]]:
        if not self.table.monthly or not self.table.date_column:
            return pl.lit(WHOLE), {}
        month = pl.col(self.table.date_column).dt.strftime("%Y-%m")
        if self.only_month:
            return pl.lit(self.only_month), {"outside_requested_month": month != self.only_month}
        in_calendar = month.is_between(pl.lit(FIRST_MONTH), pl.lit("2100-12"))
        placed = pl.when(in_calendar).then(month)
        return placed.fill_null(placed.min()).fill_null(FIRST_MONTH), {"outside_calendar": ~in_calendar}

    def _contract_rules(self) -> list[tuple[str, pl.Expr]]:
        columns = self.table.columns
        missing = [(f"missing_{c.name}", pl.col(c.name).is_null()) for c in columns if c.required]
        ranges = [
            (f"{c.name}_out_of_range", ~pl.col(c.name).cast(pl.Float64).is_between(*c.between))
            for c in columns
            if c.between
        ]
        return missing + ranges


def new_york_hour(hour_start: pl.Expr) -> dict[str, pl.Expr]:
    local = hour_start.dt.convert_time_zone(TIME_ZONE)
    return {"hour_start": hour_start, "date": local.dt.date(), "hour": local.dt.hour()}
