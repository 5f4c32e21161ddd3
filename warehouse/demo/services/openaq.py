"""OpenAQ's v3 API."""

import math
import re
import threading
import time
from collections.abc import Callable, Iterable
from datetime import UTC, datetime
from itertools import islice
from typing import TypeVar

from warehouse.demo import air, clock
from warehouse.demo.wire import Reply, Request, as_json
from warehouse.demo.world import World

ABSENT = as_json({"detail": "Not Found"}, 404)

_PARAMETERS = {"pm25": (2, "PM2.5"), "no2": (7, "NO₂"), "o3": (10, "O₃")}
_Row = TypeVar("_Row")


class Gate:
    """The key check and the minute's allowance, which come before any route."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._used, self._reset_at = 0, 0.0

    def guard(self, request: Request, key: str, per_minute: int, answer: Callable[[], Reply]) -> Reply:
        if "X-API-Key" not in request.headers:
            message = "Unauthorized. A valid API key must be provided in the X-API-Key header."
            return as_json({"message": message}, 401)
        if request.headers["X-API-Key"] != key:
            return as_json({"detail": "Invalid credentials"}, 401)
        with self._lock:
            now = time.monotonic()
            if now >= self._reset_at:
                self._used, self._reset_at = 0, now + 60
            self._used += 1
            used, wait = self._used, min(math.ceil(self._reset_at - now), 60)
        reply = answer() if used <= per_minute else as_json({"detail": "Too many requests"}, 429)
        # The reset is seconds to wait, although the documentation calls it a timestamp.
        counts = {"limit": per_minute, "used": used, "remaining": max(per_minute - used, 0), "reset": wait}
        limits = {f"x-ratelimit-{name}": str(count) for name, count in counts.items()}
        return Reply(reply.status, reply.body, reply.headers | limits)


def answer(world: World, request: Request) -> Reply:
    try:
        if request.path == "/locations":
            return _page(request, _search(world, request.query), lambda station: _location(world, station))
        if match := re.fullmatch(r"/locations/(\d+)", request.path):
            found = air.stations(world).get(int(match[1]))
            return _page(request, [found], lambda station: _location(world, station)) if found else ABSENT
        if match := re.fullmatch(r"/sensors/(\d+)/(hours|measurements)", request.path):
            return _measurements(world, request, int(match[1]), hourly=match[2] == "hours")
    except ValueError as error:
        return as_json({"detail": str(error)}, 422)
    return ABSENT


def _page(request: Request, rows: Iterable[_Row], render: Callable[[_Row], object]) -> Reply:
    page, limit = int(request.query.get("page", 1)), int(request.query.get("limit", 100))
    if page < 1 or not 1 <= limit <= 1000:
        raise ValueError("page must be at least 1, and limit between 1 and 1000")
    results = [render(row) for row in islice(rows, (page - 1) * limit, page * limit)]
    # Not a total: it counts this page alone.
    found = f">{limit}" if len(results) == limit else len(results)
    meta = {"name": "openaq-api", "website": "/", "page": page, "limit": limit, "found": found}
    return as_json({"meta": meta, "results": results})


def _search(world: World, query: dict[str, str]) -> list[air.Station]:
    west, south, east, north = map(float, query.get("bbox", "-180,-90,180,90").split(","))
    return [
        station
        for station in air.stations(world).values()
        if west <= station.longitude <= east and south <= station.latitude <= north
        if "monitor" not in query or station.is_monitor == (query["monitor"].lower() in ("true", "1"))
    ]


def _location(world: World, station: air.Station) -> dict[str, object]:
    monitor = station.is_monitor
    return {
        "id": station.id,
        "name": station.name,
        "locality": "New York-Northern New Jersey-Long Island" if monitor else None,
        "timezone": "America/New_York",
        "country": {"id": 155, "code": "US", "name": "United States"},
        "owner": {"id": 4, "name": "Unknown Governmental Organization"},
        "provider": {"id": 119, "name": "AirNow"} if monitor else {"id": 66, "name": "AirGradient"},
        "isMobile": False,
        "isMonitor": monitor,
        "instruments": [{"id": 2, "name": "Government Monitor"} if monitor else {"id": 7, "name": "Sensor"}],
        "sensors": [
            {"id": id, "name": f"{kind} {air.UNITS[kind]}", "parameter": _parameter(kind, named=True)}
            for id, kind in station.sensors.items()
        ],
        "coordinates": {"latitude": station.latitude, "longitude": station.longitude},
        "licenses": None,
        "bounds": [station.longitude, station.latitude] * 2,
        "distance": None,
        "datetimeFirst": _moment(clock.midnight(air.FIRST_DAY) + 1),
        "datetimeLast": _moment(clock.midnight(world.today)),
    }


def _measurements(world: World, request: Request, sensor: int, hourly: bool) -> Reply:
    # As in the real API, a misspelt filter is ignored and the history starts from its beginning.
    start = _seconds(request.query.get("datetime_from", "1970-01-01"))
    stop = _seconds(request.query.get("datetime_to", "2100-01-01"))
    if start >= stop:
        raise ValueError("Date/time from must be older than the date/time to.")
    station = next((each for each in air.stations(world).values() if sensor in each.sensors), None)
    if station is None:
        return _page(request, [], str)
    # The filter is: from < end of the hour <= to.
    readings = air.readings(world, station, sensor, start // 3600, stop // 3600)
    return _page(request, readings, lambda reading: _measurement(station.sensors[sensor], *reading, hourly))


def _measurement(kind: str, hour: int, value: float, hourly: bool) -> dict[str, object]:
    span = {"datetimeFrom": _moment(hour), "datetimeTo": _moment(hour + 1)}
    summary = dict.fromkeys(("min", "q02", "q25", "median", "q75", "q98", "max", "avg"), value)
    return {
        "value": float(f"{value:.3g}") if hourly else value,
        "flagInfo": {"hasFlags": value < 0},
        "parameter": _parameter(kind, named=False),
        "period": {"label": "1hour" if hourly else "raw", "interval": "01:00:00", **span},
        "coordinates": None,
        "summary": {**summary, "sd": None} if hourly else None,
        "coverage": {
            "expectedCount": 1,
            "expectedInterval": "01:00:00",
            "observedCount": 1,
            "observedInterval": "01:00:00",
            "percentComplete": 100.0,
            "percentCoverage": 100.0,
            **span,
        },
    }


def _parameter(kind: str, named: bool) -> dict[str, object]:
    id, display_name = _PARAMETERS[kind]
    return {"id": id, "name": kind, "units": air.UNITS[kind], "displayName": display_name if named else None}


def _moment(hour: int) -> dict[str, str]:
    local = clock.local_time(hour)
    return {"utc": f"{local.astimezone(UTC):%Y-%m-%dT%H:%M:%SZ}", "local": local.isoformat()}


def _seconds(text: str) -> int:
    """A time with no offset is the station's own, and a bare date is its midnight."""
    moment = datetime.fromisoformat(text)
    return int(moment.replace(tzinfo=moment.tzinfo or clock.NEW_YORK).timestamp())
