"""Delimited text, as publishers write it and as spreadsheets save it again."""

import csv
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import polars as pl

from warehouse.errors import EmptyFile, UnusableFile
from warehouse.reading.raw import RawFile

_SEPARATORS = ",;\t|"
_LINES_ABOVE_HEADER = 30
_MAX_LINE = 2**20
_BLOCK_CHARACTERS = 32 * 2**20


def plain_name(name: str) -> str:
    """A column's name without what typing changes: case, spaces, and the marks between words."""
    return re.sub(r"[\s_\-\ufeff]+", "", name).lower()


@dataclass(frozen=True)
class TextTable:
    file: RawFile
    separator: str
    # The lines above the header, split into cells.
    above: list[list[str]]
    header: list[str]

    @property
    def columns(self) -> dict[str, str]:
        """The header as it is written, by plain name."""
        return {plain_name(name): name for name in self.header if name}

    def read(self, until: str | None = None) -> pl.DataFrame:
        """All rows, or those above a second header that starts with the word `until`."""
        return pl.concat(self.blocks(until))

    def blocks(self, until: str | None = None) -> Iterator[pl.DataFrame]:
        """The rows as text under plain names, a bounded number at a time. Empty rows are not rows."""
        names = [plain_name(name) or f"_{place}" for place, name in enumerate(self.header)]
        if repeated := sorted({name for name in names if names.count(name) > 1}):
            raise UnusableFile(f"the column {repeated[0]} is there twice")
        block, found = "", False
        with self.file.open_text() as text:
            for _ in range(len(self.above) + 1):
                text.readline()
            while more := text.read(_BLOCK_CHARACTERS):
                block = more + text.readline(_MAX_LINE)
                if until and (second := re.search(rf'(?im)^"?{until}\b', block)):
                    block = block[: second.start()]
                    text.seek(0, os.SEEK_END)
                rows = self._parse(block, names)
                found = found or not rows.is_empty()
                yield rows
        if not found:
            raise EmptyFile("it has a header but no rows")
        last_line = block.rpartition("\n")[2]
        if last_line.strip() and len(_cells(last_line, self.separator)) < len(self.columns):
            raise UnusableFile("it is cut short: its last row is not whole")

    def _parse(self, block: str, names: list[str]) -> pl.DataFrame:
        # One spare column shows rows with more cells than the header, whose values have shifted.
        names = [*names, "_spare"]
        try:
            rows = pl.read_csv(
                (self.separator.join(map(str, range(len(names)))) + "\n" + block).encode(),
                separator=self.separator,
                infer_schema=False,
                new_columns=names,
            )
        except pl.exceptions.PolarsError as error:
            raise UnusableFile(f"its rows do not fit its header ({str(error).splitlines()[0]})") from None
        rows = rows.lazy().select(pl.all().str.strip_chars().replace("", None)).collect()
        if rows["_spare"].count():
            raise UnusableFile("a row has more cells than the header; is a comma in a value not quoted?")
        rows = rows.select(*self.columns)
        return rows.filter(pl.any_horizontal(pl.all().is_not_null()))


def find_table(file: RawFile, is_header: Callable[[Collection[str]], bool], wanted: str) -> TextTable:
    """Finds the header by its plain names, below any title, and with it the separator."""
    with file.open_text() as text:
        lines = list(islice(iter(lambda: text.readline(_MAX_LINE), ""), _LINES_ABOVE_HEADER))
    for number, line in enumerate(lines):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True)[:2]:
            header = _cells(line, separator)
            if is_header([plain_name(name) for name in header]):
                return TextTable(file, separator, [_cells(above, separator) for above in lines[:number]], header)
    start = next((line.strip() for line in lines if line.strip()), "")
    raise UnusableFile(f"it has no header with {wanted}; it starts with {start[:80]!r}")


def require_columns(present: Collection[str], required: Iterable[str]) -> None:
    if missing := [name for name in required if plain_name(name) not in present]:
        raise UnusableFile(f"the required column {', '.join(missing)} is missing")


def _cells(line: str, separator: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])]
    except csv.Error:
        return []
