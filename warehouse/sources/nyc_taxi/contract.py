from datetime import timedelta
from typing import Literal

from pydantic import Field

from warehouse.contracts import Column, Feed, Source, SourceSettings, Table

Service = Literal["yellow", "green", "fhv", "fhvhv"]
FIRST_MONTHS: dict[str, str] = {"yellow": "2009-01", "green": "2014-01", "fhv": "2015-01", "fhvhv": "2019-02"}
UNKNOWN_ZONE = 264
ZONE_IDS = (1, 265)
MONEY = "DECIMAL(12,2)"


class TaxiSettings(SourceSettings):
    base_url: str = Field("https://d37ci6vzurychx.cloudfront.net", description="Where TLC's files are.")
    report_url: str = Field(
        "https://www.nyc.gov/assets/tlc/downloads/csv/data_reports_monthly.csv",
        description="TLC's monthly report, which trips are compared with. Empty turns the comparison off.",
    )
    services: tuple[Service, ...] = Field(
        ("yellow", "green"), min_length=1, description="What to download: yellow, green, fhv, fhvhv."
    )
    watch_hours: float = Field(6, gt=0, description="How often the UI looks for new or changed recent months.")
    max_minutes: float = Field(180, gt=0, description="The longest plausible trip.")
    max_miles: float = Field(200, gt=0, description="The furthest plausible trip.")
    max_mph: float = Field(80, gt=0, description="The highest plausible mean speed.")
    max_usd: float = Field(2000, gt=0, description="The largest plausible total, fare or tip, either way.")

    @property
    def first_months(self) -> dict[str, str]:
        """Each configured service, and the month from which it is expected."""
        return {service: FIRST_MONTHS[service] for service in self.services}


_DAY = (("date", "s.pickup_at::date"), ("service", "s.service"), ("pickup_zone_id", "s.pickup_zone_id"))
_FLAGS = (
    ("reversal", "is_reversal"),
    ("implausible_duration", "not is_duration_plausible and duration_seconds is not null"),
    ("implausible_distance", "not is_distance_plausible and distance_miles is not null"),
    *((f"implausible_{name}", f"not is_{name}_plausible and service <> 'fhv'") for name in ("fare", "tip", "total")),
)

TRIPS = Table(
    name="nyc_taxi",
    description="One row per trip record. Implausible measures stay, flagged. A file replaces its service and month.",
    version=1,
    cadence=timedelta(days=7),
    freshness=timedelta(days=75),
    newest=("fact_taxi_daily", "date", timedelta(days=125)),
    monthly=True,
    replaced_by_file=True,
    watched=True,
    feeds=(
        Feed("fact_taxi_daily", _DAY, flags=_FLAGS),
        Feed("fact_taxi_hourly", (*_DAY, ("hour", "hour(s.pickup_at)")), flags=_FLAGS),
    ),
    date_column="pickup_at",
    time_order="duration_seconds > 0 or not is_duration_plausible",
    shaped_by=("max_minutes", "max_miles", "max_mph", "max_usd"),
    columns=(
        Column("service", "VARCHAR", "yellow, green, fhv or fhvhv.", True, one_of=tuple(FIRST_MONTHS)),
        Column("vendor", "VARCHAR", "The meter vendor's code, the fhvhv licence, or the fhv base."),
        Column("pickup_at", "TIMESTAMP", "Pickup, on the New York wall clock.", True),
        Column("dropoff_at", "TIMESTAMP", "Drop-off, on the New York wall clock."),
        Column("pickup_zone_id", "SMALLINT", "TLC zone of the pickup; 264 if unknown.", True, ZONE_IDS),
        Column("dropoff_zone_id", "SMALLINT", "TLC zone of the drop-off; 264 if unknown.", True, ZONE_IDS),
        Column("passenger_count", "SMALLINT", "As the driver entered it. A row without one is a trip too."),
        Column("payment_type", "SMALLINT", "0 flex, 1 card, 2 cash, 3 no charge, 4 dispute, 5 unknown, 6 void."),
        Column("distance_miles", "DOUBLE", "Distance as recorded."),
        Column("duration_seconds", "INTEGER", "Time that really passed, also across a clock change."),
        Column("fare_usd", MONEY, "The metered or base fare."),
        Column("tip_usd", MONEY, "The tip. Cash tips are not recorded."),
        Column("tolls_usd", MONEY, "Bridge and tunnel tolls."),
        Column("cbd_fee_usd", MONEY, "The congestion toll, charged since 2025-01-05."),
        Column("total_usd", MONEY, "All that was charged. For fhvhv the sum of its parts; fhv has none."),
        Column("is_reversal", "BOOLEAN", "A negative total: netted in money, not counted as a trip.", True),
        Column("is_duration_plausible", "BOOLEAN", "Over 0 and up to `max_minutes`.", True),
        Column("is_distance_plausible", "BOOLEAN", "Over 0, and up to `max_miles` and `max_mph`.", True),
        Column("is_fare_plausible", "BOOLEAN", "Present, and within `max_usd` either way.", True),
        Column("is_tip_plausible", "BOOLEAN", "Present, and within `max_usd` either way.", True),
        Column("is_total_plausible", "BOOLEAN", "Present, and within `max_usd` either way.", True),
    ),
)

ZONES = Table(
    name="taxi_zones",
    description="TLC's zone lookup. The edition that arrived last wins.",
    version=1,
    cadence=timedelta(days=30),
    freshness=timedelta(days=45),
    key=("zone_id",),
    columns=(
        Column("zone_id", "SMALLINT", "TLC's LocationID.", True, ZONE_IDS),
        Column("borough", "VARCHAR", "The borough, EWR, Unknown or N/A."),
        Column("zone_name", "VARCHAR", "The zone's name. Names repeat."),
        Column("service_zone", "VARCHAR", "Yellow Zone, Boro Zone, Airports, EWR or N/A."),
    ),
)

SHAPES = Table(
    name="taxi_zone_shapes",
    description="The outline and centre of each zone, in degrees. The edition that arrived last wins.",
    version=1,
    cadence=timedelta(days=30),
    freshness=timedelta(days=45),
    key=("zone_id",),
    columns=(
        Column("zone_id", "SMALLINT", "TLC's LocationID.", True, ZONE_IDS),
        Column("latitude", "DOUBLE", "Latitude of the centroid.", True, (40, 42)),
        Column("longitude", "DOUBLE", "Longitude of the centroid.", True, (-75, -73)),
        Column("outline_geojson", "VARCHAR", "The outline as a GeoJSON geometry, simplified to 30 m.", True),
    ),
)

REPORT = Table(
    name="tlc_report",
    description="TLC's own monthly indicators, an outside check on the trips. The last arrival wins.",
    version=1,
    cadence=timedelta(days=7),
    freshness=timedelta(days=45),
    key=("month_start", "licence_class"),
    date_column="month_start",
    optional=True,
    columns=(
        Column("month_start", "DATE", "The first day of the month.", True),
        Column("licence_class", "VARCHAR", "TLC's name for the class.", True),
        Column("service", "VARCHAR", "yellow, green or fhvhv; NULL for classes that have no file of their own."),
        Column("trips_per_day", "DOUBLE", "Mean trips a day.", between=(0, 1e7)),
        Column("farebox_per_day_usd", "DOUBLE", "Mean takings a day, tips left out.", between=(0, 1e9)),
        Column("minutes_per_trip", "DOUBLE", "Mean duration of a trip.", between=(0, 1440)),
    ),
)

SOURCE = Source(
    name="nyc_taxi",
    credit="NYC Taxi and Limousine Commission, trip record data",
    settings=TaxiSettings,
    tables=(TRIPS, ZONES, SHAPES, REPORT),
    connections=2,
)
