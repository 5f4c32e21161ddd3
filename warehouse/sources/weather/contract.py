from datetime import timedelta

from pydantic import Field, SecretStr

from warehouse.contracts import Column, Feed, Source, SourceSettings, Table

# Open-Meteo's name for each measure.
VARIABLES = {
    "temperature_2m": "temperature_c",
    "relative_humidity_2m": "humidity_pct",
    "precipitation": "precipitation_mm",
    "wind_speed_10m": "wind_kmh",
}
# What each measure can be on Earth; anything else is a sentinel or a fault.
RANGES = {
    "temperature_c": (-90, 60),
    "humidity_pct": (0, 100),
    "precipitation_mm": (0, 400),
    "wind_kmh": (0, 410),
}


class WeatherSettings(SourceSettings):
    archive_url: str = Field(
        "https://archive-api.open-meteo.com/v1/archive",
        description="The archive API. The free host is for non-commercial use only.",
    )
    api_key: SecretStr | None = Field(None, description="For Open-Meteo's paid hosts. Best given as a variable.")
    latitude: float = Field(40.7128, ge=-90, le=90, description="Where the weather is taken.")
    longitude: float = Field(-74.006, ge=-180, le=180, description="Where the weather is taken.")
    max_distance_km: float = Field(50, gt=0, description="A file from further away is not this place's weather.")


_FLAGS = (("forecast", "not is_observation"),)

WEATHER = Table(
    name="weather",
    description="One row per hour and measure, so that files merge measure by measure. An observation wins "
    "over a forecast, a later forecast over an earlier one, then the last arrival.",
    version=1,
    cadence=timedelta(days=1),
    freshness=timedelta(days=3),
    newest=("fact_weather_daily", "date", timedelta(days=7)),
    key=("hour_start", "measure"),
    precedence=("is_observation", "forecast_from"),
    monthly=True,
    date_column="date",
    feeds=(
        Feed("fact_weather_daily", (("date", "s.date"),), flags=_FLAGS),
        Feed("fact_weather_hourly", (("date", "s.date"), ("hour_start_utc", "s.hour_start::timestamp")), flags=_FLAGS),
    ),
    shaped_by=("latitude", "longitude", "max_distance_km"),
    columns=(
        Column("hour_start", "TIMESTAMPTZ", "The start of the hour that the value describes.", True),
        Column("date", "DATE", "The New York day of that hour.", True),
        Column("hour", "SMALLINT", "That hour on the New York wall clock.", True, (0, 23)),
        Column("measure", "VARCHAR", "What was measured, with its unit.", True, one_of=tuple(RANGES)),
        Column(
            "value",
            "DOUBLE",
            "Precipitation is the hour's total; the others are at its start.",
            True,
            (-90, 410),
        ),
        Column("is_observation", "BOOLEAN", "False for a forecast.", True),
        Column("forecast_from", "DATE", "The first day of the forecast that the value belongs to."),
    ),
)

SOURCE = Source(
    name="weather",
    credit="Weather data by Open-Meteo.com (CC BY 4.0)",
    settings=WeatherSettings,
    tables=(WEATHER,),
    connections=1,
)
