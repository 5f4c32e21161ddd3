"""Open-Meteo's JSON replies and CSV or Excel exports."""

import math
import re
from dataclasses import dataclass
from typing import Any

import polars as pl

from warehouse.errors import UnusableFile
from warehouse.reading.contents import Rows, new_york_hour
from warehouse.reading.documents import text_series
from warehouse.reading.raw import RawFile
from warehouse.reading.tables import find_table, plain_name
from warehouse.reading.values import blank_to_null, numbers, stamps
from warehouse.settings import Settings
from warehouse.sources.weather.contract import RANGES, VARIABLES, WEATHER, WeatherSettings

# Plain names also match the old spellings, such as windspeed_10m.
_MEASURES = {plain_name(variable): measure for variable, measure in VARIABLES.items()}
# (add, multiply) for each unit, by its letters.
_UNITS: dict[str, dict[str, tuple[float, float]]] = {
    "temperature_c": {"c": (0, 1), "f": (-32, 5 / 9)},
    "humidity_pct": {"%": (0, 1)},
    "precipitation_mm": {"mm": (0, 1), "inch": (0, 25.4)},
    "wind_kmh": {"kmh": (0, 1), "ms": (0, 3.6), "mph": (0, 1.609344), "kn": (0, 1.852)},
}
_ONLY_IN_FORECASTS = {"precipitationprobability", "showers"}


@dataclass(frozen=True)
class _Hours:
    """What JSON and CSV have in common: the place, and a column of text for each variable, with its unit."""

    place: dict[str, Any]
    time: pl.Series
    variables: dict[str, tuple[pl.Series, str]]
    separator: str = ","


def parse(file: RawFile, settings: Settings) -> Rows:
    wanted = settings.of(WeatherSettings)
    if file.form not in ("json", "table"):
        raise UnusableFile(f"it is {file.form}; Open-Meteo's JSON, CSV and Excel files are read")
    hours = _from_json(file.json()) if file.form == "json" else _from_table(file)
    plain = {plain_name(name): name for name in hours.variables}
    measures = {_MEASURES[key]: hours.variables[name] for key, name in plain.items() if key in _MEASURES}
    if "month" in file.context and (missing := [v for v, m in VARIABLES.items() if m not in measures]):
        raise UnusableFile(f"the required column {', '.join(missing)} is missing")
    label = _utc(hours)
    if not measures:
        raise UnusableFile(f"it has none of the hourly variables {', '.join(VARIABLES)}")

    frame = pl.concat(_measure(name, text, unit, label, hours.separator) for name, (text, unit) in measures.items())
    # Nothing in a reply says that it is a forecast, so every sign of one counts.
    is_forecast = "forecast" in file.name.lower() or bool(_ONLY_IN_FORECASTS & plain.keys())
    is_observation = pl.lit(not is_forecast) & (pl.col("label") <= file.arrived_at).fill_null(True)
    frame = frame.with_columns(**new_york_hour(pl.col("hour_start")), is_observation=is_observation).with_columns(
        forecast_from=pl.when(~pl.col("is_observation")).then(pl.col("label").min().dt.date())
    )
    lowest, highest = (pl.col("measure").replace_strict({m: r[end] for m, r in RANGES.items()}) for end in (0, 1))
    rejections = {
        "other_place": pl.lit(_distance_km(hours.place, wanted) > wanted.max_distance_km),
        "unreadable_value": pl.col("unreadable"),
        "value_out_of_range": ~pl.col("value").is_between(lowest, highest),
    }
    unused = [name for key, name in plain.items() if key not in _MEASURES]
    sent = pl.DataFrame(
        [hours.time, *(text.alias(f"{name} ({unit})") for name, (text, unit) in hours.variables.items())]
    )
    return Rows(WEATHER, frame.sort("source_row", "measure"), sent, rejections, unused, file.context.get("month"))


def _measure(measure: str, text: pl.Series, unit: str, label: pl.Series, separator: str) -> pl.DataFrame:
    letters = re.sub("[^a-z%]", "", unit.lower())
    if letters not in _UNITS[measure]:
        raise UnusableFile(f"the unit of {text.name} is {f'{unit!r}, which is not known' if unit else 'not given'}")
    add, multiply = _UNITS[measure][letters]
    value = numbers(text, separator=separator)
    frame = pl.DataFrame({"label": label, "value": value, "text": blank_to_null(text)})
    return frame.with_row_index("source_row", 1).select(
        "source_row",
        "label",
        # Precipitation totals the hour before its label; the others are instants.
        hour_start=pl.col("label") - pl.duration(hours=int(measure == "precipitation_mm")),
        measure=pl.lit(measure),
        value=((pl.col("value") + add) * multiply).round(6),
        unreadable=pl.col("value").is_null() & pl.col("text").is_not_null(),
    )


def _utc(hours: _Hours) -> pl.Series:
    """One fixed offset covers a whole reply, whatever the zone did on its dates."""
    if hours.time.str.contains(r"^\d{9,10}$").all() and hours.time.count():
        utc = pl.from_epoch(hours.time.cast(pl.Int64)).cast(pl.Datetime("us"))
    else:
        local, written = stamps(hours.time)
        if len(local) > 1 and (local == local.dt.truncate("1d")).all():
            raise UnusableFile("it has daily values, whose days are not New York days; export the hourly ones")
        offset = _number(hours.place, "utc_offset_seconds")
        utc = local - written.fill_null(pl.duration(seconds=int(offset)))
    if (utc != utc.dt.truncate("1h")).any():
        raise UnusableFile("its times are not whole hours of UTC; export the hourly values in GMT")
    return utc.dt.replace_time_zone("UTC")


def _number(place: dict[str, Any], key: str) -> float:
    try:
        return float(str(place[plain_name(key)]).replace(",", "."))
    except (KeyError, ValueError):
        raise UnusableFile(
            f"it does not say its {key}. In an export, the two lines above the table do: keep them"
        ) from None


def _distance_km(place: dict[str, Any], wanted: WeatherSettings) -> float:
    north = _number(place, "latitude") - wanted.latitude
    east = ((_number(place, "longitude") - wanted.longitude + 180) % 360 - 180) * math.cos(
        math.radians(wanted.latitude)
    )
    return math.hypot(north, east) * 111.2


def _from_json(reply: Any) -> _Hours:
    if isinstance(reply, list):
        if len(reply) != 1:
            raise UnusableFile(f"it holds {len(reply)} places; save the reply for one")
        reply = reply[0]
    if not isinstance(reply, dict):
        raise UnusableFile("it is not a reply of Open-Meteo")
    if reply.get("error"):
        raise UnusableFile(f"it is an error reply: {reply.get('reason')}")
    hourly, units = reply.get("hourly"), reply.get("hourly_units")
    if not isinstance(hourly, dict) or not isinstance(units, dict) or not isinstance(hourly.get("time"), list):
        if "daily" in reply:
            raise UnusableFile("it has daily values, whose days are not New York days; ask for the hourly ones")
        raise UnusableFile("the required column hourly.time or hourly_units is missing")
    if uneven := [name for name, v in hourly.items() if not isinstance(v, list) or len(v) != len(hourly["time"])]:
        raise UnusableFile(f"it is cut short: {uneven[0]} does not have a value for each time")
    variables = {name: (text_series(name, values), str(units.get(name, ""))) for name, values in hourly.items()}
    return _Hours({plain_name(key): value for key, value in reply.items()}, variables.pop("time")[0], variables)


def _from_table(file: RawFile) -> _Hours:
    table = find_table(file, lambda names: "time" in names and len(names) > 1, "time and hourly variables")
    if "locationid" in table.columns:
        raise UnusableFile("it holds several places; export one")
    above = [cells for cells in table.above if any(cells)]
    labels = [[plain_name(cell) for cell in cells] for cells in above[:-1]]
    place = next(
        (dict(zip(names, above[n + 1], strict=False)) for n, names in enumerate(labels) if "latitude" in names),
        {},
    )
    # An export with daily values too has them as a second table, under a header of its own.
    rows = table.read(until="time")
    variables = {}
    for plain, written in table.columns.items():
        name, _, unit = written.partition("(")
        variables[name.strip()] = (rows[plain].alias(name.strip()), unit.rstrip(") "))
    return _Hours(place, rows["time"], {k: v for k, v in variables.items() if plain_name(k) != "time"}, table.separator)
