"""Open-Meteo's archive API: hourly variables in the default units, the same for any place."""

import random
from collections.abc import Callable
from datetime import date, datetime, time
from zoneinfo import ZoneInfo

import numpy as np

from warehouse.demo import weather
from warehouse.demo.clock import Floats, Ints
from warehouse.demo.wire import Reply, Request, as_json
from warehouse.demo.world import World

ABSENT = as_json({"error": True, "reason": "Not Found"}, 404)

_FIRST_DAY = date(1940, 1, 1)
_NULL_DAYS = 2  # today and yesterday


def _fallen(world: World, hours: Ints) -> Floats:
    """Sums cover the hour BEFORE their label."""
    return weather.precipitation_mm(world, hours - 1)


def _rain(world: World, hours: Ints) -> Floats:
    return np.where(weather.temperature_c(world, hours) > 0, _fallen(world, hours), 0.0)


def _snow(world: World, hours: Ints) -> Floats:
    return np.round(0.7 * (_fallen(world, hours) - _rain(world, hours)), 2)


def _weather_code(world: World, hours: Ints) -> Floats:
    rain, sky = _rain(world, hours), np.digitize(weather.cloud_percent(world, hours), (20, 50, 80))
    return np.select([_snow(world, hours) > 0, rain >= 2.5, rain >= 1.3, rain > 0], [73, 63, 61, 51], sky)


_VARIABLES: dict[str, tuple[str, Callable[[World, Ints], Floats]]] = {
    "temperature_2m": ("°C", weather.temperature_c),
    "relative_humidity_2m": ("%", weather.humidity_percent),
    "precipitation": ("mm", _fallen),
    "rain": ("mm", _rain),
    "snowfall": ("cm", _snow),
    "cloud_cover": ("%", weather.cloud_percent),
    "weather_code": ("wmo code", _weather_code),
    "wind_speed_10m": ("km/h", weather.wind_kmh),
    "wind_direction_10m": ("°", weather.wind_degrees),
}
_WHOLE_UNITS = ("%", "°", "wmo code")
# Refused, because ignoring one would give numbers that look right and are not.
_NOT_MODELLED = {
    "temperature_unit": "celsius",
    "wind_speed_unit": "kmh",
    "precipitation_unit": "mm",
    "daily": "",
}


def answer(world: World, request: Request) -> Reply:
    if request.path != "/archive":
        return ABSENT
    try:
        return as_json(_archive(world, request.query))
    except ValueError as error:
        return as_json({"error": True, "reason": str(error)}, 400)


def _archive(world: World, query: dict[str, str]) -> dict[str, object]:
    for name in ("latitude", "longitude", "start_date", "end_date"):
        if name not in query:
            raise ValueError(f"Parameter '{name}' is required")
    for name, default in _NOT_MODELLED.items():
        if query.get(name, default) != default:
            raise ValueError(f"The stand-in does not model '{name}={query[name]}'")
    start, end = (_day(world, query, name) for name in ("start_date", "end_date"))
    if end < start:
        raise ValueError("End-date must be larger or equals than start-date")
    zone = query.get("timezone", "GMT").replace("auto", "America/New_York")
    offset = _offset(world, zone)

    labels = np.arange(np.datetime64(start, "h"), np.datetime64(end, "h") + 24)
    hours = labels.astype(np.int64) - offset // 3600
    known = int((hours < (np.datetime64(world.today, "h").astype(int) - 24 * (_NULL_DAYS - 1))).sum())
    unixtime = query.get("timeformat") == "unixtime"
    units = {"time": "unixtime" if unixtime else "iso8601"}
    stamps = labels.astype(np.int64) * 3600 - offset if unixtime else np.datetime_as_string(labels, "m")
    hourly = {"time": stamps.tolist()}
    for name in filter(None, query.get("hourly", "").split(",")):
        if name not in _VARIABLES:
            raise ValueError(f"Cannot initialize the variable from invalid String value {name} for key hourly")
        units[name], model = _VARIABLES[name]
        values = model(world, hours[:known]).astype(int if units[name] in _WHOLE_UNITS else float)
        hourly[name] = values.tolist() + [None] * (len(hours) - known)
    return {
        # The grid cell's position, not the one asked for.
        "latitude": round(round(float(query["latitude"]) / 0.0703) * 0.0703, 6),
        "longitude": round(round(float(query["longitude"]) / 0.0703) * 0.0703, 6),
        "generationtime_ms": random.uniform(0.05, 30),
        "utc_offset_seconds": offset,
        "timezone": zone,
        "timezone_abbreviation": f"GMT{offset / 3600:+g}" if offset else "GMT",
        "elevation": 27.0,
        **({"hourly_units": units, "hourly": hourly} if len(hourly) > 1 else {}),
    }


def _day(world: World, query: dict[str, str], name: str) -> date:
    day = date.fromisoformat(query[name])
    if not _FIRST_DAY <= day <= world.today:
        raise ValueError(f"Parameter '{name}' is out of allowed range from {_FIRST_DAY} to {world.today}")
    return day


def _offset(world: World, zone: str) -> int:
    """One offset covers the whole reply: the zone's on the day of the request, whatever the dates asked."""
    try:
        offset = ZoneInfo(zone).utcoffset(datetime.combine(world.today, time(12)))
    except (KeyError, OSError):
        raise ValueError("Invalid timezone") from None
    return int(offset.total_seconds()) if offset else 0
