"""OpenAQ's S3 archive: one gzipped CSV for each station and local day."""

import csv
import gzip
import io
import re
from datetime import date, timedelta

from warehouse.demo import air, clock
from warehouse.demo.wire import Reply, Request, s3_error, stored
from warehouse.demo.world import World

ABSENT = s3_error(404, "NoSuchKey", "The specified key does not exist.")

_FILE = re.compile(r"/records/csv\.gz/locationid=(\d+)/year=(\d{4})/month=(\d\d)/location-\1-(\2\3\d\d)\.csv\.gz")
_HEADER = ("location_id", "sensors_id", "location", "datetime", "lat", "lon", "parameter", "units", "value")
_WRITTEN_AFTER = timedelta(days=4)  # 72 hours after the day ends
_NUMBERS_QUOTED_FROM = date(2024, 11, 1)


def answer(world: World, request: Request) -> Reply:
    match = _FILE.fullmatch(request.path)
    if not match or not (station := air.stations(world).get(int(match[1]))):
        return ABSENT
    try:
        day = date.fromisoformat(match[4])
    except ValueError:
        return ABSENT
    if day > world.today - _WRITTEN_AFTER or not (rows := _rows(world, station, day)):
        return ABSENT
    text = io.StringIO()
    writer = csv.writer(text, quoting=csv.QUOTE_ALL if day >= _NUMBERS_QUOTED_FROM else csv.QUOTE_NONNUMERIC)
    writer.writerows([_HEADER, *rows])
    return stored(gzip.compress(text.getvalue().encode(), mtime=0), day + _WRITTEN_AFTER, "application/gzip")


def _rows(world: World, station: air.Station, day: date) -> list[tuple[object, ...]]:
    start, stop = clock.midnight(day), clock.midnight(day + timedelta(days=1))
    name, place = f"{station.name}-{station.id}", (station.latitude, station.longitude)
    # A stamp marks the END of its hour, so a day runs from 01:00 to 00:00 of the next date.
    return [
        (
            station.id,
            sensor,
            name,
            clock.local_time(hour + 1).isoformat(),
            *place,
            kind,
            air.UNITS[kind],
            value,
        )
        for sensor, kind in station.sensors.items()
        for hour, value in air.readings(world, station, sensor, start, stop)
    ]
