"""The flaws of TLC's files, at about the rates measured in real green months."""

import numpy as np

from warehouse.demo import clock, zones
from warehouse.demo.rides import CHARGES, DISPUTE, Rides

RATES = {
    "stale clock": 0.00005,
    "month before": 0.0001,
    "month after": 0.0001,
    "reversal": 0.003,
    "duplicate": 0.00002,
    "no details": 0.06,
    "no passengers": 0.008,
    "zero distance": 0.035,
    "huge distance": 0.0005,
    "ends before start": 0.0004,
    "ends at start": 0.001,
    "meter left on": 0.003,
    "unknown zone": 0.005,
    "outside the city": 0.007,
    "unknown rate": 0.0002,
    "absurd total": 0.000002,
}
_ONE_OF_EACH_ABOVE = 1000


def soil(ride: Rides, month: str, rng: np.random.Generator) -> None:
    """Spoil rows in place, each in one way only, and add the `no_details` mask. The row count is kept."""
    rows = len(ride["pickup"])
    counts = [max(round(rate * rows), int(rows > _ONE_OF_EACH_ABOVE)) for rate in RATES.values()]
    # Even rows only, so that the next row is free to become a copy.
    chosen = 2 * rng.choice(rows // 2, sum(counts), replace=False)
    at = dict(zip(RATES, np.split(chosen, np.cumsum(counts)[:-1]), strict=True))

    def between(low: int, high: int, flaw: str) -> clock.Ints:
        return rng.integers(low, high, len(at[flaw]))

    pickup, dropoff = ride["pickup"], ride["dropoff"]
    start, end = (clock.midnight(day) * 3600 for day in clock.month_bounds(month))
    meter_epoch = clock.midnight(clock.month_bounds("2009-01")[0]) * 3600
    for flaw, low, high in (
        ("stale clock", meter_epoch - 3600, meter_epoch),
        ("month before", start - 1800, start),
        ("month after", end, end + 2 * 86_400),
    ):
        shift = between(low, high, flaw) - pickup[at[flaw]]
        pickup[at[flaw]] += shift
        dropoff[at[flaw]] += shift
    for flaw, low, high in (
        ("ends before start", -900, -5),
        ("ends at start", 0, 1),
        ("meter left on", 23 * 3600, 24 * 3600),
    ):
        dropoff[at[flaw]] = pickup[at[flaw]] + between(low, high, flaw)

    ride["no_details"] = np.zeros(rows, dtype=bool)
    ride["no_details"][at["no details"]] = True
    ride["passengers"][at["no passengers"]] = 0
    ride["miles"][at["zero distance"]] = 0
    ride["miles"][at["huge distance"]] = between(100_000, 26_000_000, "huge distance") / 100
    ride["origin"][at["unknown zone"]] = zones.UNKNOWN
    ride["destination"][at["outside the city"]] = zones.OUTSIDE
    ride["rate"][at["unknown rate"]] = 99
    excess = between(100_000, 400_000, "absurd total")
    for column in ("fare", "total"):
        ride[column][at["absurd total"]] = np.round(ride[column][at["absurd total"]] + excess, 2)

    ride["vendor"][at["reversal"]] = 2
    ride["payment"][at["reversal"]] = DISPUTE
    ride["total"][at["reversal"]] = np.round(ride["total"][at["reversal"]] - ride["tip"][at["reversal"]], 2)
    ride["tip"][at["reversal"]] = 0
    for values in ride.values():
        for flaw in ("reversal", "duplicate"):
            values[at[flaw] + 1] = values[at[flaw]]
    for column in (*CHARGES, "total"):
        ride[column][at["reversal"]] = 0 - ride[column][at["reversal"]]  # plain negation would write -0.0
