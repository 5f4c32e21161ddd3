"""How many people take a ride in each hour."""

from datetime import date
from functools import cache, lru_cache

import numpy as np

from warehouse.demo import clock
from warehouse.demo.clock import Floats, Ints
from warehouse.demo.noise import normal
from warehouse.demo.weather import precipitation_mm
from warehouse.demo.world import World

FIRST_MONTH = {"yellow": "2009-01", "green": "2014-01", "fhv": "2015-01", "fhvhv": "2019-02"}

_WORKDAY = np.array([9, 5, 3, 2, 2, 4, 10, 20, 27, 28, 28, 30, 33, 34, 37, 38, 39, 44, 47, 41, 38, 39, 34, 22])
_DAY_OFF = np.array([37, 30, 21, 14, 8, 3, 5, 7, 11, 18, 25, 30, 34, 36, 37, 37, 39, 40, 41, 38, 32, 31, 31, 29])
_BY_WEEKDAY = np.array([0.86, 0.99, 1.05, 1.11, 1.06, 1.07, 0.86])
_BY_MONTH = np.array([0.92, 0.98, 1.04, 1.04, 1.07, 1.03, 0.92, 0.89, 1.02, 1.07, 1.02, 1.0])
# The true direction of each market, far flatter than life so that every month has rows to work with.
_YEARS = (2009, 2019, 2020.1, 2020.3, 2022, 2024, 2027)
_TREND = {
    "yellow": (1.3, 1.15, 1.1, 0.6, 0.95, 1.0, 1.08),
    "green": (1.3, 1.25, 1.15, 0.6, 1.05, 1.0, 0.92),
    "fhv": (1.2, 1.15, 1.1, 0.6, 0.95, 1.0, 1.04),
    "fhvhv": (1.0, 1.0, 1.05, 0.6, 0.9, 1.0, 1.08),
}


def shock(world: World, days: Ints) -> Floats:
    """The log of the part of a day's demand that neither calendar nor weather explains."""
    return 0.07 * normal(world.seed, "demand", days)


@lru_cache(maxsize=1024)
def hourly_demand(world: World, month: str) -> tuple[Ints, Floats]:
    """The hours of a New York month, and the demand in each, where 1 is an average hour."""
    first, following = clock.month_bounds(month)
    hours = np.arange(clock.midnight(first), clock.midnight(following))
    days, hour = clock.local_day_and_hour(hours)
    holiday = np.isin(days, _holidays(first.year))
    weekday = clock.weekday(days)
    by_hour = np.where(holiday | (weekday >= 5), _DAY_OFF[hour] / _DAY_OFF.mean(), _WORKDAY[hour] / _WORKDAY.mean())
    calendar = by_hour * _BY_WEEKDAY[weekday] * np.where(holiday, 0.75, 1) * _BY_MONTH[first.month - 1]
    rain = 1 + world.rain_effect * (precipitation_mm(world, hours) > 0)
    return hours, calendar * rain * np.exp(shock(world, days))


def trip_count(world: World, service: str, month: str) -> int:
    """The rows in a month's file, known without generating them."""
    trend = np.interp(int(month[:4]) + (int(month[5:]) - 0.5) / 12, _YEARS, _TREND[service])
    usual_months = hourly_demand(world, month)[1].sum() / 730.5
    return round(float(world.trips_per_month[service] * trend * usual_months))


@cache
def _holidays(year: int) -> Ints:
    fixed = [np.datetime64(date(year, month, day)) for month, day in ((1, 1), (7, 4), (12, 25))]
    # King, Presidents', Memorial and Labor Day, and Thanksgiving: the nth such weekday from a month's start.
    rules = (("01", 2, "Mon"), ("02", 2, "Mon"), ("06", -1, "Mon"), ("09", 0, "Mon"), ("11", 3, "Thu"))
    moving = [np.busday_offset(f"{year}-{m}", n, roll="forward", weekmask=day) for m, n, day in rules]
    return np.array([*fixed, *moving]).astype(np.int64)
