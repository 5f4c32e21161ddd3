"""The settings from which all generated data follows."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta

from warehouse.demo.clock import NEW_YORK

USUAL_TRIPS = {"yellow": 30_000, "green": 6_000, "fhv": 2_000, "fhvhv": 8_000}
TLC_LAG = timedelta(days=55)


@dataclass(frozen=True)
class World:
    """An invented New York. `today` decides what is published so far, and never changes a value."""

    seed: int = 0
    today: date = field(default_factory=lambda: datetime.now(NEW_YORK).date())
    # Rows in an ordinary month; a service left out keeps its default.
    trips_per_month: Mapping[str, int] = field(default_factory=dict, hash=False)
    # Relative rise of trips in an hour with precipitation.
    rain_effect: float = 0.08
    # An elasticity: a day with 1% more trips by chance has this many percent more PM2.5 and NO2.
    traffic_effect: float = 2.0
    station_ids: tuple[int, ...] = (384, 626, 631, 664, 857)

    def __post_init__(self) -> None:
        # Copied, because a world is a cache key and must not change with the caller's dict.
        object.__setattr__(self, "trips_per_month", {**USUAL_TRIPS, **self.trips_per_month})

    @property
    def last_published_month(self) -> str:
        """TLC's newest month, as YYYY-MM."""
        return f"{(self.today - TLC_LAG).replace(day=1) - timedelta(days=1):%Y-%m}"
