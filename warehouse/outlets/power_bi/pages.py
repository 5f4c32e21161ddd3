"""The report's five pages: rows of visuals, each row with its height."""

from typing import NamedTuple

from warehouse.outlets.power_bi.measures import POLLUTANTS
from warehouse.outlets.power_bi.visuals import Visual, card, chart, scatter, slicer, table, words


class Page(NamedTuple):
    name: str
    title: str
    # Whom to credit.
    sources: tuple[str, ...]
    rows: list[tuple[int, list[Visual]]]


_TEXT, _STRIP, _SHORT, _CHART, _MAP = 56, 96, 190, 290, 520
_LINE, _COLUMNS, _STACK = "lineChart", "clusteredColumnChart", "columnChart"
_DATE, _MONTH, _SERVICE = "dim_date[date]", "dim_date[month_start]", "dim_service[service]"
_STATION, _POLLUTANT = "dim_station[station]", "fact_air_quality_daily[pollutant]"
_RAIN, _LINK, _YEAR = "stat_rain_effect", "stat_air_correlation", "stat_years[year]"
_DATES, _SERVICES = slicer("Dates", _DATE, "Between"), slicer("Service", _SERVICE)
_BOROUGHS = slicer("Borough of pickup", "dim_zone[borough]")
_ESTIMATE = ("[Raw r]", "[Raw interval]", "[Controlled r]", "[Controlled interval]", "[Days]", "[Verdict]")


def _links(title: str, scope: str, *rows: str, more: tuple[str, ...] = (), ranked: bool = False) -> Visual:
    sort = ("[Controlled r]", "Descending") if ranked else None
    return table(title, *rows, f"{_LINK}[pollutant]", *_ESTIMATE, *more, only={f"{_LINK}[scope]": scope}, sort=sort)


def _change(period: str) -> Visual:
    parts = (f"[From {cause}, on the {period} (EUR)]" for cause in ("dollars", "the rate"))
    return chart(_STACK, f"Change in euro revenue from a {period} before, by cause (whole city)", _MONTH, *parts)


_MOBILITY = [
    (_STRIP, [_DATES, _SERVICES, _BOROUGHS]),
    (
        _STRIP,
        [*map(card, ("[Trips]", "[Trips a day]", "[Fare per trip (USD)]", "[Miles per trip]", "[Minutes per trip]"))],
    ),
    (
        _CHART,
        [
            chart(_STACK, "Trips by day", _DATE, "[Trips]", by=_SERVICE),
            chart(_STACK, "Trips by hour of pickup", "fact_taxi_hourly[hour]", "[Trips in the hour]", by=_SERVICE),
        ],
    ),
    (
        _MAP,
        [
            # Power BI's own maps need an online service, which an administrator must allow.
            scatter("Pickups by zone", "dim_zone[pickup_zone]", "[Zone longitude]", "[Zone latitude]", "[Trips]"),
            table(
                "Top flows, in whole months",
                *("dim_zone[pickup_zone]", "dim_dropoff_zone[dropoff_zone]", "[Trips between zones]"),
                sort=("[Trips between zones]", "Descending"),
            ),
        ],
    ),
    (
        _CHART,
        [
            chart(_LINE, "Fare per trip by month, in dollars", _MONTH, "[Fare per trip (USD)]", by=_SERVICE),
            chart(
                _COLUMNS,
                "Trips a day, year on year (whole city, the same services throughout)",
                "dim_date[month_name]",
                "[Comparable trips a day]",
                by="dim_date[year]",
            ),
        ],
    ),
]

_AIR_QUALITY = [
    (_STRIP, [_DATES, slicer("Station", _STATION)]),
    (_STRIP, [*map(card, ("[PM2.5 (µg/m³)]", "[Highest AQI]", "[Days over WHO guideline]", "[Hours covered]"))]),
    *(
        (_CHART, [chart(_LINE, f"{name} by day and station", _DATE, f"[{name}]", by=_STATION)])
        for name, _ in POLLUTANTS.values()
    ),
    (
        _CHART,
        [
            chart(_COLUMNS, "The day's highest AQI", _DATE, "[Highest AQI]"),
            table(
                "Days over the WHO's guideline, and coverage",
                *(_STATION, _POLLUTANT, "[Days over WHO guideline]", "[Days judged]", "[Hours covered]"),
            ),
        ],
    ),
]

_WEATHER = [
    (_STRIP, [_DATES, _SERVICES]),
    (
        _CHART,
        [
            chart(
                _LINE, "Temperature by day", _DATE, *(f"[{x} temperature (°C)]" for x in ("Lowest", "Mean", "Highest"))
            ),
            chart(_COLUMNS, "Rain and melted snow by day", _DATE, "[Precipitation (mm)]"),
        ],
    ),
    (
        _CHART,
        [
            chart(_LINE, "Wind by day", _DATE, "[Mean wind (km/h)]"),
            chart(_LINE, "Relative humidity by day", _DATE, "[Mean humidity (%)]"),
            chart(
                _COLUMNS,
                "Trips in a wet and a dry hour, raw (all dates)",
                *(f"{_RAIN}[intensity]", "[Trips when wet]", "[Trips when dry]"),
                only={f"{_RAIN}[grain]": "hour"},
            ),
        ],
    ),
    (
        _SHORT,
        [
            table(
                "Does rain bring trips? Raw, and within the same month, weekday and hour; 95% intervals (all dates)",
                *(f"{_RAIN}[grain]", f"{_RAIN}[intensity]", "[Raw effect (%)]", "[Raw interval (%)]"),
                *("[Controlled effect (%)]", "[Controlled interval (%)]", "[Wet periods]", "[Dry periods]"),
                "[Verdict on rain]",
            )
        ],
    ),
]

_CORRELATION = [
    (_STRIP, [_SERVICES, slicer("Pollutant", f"{_LINK}[pollutant]")]),
    (
        _TEXT,
        [
            words(
                "Trips and pollution both follow the calendar and the weather, so read the controlled figure. It is of "
                "all dates loaded, and is no proof of a cause. Choose one service or none; zones and hours need none."
            )
        ],
    ),
    (
        _SHORT,
        [
            _links(
                "Do trips move with pollution?",
                "city",
                more=("[Independent days]", "[Monitor distance (km)]", "[Controlled for]"),
            )
        ],
    ),
    (
        _CHART,
        [
            scatter(
                "Trips against PM2.5, a dot for each day, raw", _DATE, "[Comparable trips]", "[City PM2.5 (µg/m³)]"
            ),
            _links("By borough", "borough", f"{_LINK}[borough]"),
        ],
    ),
    (
        _CHART,
        [
            chart(
                _LINE,
                "Controlled correlation by hour of the day; the table has the intervals",
                *(f"{_LINK}[hour]", "[Controlled r]"),
                by=f"{_LINK}[pollutant]",
                only={f"{_LINK}[scope]": "hour"},
            ),
            _links("By hour", "hour", f"{_LINK}[hour]"),
        ],
    ),
    (
        _CHART,
        [
            _links(
                "By zone, highest first",
                "zone",
                f"{_LINK}[zone_id]",
                "[Zone]",
                more=("[Monitor distance (km)]",),
                ranked=True,
            )
        ],
    ),
]

_ECONOMY = [
    (_STRIP, [_DATES, _SERVICES, _BOROUGHS]),
    (_STRIP, [card(f"[{name} ({money})]") for name in ("Revenue", "Revenue per trip") for money in ("USD", "EUR")]),
    (
        _CHART,
        [
            chart(_COLUMNS, "Revenue by month", _MONTH, "[Revenue (USD)]", "[Revenue (EUR)]"),
            chart(_LINE, "Revenue per trip by month", _MONTH, "[Revenue per trip (USD)]", "[Revenue per trip (EUR)]"),
        ],
    ),
    (_CHART, [_change("month"), _change("year")]),
    (
        _CHART,
        [
            chart(_COLUMNS, "Trips a day, in the months loaded (whole city)", _YEAR, "[Daily trips in the year]"),
            chart(_COLUMNS, "PM2.5, in the months loaded", _YEAR, "[PM2.5 in the year (µg/m³)]"),
            chart(_COLUMNS, "US GDP, in current dollars", _YEAR, "[US GDP (USD)]"),
        ],
    ),
    (
        _SHORT,
        [
            table(
                "Year on year, between the same months (whole city, all dates)",
                *(_YEAR, "[Services]", "[Months of trips]", "[Months compared]", "[Change in trips (%)]"),
                *("[Change in revenue (%)]", "[Months of PM2.5]", "[Change in PM2.5 (%)]", "[Change in GDP (%)]"),
            )
        ],
    ),
]

PAGES = (
    Page("mobility", "Mobility", ("nyc_taxi",), _MOBILITY),
    Page("air_quality", "Air quality", ("air_quality",), _AIR_QUALITY),
    Page("weather", "Weather", ("weather", "nyc_taxi"), _WEATHER),
    Page("correlation", "Correlation", ("nyc_taxi", "air_quality", "weather"), _CORRELATION),
    Page("economy", "Economy", ("nyc_taxi", "economy", "air_quality"), _ECONOMY),
)
