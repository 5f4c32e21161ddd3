"""Time as whole numbers: an "hour" counts UTC hours since 1970, and names the hour that starts then."""

from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

NEW_YORK = ZoneInfo("America/New_York")

# The rule since 2007: forward on March's second Sunday, back on November's first, at 02:00 local time.
_CLOCK_CHANGES = np.array(
    [
        np.busday_offset(f"{year}-{month}", nth, roll="forward", weekmask="Sun").astype(int) * 24 + utc_hour
        for year in range(2007, 2100)
        for month, nth, utc_hour in (("03", 1, 7), ("11", 0, 6))
    ]
)


def utc_offset(hours: Ints) -> Ints:
    """New York's offset in hours: -5, or -4 in summer."""
    return np.searchsorted(_CLOCK_CHANGES, hours, side="right") % 2 - 5


def midnight(day: date) -> int:
    """The first hour of a New York day."""
    return int(datetime.combine(day, time(), NEW_YORK).timestamp()) // 3600


def local_time(hour: int) -> datetime:
    return datetime.fromtimestamp(hour * 3600, NEW_YORK)


def month_bounds(month: str) -> tuple[date, date]:
    """The first day of YYYY-MM, and of the month after."""
    first = date.fromisoformat(f"{month}-01")
    return first, date(first.year + first.month // 12, first.month % 12 + 1, 1)


def local_day_and_hour(hours: Ints) -> tuple[Ints, Ints]:
    """New York's day (counted from 1970) and hour of that day."""
    return np.divmod(hours + utc_offset(hours), 24)


def weekday(days: Ints) -> Ints:
    """Monday is 0."""
    return (days + 3) % 7


def summer(hours: Ints) -> Floats:
    """The season: 1 in late July, -1 in late January."""
    return np.cos(2 * np.pi * (hours / 24 - 204) / 365.2425)
