"""The few shapes that measures take in DAX, and what an expression refers to."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Measure:
    name: str
    dax: str
    format: str
    description: str

    @property
    def field(self) -> str:
        return f"[{self.name}]"


def text(value: str) -> str:
    return '"' + value.replace('"', '""') + '"'


def fields_in(dax: str) -> set[str]:
    """Columns as table[column], and measures as [name]."""
    return set(re.findall(r"\w*\[[^\]]+\]", re.sub(r'"[^"]*"', "", dax)))


def mean(table: str, total: str, count: str) -> str:
    """A mean of means would weigh a quiet zone like a busy one."""
    return f"DIVIDE(SUM({table}[{total}]), SUM({table}[{count}]))"


def where(dax: str, column: str, value: str) -> str:
    return f"CALCULATE({dax}, KEEPFILTERS({column} = {text(value)}))"


def of_service(table: str, dax: str) -> str:
    """The statistics have a row for each service and one for all, so they must never be summed across those."""
    chosen = 'IF(ISFILTERED(dim_service[service]), SELECTEDVALUE(dim_service[service]), "all")'
    return f"VAR Chosen = {chosen} RETURN CALCULATE({dax}, {table}[service] = Chosen)"


def figure(table: str, column: str) -> str:
    """A statistic as gold holds it; blank unless the filters leave one value."""
    return of_service(table, f"SELECTEDVALUE({table}[{column}])")


def interval(table: str, low: str, high: str, form: str) -> str:
    ends = [f"FORMAT(SELECTEDVALUE({table}[{column}]), {text(form)})" for column in (low, high)]
    return of_service(table, f'IF(NOT ISBLANK(SELECTEDVALUE({table}[{low}])), {ends[0]} & " to " & {ends[1]})')
