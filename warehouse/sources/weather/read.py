"""The rules for weather: each value's unit, its hour, and whether it was observed or forecast."""

import math
import re

import polars as pl

from warehouse.errors import UnusableFile
from warehouse.reading.contents import Rows, new_york_hour
from warehouse.reading.raw import RawFile
from warehouse.reading.tables import plain_name
from warehouse.reading.values import numbers, value_rules
from warehouse.settings import Settings
from warehouse.sources.weather.contract import RANGES, VARIABLES, WEATHER, WeatherSettings
from warehouse.sources.weather.forms import Hours, hours_of, stated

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
_KM_PER_DEGREE = 111.2


def parse(file: RawFile, settings: Settings) -> Rows:
    wanted, hours = settings.of(WeatherSettings), hours_of(file)
    # A reply for several models names each variable after its model, and best_match is the usual one.
    plain = {plain_name(name).removesuffix("bestmatch"): name for name in hours.variables}
    measures = {_MEASURES[key]: name for key, name in plain.items() if key in _MEASURES}
    if "month" in file.context and (missing := [v for v, m in VARIABLES.items() if m not in measures]):
        raise UnusableFile(f"the required column {', '.join(missing)} is missing")
    if not measures:
        raise UnusableFile(
            f"it has none of the hourly variables {', '.join(VARIABLES)}, only {', '.join(list(hours.variables)[:3])}. "
            "If those are of several models, ask for one"
        )

    frame = pl.concat(_measure(measure, name, hours) for measure, name in measures.items())
    # Nothing in a reply says that it is a forecast, so every sign of one counts.
    is_forecast = "forecast" in file.name.lower() or bool(_ONLY_IN_FORECASTS & plain.keys())
    is_observation = pl.lit(not is_forecast) & (pl.col("label") <= file.arrived_at).fill_null(True)
    frame = frame.with_columns(**new_york_hour(pl.col("hour_start")), is_observation=is_observation).with_columns(
        forecast_from=pl.when(~pl.col("is_observation")).then(pl.col("label").min().dt.date())
    )
    latitude, longitude = stated(hours.place, "latitude"), stated(hours.place, "longitude")
    km = _distance_km(latitude, longitude, wanted)
    lowest, highest = (pl.col("measure").replace_strict({m: r[end] for m, r in RANGES.items()}) for end in (0, 1))
    rejections = {
        "other_place": pl.lit(km > wanted.max_distance_km),
        **value_rules("value", "text"),
        "value_out_of_range": ~pl.col("value").is_between(lowest, highest),
    }
    far = (
        f"it is the weather at {latitude:g}, {longitude:g}, which is {km:,.0f} km from weather.latitude and "
        f"weather.longitude; weather.max_distance_km is {wanted.max_distance_km:g}"
    )
    unused = [name for name in hours.variables if name not in measures.values()]
    frame, month = frame.sort("source_row", "measure"), file.context.get("month")
    return Rows(WEATHER, frame, hours.sent, rejections, unused, month, explanations={"other_place": far})


def _measure(measure: str, name: str, hours: Hours) -> pl.DataFrame:
    text, unit = hours.variables[name]
    value = numbers(text, separator=hours.separator)
    letters = re.sub("[^a-z%]", "", unit.lower())
    # A model that lacks a variable sends nulls, in the unit "undefined".
    if letters not in _UNITS[measure] and value.count():
        raise UnusableFile(f"the unit of {name} is {f'{unit!r}, which is not known' if unit else 'not given'}")
    add, multiply = _UNITS[measure].get(letters, (0, 1))
    frame = pl.DataFrame({"label": hours.labels, "value": value, "text": text}).with_row_index("source_row", 1)
    return frame.with_columns(
        # Precipitation totals the hour before its label; the others are instants.
        hour_start=pl.col("label") - pl.duration(hours=int(measure == "precipitation_mm")),
        measure=pl.lit(measure),
        value=((pl.col("value") + add) * multiply).round(6),
    )


def _distance_km(latitude: float, longitude: float, wanted: WeatherSettings) -> float:
    here, there, east = map(math.radians, (wanted.latitude, latitude, longitude - wanted.longitude))
    cosine = math.sin(here) * math.sin(there) + math.cos(here) * math.cos(there) * math.cos(east)
    return math.degrees(math.acos(max(-1, min(1, cosine)))) * _KM_PER_DEGREE
