"""Writes one part of a silver partition as Parquet files, counting as it goes. Nothing is visible until committed."""

from collections import Counter
from collections.abc import Sequence
from datetime import date

import polars as pl

from warehouse.contracts import WHOLE, fingerprint
from warehouse.errors import WarehouseError
from warehouse.months import days_of, now
from warehouse.pipeline.validation import violations
from warehouse.storage.builds import DUPLICATE, KEPT, REJECTED, Build, DataFile, Entry
from warehouse.storage.planner import inputs_fingerprint
from warehouse.storage.receipts import Arrival, Unit
from warehouse.storage.silver import Silver

# An exact repeat, and a row whose key a row of higher precedence has.
DUPLICATE_REASONS = ("duplicate", "superseded")


class ChecksFailed(WarehouseError):
    def __init__(self, broken: dict[str, str]) -> None:
        super().__init__("; ".join(f"the check {name} failed: {detail}" for name, detail in broken.items()))
        self.broken = broken


class Staging:
    def __init__(self, silver: Silver, unit: Unit, sources: Sequence[Arrival]) -> None:
        self._silver, self._table, self._unit, self._sources = silver, silver.table, unit, sources
        self._id = silver.new_build_id(unit)
        self._files: list[DataFile] = []
        self._counts: Counter[tuple[str, str]] = Counter()
        self._reasons: Counter[str] = Counter()
        self._days: set[date] = set()
        self._digests: dict[str, str] = {}

    def add(self, batch: pl.DataFrame) -> None:
        is_kept = batch["reason"].is_null()
        others = batch.filter(~is_kept)
        kept = batch.drop("reason").filter(is_kept)
        if broken := violations(self._table, kept):
            raise ChecksFailed(broken)
        is_duplicate = others["reason"].is_in(DUPLICATE_REASONS)
        self._write(KEPT, kept)
        self._write(REJECTED, others.filter(~is_duplicate))
        self._write(DUPLICATE, others.filter(is_duplicate))
        self._reasons.update(dict(others["reason"].value_counts().iter_rows()))
        if self._table.date_column:
            self._days.update(kept[self._table.date_column].cast(pl.Date).unique())
        if not self._table.monthly:
            self._digests = self._digests_by_month(kept)

    def finish(self, rules: str, new_columns: Sequence[str]) -> Build:
        partition, part = self._unit
        received: Counter[str] = Counter()
        for file in self._sources:
            received[file.file] += file.rows[partition]
        ledger = [
            Entry(file, rows, *(self._counts[file, outcome] for outcome in (KEPT, REJECTED, DUPLICATE)))
            for file, rows in received.items()
        ]
        if unbalanced := [entry for entry in ledger if not entry.balances]:
            raise ChecksFailed({"balance": str(unbalanced[0])})
        inputs = inputs_fingerprint(self._sources)
        return Build(
            id=self._id,
            table=self._table.name,
            partition=partition,
            part=part,
            built_at=now().isoformat(),
            inputs=inputs,
            rules=rules,
            files=self._files,
            ledger=ledger,
            reasons=dict(self._reasons.most_common()),
            new_columns=sorted(new_columns),
            digests={partition: fingerprint(inputs, rules)} if self._table.monthly else self._digests,
            newest_date=str(max(self._days)) if self._days else None,
            missing_days=[str(day) for day in days_of(partition) if day not in self._days]
            if self._table.monthly
            else [],
        )

    def discard(self) -> None:
        for file in self._files:
            (self._silver.home.root / file.key).unlink(missing_ok=True)

    def _write(self, outcome: str, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            return
        key = self._silver.data_key(self._unit, outcome, self._id, len(self._files))
        path = self._silver.home.root / key
        self._files.append(DataFile(key, outcome, rows.height, 0))
        rows.write_parquet(path, compression="zstd", compression_level=1, mkdir=True)
        self._files[-1] = self._files[-1]._replace(size=path.stat().st_size)
        if len(self._sources) == 1:
            self._counts[self._sources[0].file, outcome] += rows.height
        else:
            self._counts.update(
                {(file, outcome): count for file, count in rows["source_file"].value_counts().iter_rows()}
            )

    def _digests_by_month(self, kept: pl.DataFrame) -> dict[str, str]:
        """Of the values alone: a new file that repeats old months reaches none of them."""
        dated = self._table.date_column
        month = pl.col(dated).dt.strftime("%Y-%m") if dated else pl.lit(WHOLE)
        values = pl.struct(column.name for column in self._table.columns)
        hashes = kept.select(month=month, hash=values.hash()).group_by("month").agg(pl.col("hash").bitwise_xor())
        return {month: f"{digest:016x}" for month, digest in sorted(hashes.iter_rows())}
