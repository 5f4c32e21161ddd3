"""Gold's weather as points. Names and types are fixed here, so that a change to a model cannot alter a series."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import duckdb
from influxdb_client.client.write.point import Point

from warehouse.months import TIME_ZONE

_FLOAT, _INTEGER, _BOOLEAN = "double", "bigint", "boolean"


class Row(NamedTuple):
    # A bit for each field that has a value, and a hash of the values.
    filled: int
    digest: int
    values: list[Any]


@dataclass(frozen=True)
class Measurement:
    name: str
    table: str
    time: str
    # Add new fields at the end: the record of what was sent knows them by position.
    fields: Mapping[str, str]

    def rows(self, db: duckdb.DuckDBPyConnection, since: int) -> dict[int, Row]:
        """By their time, in seconds since 1970."""
        values = ", ".join(f"{name}::{kind}" for name, kind in self.fields.items())
        filled = " + ".join(f"({name} is not null)::integer * {1 << bit}" for bit, name in enumerate(self.fields))
        found = db.execute(
            f"select epoch({self.time})::bigint as second, {filled}, hash({values}), {values} "
            f"from gold.{self.table} where second >= ?",
            [since],
        )
        return {second: Row(bits, digest, rest) for second, bits, digest, *rest in found.fetchall()}

    def line(self, tags: Mapping[str, str], second: int, row: Row) -> str:
        """A time given as a whole number is passed on as it is; the request says that it is in seconds."""
        fields = dict(zip(self.fields, row.values, strict=True))
        return str(Point.from_dict({"measurement": self.name, "tags": tags, "fields": fields, "time": second}))


MEASUREMENTS = (
    Measurement(
        "weather_daily",
        "fact_weather_daily",
        f"timezone('{TIME_ZONE}', date::timestamp)",
        {
            "temp_min_c": _FLOAT,
            "temp_max_c": _FLOAT,
            "temp_mean_c": _FLOAT,
            "precipitation_mm": _FLOAT,
            "wind_max_kmh": _FLOAT,
            "wind_mean_kmh": _FLOAT,
            "humidity_mean_pct": _FLOAT,
            "hours_observed": _INTEGER,
            "hours_forecast": _INTEGER,
            "is_complete": _BOOLEAN,
        },
    ),
    Measurement(
        "weather_hourly",
        "fact_weather_hourly",
        "hour_start_utc",
        {
            "temperature_c": _FLOAT,
            "humidity_pct": _FLOAT,
            "precipitation_mm": _FLOAT,
            "wind_kmh": _FLOAT,
            "is_forecast": _BOOLEAN,
        },
    ),
)
