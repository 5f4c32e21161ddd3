from datetime import date

import numpy as np
import pytest

from warehouse.demo import air, clock, demand, weather
from warehouse.demo.world import World

TODAY = date(2026, 11, 16)


@pytest.mark.parametrize(
    ("today", "month"), [(date(2024, 3, 26), "2023-12"), (date(2024, 3, 27), "2024-01"), (TODAY, "2026-08")]
)
def test_tlc_publishes_55_days_after_a_month_ends(today, month):
    assert World(today=today).last_published_month == month


def test_the_fast_offset_agrees_with_the_zone_database():
    hours = np.arange(clock.midnight(date(2024, 1, 1)), clock.midnight(date(2026, 1, 1)))
    expected = [clock.local_time(hour).utcoffset().total_seconds() / 3600 for hour in hours.tolist()]
    assert clock.utc_offset(hours).tolist() == expected


def test_rain_raises_demand_in_wet_hours_only():
    hours, with_effect = demand.hourly_demand(World(rain_effect=0.2), "2024-04")
    _, without = demand.hourly_demand(World(rain_effect=0), "2024-04")
    wet = weather.precipitation_mm(World(), hours) > 0
    assert 0.03 < wet.mean() < 0.3
    assert with_effect / without == pytest.approx(np.where(wet, 1.2, 1))


@pytest.mark.parametrize(("settings", "low", "high"), [({}, 0.2, 0.5), ({"traffic_effect": 0}, -0.1, 0.1)])
def test_pollution_follows_the_demand_shock_as_far_as_asked(settings, low, high):
    world = World(today=TODAY, **settings)
    span = clock.midnight(date(2022, 1, 1)), clock.midnight(date(2026, 1, 1))
    hours, values = np.array([r for r in air.readings(world, air.stations(world)[384], 673, *span) if r[1] > 0]).T
    days, day_of = np.unique(clock.local_day_and_hour(hours.astype(int))[0], return_inverse=True)
    daily = np.bincount(day_of, np.log(values)) / np.bincount(day_of)
    assert low < np.corrcoef(daily, demand.shock(world, days))[0, 1] < high
