"""The warehouse's calendar: New York months, written YYYY-MM."""

import re
from collections.abc import Iterable
from datetime import UTC, date, datetime, time
from zoneinfo import ZoneInfo

from warehouse.errors import WarehouseError

TIME_ZONE = "America/New_York"
NEW_YORK = ZoneInfo(TIME_ZONE)
FIRST_MONTH = "2009-01"


def now() -> datetime:
    return datetime.now(UTC)


def today() -> date:
    return now().astimezone(NEW_YORK).date()


def month_of(day: date) -> str:
    return f"{day.year:04}-{day.month:02}"


def current_month() -> str:
    return month_of(today())


def first_day(month: str) -> date:
    return date(int(month[:4]), int(month[5:]), 1)


def midnight(day: date) -> datetime:
    return datetime.combine(day, time(), NEW_YORK)


def shift(month: str, by: int) -> str:
    year, index = divmod(int(month[:4]) * 12 + int(month[5:]) - 1 + by, 12)
    return f"{year:04}-{index + 1:02}"


def months_between(first: str, last: str) -> list[str]:
    start, end = first_day(first), first_day(last)
    return [shift(first, step) for step in range((end.year - start.year) * 12 + end.month - start.month + 1)]


def days_of(month: str) -> list[date]:
    start, end = first_day(month), first_day(shift(month, 1))
    return [date.fromordinal(day) for day in range(start.toordinal(), end.toordinal())]


def spans(months: Iterable[str]) -> list[tuple[str, str]]:
    """The first and last month of each unbroken run."""
    found: list[tuple[str, str]] = []
    for month in sorted(set(months)):
        if found and shift(found[-1][1], 1) == month:
            found[-1] = (found[-1][0], month)
        else:
            found.append((month, month))
    return found


def describe(months: Iterable[str]) -> str:
    return ", ".join(first if first == last else f"{first} to {last}" for first, last in spans(months))


def checked_month(text: str) -> str:
    if not re.fullmatch(r"[0-9]{4}-(0[1-9]|1[0-2])", text):
        raise WarehouseError(f"'{text}' is not a month. Write it as YYYY-MM, as in 2024-01.")
    if not FIRST_MONTH <= text <= current_month():
        raise WarehouseError(f"{text} is outside the calendar, {FIRST_MONTH} to {current_month()}.")
    return text
