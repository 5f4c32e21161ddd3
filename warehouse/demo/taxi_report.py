"""TLC's monthly aggregates, worked out from the model rather than from each month's rows."""

import csv
import io
from functools import cache, lru_cache

import numpy as np

from warehouse.demo import clock
from warehouse.demo.demand import FIRST_MONTH, trip_count
from warehouse.demo.dirt import RATES
from warehouse.demo.rides import CARD, rides
from warehouse.demo.world import World

_HEADER = (
    "Month/Year,License Class,Trips Per Day,Farebox Per Day,Unique Drivers,Unique Vehicles,Vehicles Per Day,"
    "Avg Days Vehicles on Road,Avg Hours Per Day Per Vehicle,Avg Days Drivers on Road,"
    "Avg Hours Per Day Per Driver,Avg Minutes Per Trip,Percent of Trips Paid with Credit Card,"
    "Trips Per Day Shared\n"
)
# The report splits the fhv file into three classes.
_CLASSES = {
    "fhv": {"FHV - Black Car": 0.42, "FHV - Livery": 0.55, "FHV - Lux Limo": 0.03},
    "fhvhv": {"FHV - High Volume": 1.0},
    "green": {"Green": 1.0},
    "yellow": {"Yellow": 1.0},
}


@lru_cache(maxsize=16)
def report_csv(world: World) -> bytes:
    """Every published month since 2010, newest first."""
    text = io.StringIO()
    text.write(_HEADER)
    months = np.arange(np.datetime64("2010-01"), np.datetime64(world.last_published_month) + 1)
    for month in map(str, months[::-1]):
        services = [service for service in _CLASSES if month >= FIRST_MONTH[service]]
        rows = [row for service in services for row in _rows(world, service, month)]
        csv.writer(text, lineterminator="\n").writerows(sorted(rows))
    return text.getvalue().encode()


def _rows(world: World, service: str, month: str) -> list[list[str]]:
    first, following = clock.month_bounds(month)
    per_day = trip_count(world, service, month) / (following - first).days
    fare, minutes, by_card = _typical_trip(service, first.year)
    metered = service in ("yellow", "green")
    # Rounded cumulatively, so that the classes add up to the service.
    by_class = np.diff(np.round(per_day * np.cumsum([0, *_CLASSES[service].values()])))
    return [
        [
            month,
            name,
            f"{trips:,.0f}",
            f"{per_day * fare:,.0f}" if metered else "-",
            *(f"{np.ceil(trips / each):,.0f}" for each in (8, 10, 13)),
            *("23.4", "7.1", "20.8", "6.4"),
            f"{minutes if metered else round(minutes):.1f}",
            f"{by_card:.0%}" if metered else "-",
            f"{trips * 0.012:,.0f}" if service == "fhvhv" else "-",
        ]
        for name, trips in zip(_CLASSES[service], by_class, strict=True)
    ]


@cache
def _typical_trip(service: str, year: int) -> tuple[float, float, float]:
    """Mean takings without tips, mean minutes, and the share paid by card. Tariffs last a whole year."""
    sample = rides(World(), service, f"{year}-06", 20_000, np.random.default_rng(0))
    # A reversal and the charge it undoes are two rows that earn nothing.
    takings = (sample["total"] - sample["tip"]).mean() * (1 - 2 * RATES["reversal"])
    return takings, (sample["dropoff"] - sample["pickup"]).mean() / 60, (sample["payment"] == CARD).mean()
