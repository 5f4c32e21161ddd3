"""Air quality stations and their hourly readings."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

import numpy as np

from warehouse.demo import clock, demand, weather
from warehouse.demo.clock import Floats, Ints
from warehouse.demo.noise import normal, smooth, uniform
from warehouse.demo.world import World

FIRST_DAY = date(2009, 1, 1)
SENTINEL = -999.0
UNITS = {"pm25": "µg/m³", "no2": "ppm", "o3": "ppm"}


@dataclass(frozen=True)
class Station:
    id: int
    name: str
    latitude: float
    longitude: float
    sensors: Mapping[int, str]  # sensor id -> parameter
    is_monitor: bool = True


_KNOWN = {
    station.id: station
    for station in (
        Station(384, "CCNY", 40.8197, -73.9481, {673: "pm25", 671: "o3"}),
        Station(625, "Manhattan/IS143", 40.8492, -73.9319, {1097: "pm25"}),
        Station(626, "Bronx - IS52", 40.8161, -73.9022, {1102: "pm25", 1098: "o3"}),
        Station(628, "Maspeth", 40.7269, -73.8933, {1103: "pm25"}),
        Station(631, "Queens", 40.7375, -73.8244, {1152: "pm25", 1106: "o3"}),
        Station(648, "Bklyn - PS 314", 40.6419, -74.0186, {1128: "pm25"}),
        Station(664, "Bklyn - PS274", 40.6944, -73.9286, {1145: "pm25"}),
        Station(665, "Bronx - IS74", 40.8147, -73.8867, {1146: "pm25"}),
        Station(666, "Pfizer Lab", 40.8679, -73.8781, {1147: "o3"}),
        # The New Jersey sensor ids are invented.
        Station(857, "Fort Lee Near Road", 40.8535, -73.9662, {8570: "no2", 8571: "pm25"}),
        Station(1122, "Jersey City", 40.7317, -74.0663, {11220: "no2"}),
    )
}
# Always there, so that a search which forgets `monitor=true` finds more than it should.
_LOW_COST = Station(9_000_001, "Rooftop sensor", 40.6782, -73.9712, {90_000_010: "pm25"}, is_monitor=False)


@lru_cache(maxsize=64)
def stations(world: World) -> dict[int, Station]:
    monitors = {id: _KNOWN.get(id) or _invent(id) for id in sorted(world.station_ids)}
    return {**monitors, _LOW_COST.id: _LOW_COST}


def readings(world: World, station: Station, sensor: int, start: int, stop: int) -> Iterator[tuple[int, float]]:
    """(hour, value) for start <= hour < stop, oldest first, as far as measured before today."""
    start, stop = max(start, clock.midnight(FIRST_DAY)), min(stop, clock.midnight(world.today))
    if start >= stop:
        return
    for year in range(clock.local_time(start).year, clock.local_time(stop - 1).year + 1):
        hours, values = _year(world, station.id, station.sensors[sensor], year)
        part = slice(*np.searchsorted(hours, [start, stop]))
        yield from zip(hours[part].tolist(), values[part].tolist(), strict=True)


def _invent(id: int) -> Station:
    latitude, longitude = round(40.67 + id % 13 / 200, 4), round(-73.94 + id % 17 / 100, 4)
    return Station(id, f"Site {id}", latitude, longitude, {100_000_000 + id: "pm25"})


@lru_cache(maxsize=512)
def _year(world: World, station_id: int, parameter: str, year: int) -> tuple[Ints, Floats]:
    hours = np.arange(clock.midnight(date(year, 1, 1)), clock.midnight(date(year + 1, 1, 1)))
    seed, name = world.seed, f"{station_id} {parameter}"
    site = 0.1 * normal(seed, f"{name} site", np.array([0]))
    local = 0.1 * smooth(seed, f"{name} drift", hours, 9) + 0.08 * normal(seed, name, hours)
    digits = 1 if parameter == "pm25" else 4
    values = np.round(_city_level(world, parameter, hours) * np.exp(site + local), digits)

    luck = uniform(seed, f"{name} luck", hours)
    values[luck < 0.003] = -(10.0**-digits)  # instrument noise around zero
    values[luck < 0.001] = SENTINEL
    station_is_up = uniform(seed, f"{station_id} outage", clock.local_day_and_hour(hours)[0]) > 0.012
    sensor_is_up = (luck < 0.985) & (smooth(seed, f"{name} repair", hours, 16) < 2.3)
    return hours[station_is_up & sensor_is_up], values[station_is_up & sensor_is_up]


def _city_level(world: World, parameter: str, hours: Ints) -> Floats:
    days, hour = clock.local_day_and_hour(hours)
    season, air_mass = clock.summer(hours), smooth(world.seed, f"{parameter} air mass", hours, 40)
    if parameter == "o3":
        sun = np.cos(2 * np.pi * (hour - 15) / 24)
        return np.asarray(0.026 * np.exp(0.28 * season + 0.35 * sun + 0.17 * air_mass))
    # Weekday and rain move trips too, so the raw correlation with trips is not the traffic effect.
    level = (
        world.traffic_effect * demand.shock(world, days)
        - 0.22 * (clock.weekday(days) >= 5)
        - 0.45 * np.log(weather.wind_kmh(world, hours) / 12)
        - 0.15 * (weather.precipitation_mm(world, hours) > 0)
        + 0.2 * air_mass
    )
    rush_hours = np.cos(2 * np.pi * (hour - 7.5) / 12)
    if parameter == "no2":
        return np.asarray(0.016 * np.exp(level + 0.25 * rush_hours - 0.18 * season))
    return np.asarray(8.2 * np.exp(level + 0.1 * rush_hours))
