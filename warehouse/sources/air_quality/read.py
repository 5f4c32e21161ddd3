"""OpenAQ's archive days, Explorer exports and v3 replies."""

import re
from collections.abc import Collection
from typing import Any

import polars as pl

from warehouse.errors import EmptyFile, UnusableFile
from warehouse.reading.contents import Rows
from warehouse.reading.documents import dig, require_keys, text_frame, unknown_keys
from warehouse.reading.raw import RawFile
from warehouse.reading.tables import find_table, plain_name, require_columns
from warehouse.reading.values import numbers
from warehouse.settings import Settings
from warehouse.sources.air_quality.contract import STATIONS
from warehouse.sources.air_quality.readings import readings

# Our name for each column, and OpenAQ's names for it, the archive's first.
_COLUMNS = {
    "location_id": ("location_id",),
    "sensor_id": ("sensors_id", "sensor_id"),
    "station_name": ("location", "location_name"),
    "period_end": ("datetime", "datetimeUtc", "datetimeLocal"),
    "latitude": ("lat", "latitude"),
    "longitude": ("lon", "longitude"),
    "pollutant": ("parameter",),
    "unit": ("units", "unit"),
    "value": ("value",),
}
_REQUIRED = ("location_id", "period_end", "pollutant", "unit", "value")
_EXPLORER_EXTRAS = ("timezone", "country_iso", "isMobile", "isMonitor", "owner_name", "provider")
_KNOWN = {plain_name(name) for names in (*_COLUMNS.values(), _EXPLORER_EXTRAS) for name in names}
_MEASUREMENT = {
    "period_start": "period.datetimeFrom.utc",
    "period_end": "period.datetimeTo.utc",
    "pollutant": "parameter.name",
    "unit": "parameter.units",
    "value": "value",
    "unrounded": "summary.avg",
}
_KNOWN_KEYS = {"value", "flagInfo", "parameter", "period", "coordinates", "summary", "coverage"}
_SENSOR = {
    "sensor_id": "sensor.id",
    "pollutant": "sensor.parameter.name",
    "location_id": "station.id",
    "station_name": "station.name",
    "latitude": "station.coordinates.latitude",
    "longitude": "station.coordinates.longitude",
    "provider": "station.provider.name",
}


def parse(file: RawFile, settings: Settings) -> Rows:
    if file.form == "table":
        return _from_table(file)
    if file.form != "json":
        raise UnusableFile(f"it is {file.form}; OpenAQ's CSV and JSON files are read")
    records = results(file.json())
    if not records:
        raise EmptyFile("it is a reply without results")
    if "sensors" in records[0]:
        return _stations(records)
    if "period" in records[0] or "value" in records[0]:
        return _measurements(records, file)
    require_keys(records, "id", "parameter")
    station = _id_of(file, "location")
    if station is None:
        raise UnusableFile("a list of sensors does not say its station: name the file like location_2178_sensors.json")
    return _stations([{"id": station, "sensors": records}])


def results(reply: Any) -> list[dict[str, Any]]:
    found = dig(reply, "results")
    if not isinstance(found, list) or not all(isinstance(record, dict) for record in found):
        message = reply if isinstance(reply, str) else dig(reply, "message") or dig(reply, "detail")
        raise UnusableFile(f"it is an error reply: {message}" if message else "it is not a reply of OpenAQ v3")
    return found


def _from_table(file: RawFile) -> Rows:
    table = find_table(file, _is_header, "location_id, datetime, parameter, units and value")
    found = {ours: table.first_of(*names) for ours, names in _COLUMNS.items()}
    require_columns((), [_COLUMNS[ours][0] for ours in _REQUIRED if not found[ours]])
    nothing = table.rows.to_series().clear(table.rows.height)
    text = {ours: table[plain] if plain else nothing for ours, plain in found.items()}
    if found["period_end"] == "datetime":
        # The archive appends the id to the station's name.
        text["station_name"] = text["station_name"].str.replace(r"-\d+$", "")
    new = [name for plain, name in table.columns.items() if plain not in _KNOWN]
    return readings(text, table.rows, table.separator, new)


def _is_header(names: Collection[str]) -> bool:
    return len(_KNOWN.intersection(names)) >= 3


def _measurements(records: list[dict[str, Any]], file: RawFile) -> Rows:
    require_keys(records, *(path for name, path in _MEASUREMENT.items() if name != "unrounded"))
    if all(re.search("day|month|year", str(dig(record, "period.label"))) for record in records):
        raise UnusableFile("it has daily or longer means, which belong to no hour; save /hours or /measurements")
    sensor = _id_of(file, "sensor")
    if sensor is None:
        raise UnusableFile("OpenAQ's measurements do not say their sensor: name the file like sensor_3920_january.json")
    text = text_frame(records, _MEASUREMENT).with_columns(
        # /hours rounds `value` to three digits.
        value=pl.when(pl.col("value").is_not_null()).then(pl.coalesce("unrounded", "value")),
        sensor_id=pl.lit(sensor),
        location_id=pl.lit(_id_of(file, "location"), pl.String),
    )
    return readings(text.to_dict(), records, ",", unknown_keys(records, _KNOWN_KEYS), file.context.get("month"))


def _stations(records: list[dict[str, Any]]) -> Rows:
    pairs = [
        {"row": row, "station": station, "sensor": sensor}
        for row, station in enumerate(records, 1)
        for sensor in (station["sensors"] if isinstance(station.get("sensors"), list) else [])
    ]
    text = text_frame(pairs, _SENSOR | {"source_row": "row"})
    numeric = ("sensor_id", "location_id", "latitude", "longitude", "source_row")
    frame = text.with_columns((numbers(text[name]) for name in numeric), is_described=pl.col("latitude").is_not_null())
    return Rows(STATIONS, frame, records, {})


def _id_of(file: RawFile, kind: str) -> str | None:
    """From the request or, for a saved reply, from the file's name."""
    named = re.search(rf"{kind}s?[_ =-]?(?:id)?[_ =-]?(\d+)(?![\d]|-\d\d\b)", file.name.lower())
    return file.context.get(kind) or (named[1] if named else None)
