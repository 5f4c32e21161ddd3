"""The model's measures, by display folder. One may use only those above it."""

from warehouse.outlets.power_bi.dax import Measure, figure, interval, mean, of_service, where

_TAXI, _FLOWS = "fact_taxi_daily", "fact_taxi_flows_monthly"
_AIR, _WEATHER = "fact_air_quality_daily", "fact_weather_daily"
_RAIN, _LINK, _CHANGE, _YEARS = "stat_rain_effect", "stat_air_correlation", "stat_revenue_change", "stat_years"
_COUNT, _TENTHS, _CENTS, _PPM, _TEXT = "#,0", "#,0.0", "#,0.00", "0.0000", ""
_R, _PERCENT = "+0.00;-0.00;0.00", "+0.0;-0.0;0.0"
_OWN_COUNT = "The sum over the trips that have a plausible value."
_AS_IN_GOLD = "As gold holds it, for one service or for all."
POLLUTANTS = {"pm25": ("PM2.5 (µg/m³)", _TENTHS), "no2": ("NO2 (ppm)", _PPM), "o3": ("Ozone (ppm)", _PPM)}


def _figures(table: str, columns: dict[str, tuple[str, str]]) -> list[Measure]:
    return [
        Measure(name, figure(table, column), form, f"{table}.{column}. {_AS_IN_GOLD}")
        for name, (column, form) in columns.items()
    ]


_MOBILITY = [
    Measure("Trips", f"SUM({_TAXI}[trip_count])", _COUNT, "Reversals are not trips."),
    Measure("Trips a day", f"DIVIDE([Trips], DISTINCTCOUNT({_TAXI}[date]))", _COUNT, "Over the days with a record."),
    Measure(
        "Comparable trips a day",
        of_service("stat_daily_trips", "DIVIDE(SUM(stat_daily_trips[trip_count]), COUNTROWS(stat_daily_trips))"),
        _COUNT,
        "For the whole city: of one service, or of a fixed set, so that a service loaded for a while makes no trend.",
    ),
    Measure("Trips in the hour", "SUM(fact_taxi_hourly[trip_count])", _COUNT, "Use it with fact_taxi_hourly's hour."),
    Measure(
        "Trips between zones",
        f"CALCULATE(SUM({_FLOWS}[trip_count]), REMOVEFILTERS(dim_date), "
        f"TREATAS(VALUES(dim_date[month_start]), {_FLOWS}[month_start]))",
        _COUNT,
        "Flows are monthly, so this takes in the whole of each month that the dates touch.",
    ),
    Measure("Fare per trip (USD)", mean(_TAXI, "fares_usd", "fare_trip_count"), _CENTS, _OWN_COUNT),
    Measure("Tip per trip (USD)", mean(_TAXI, "tips_usd", "tip_trip_count"), _CENTS, _OWN_COUNT),
    Measure("Miles per trip", mean(_TAXI, "distance_miles", "distance_trip_count"), _CENTS, _OWN_COUNT),
    Measure("Minutes per trip", f"{mean(_TAXI, 'duration_seconds', 'duration_trip_count')} / 60", _TENTHS, _OWN_COUNT),
    *(
        Measure(f"Zone {axis}", f"IF([Trips] > 0, SELECTEDVALUE(dim_zone[{axis}]))", "0.00", "For the zone map.")
        for axis in ("longitude", "latitude")
    ),
]

_AIR_QUALITY = [
    *(
        Measure(
            name,
            where(mean(_AIR, "value_sum", "hours_observed"), f"{_AIR}[pollutant]", pollutant),
            form,
            "The mean of all hours observed.",
        )
        for pollutant, (name, form) in POLLUTANTS.items()
    ),
    Measure("Highest AQI", f"MAX({_AIR}[aqi])", _COUNT, "Of any station, pollutant and day."),
    Measure(
        "Days judged",
        f"CALCULATE(DISTINCTCOUNT({_AIR}[date]), NOT ISBLANK({_AIR}[exceeds_who_guideline]))",
        _COUNT,
        "Days with enough hours to be set against the WHO's guideline.",
    ),
    Measure(
        "Days over WHO guideline",
        f"IF([Days judged] > 0, CALCULATE(DISTINCTCOUNT({_AIR}[date]), {_AIR}[exceeds_who_guideline] = TRUE()) + 0)",
        _COUNT,
        "Days on which any station was over it.",
    ),
    Measure(
        "Hours covered",
        f"VAR LoadedDays = CALCULATETABLE(VALUES({_AIR}[date]), REMOVEFILTERS(dim_station), "
        f"REMOVEFILTERS({_AIR}[location_id], {_AIR}[pollutant])) "
        "VAR LoadedHours = CALCULATE(SUM(dim_date[hours_in_day]), TREATAS(LoadedDays, dim_date[date])) "
        f"VAR Sensors = COUNTROWS(SUMMARIZE({_AIR}, {_AIR}[location_id], {_AIR}[pollutant])) "
        f"RETURN DIVIDE(SUM({_AIR}[hours_observed]), Sensors * LoadedHours)",
        "0%",
        "Hours observed, of all hours of the days on which any station reported.",
    ),
]

_THE_WEATHER = [
    Measure("Mean temperature (°C)", mean(_WEATHER, "temp_sum_c", "temp_hours"), _TENTHS, "Of all hours."),
    Measure("Lowest temperature (°C)", f"MIN({_WEATHER}[temp_min_c])", _TENTHS, "Of any hour."),
    Measure("Highest temperature (°C)", f"MAX({_WEATHER}[temp_max_c])", _TENTHS, "Of any hour."),
    Measure("Precipitation (mm)", f"SUM({_WEATHER}[precipitation_mm])", _TENTHS, "Of the days that have every hour."),
    Measure("Mean wind (km/h)", mean(_WEATHER, "wind_sum_kmh", "wind_hours"), _TENTHS, "Of all hours."),
    Measure("Mean humidity (%)", mean(_WEATHER, "humidity_sum_pct", "humidity_hours"), _COUNT, "Of all hours."),
    *_figures(
        _RAIN,
        {
            "Trips when wet": ("wet_mean_trips", _TENTHS),
            "Trips when dry": ("dry_mean_trips", _TENTHS),
            "Raw effect (%)": ("raw_effect_pct", _PERCENT),
            "Controlled effect (%)": ("controlled_effect_pct", _PERCENT),
            "Wet periods": ("wet_count", _COUNT),
            "Dry periods": ("dry_count", _COUNT),
            "Verdict on rain": ("verdict", _TEXT),
        },
    ),
    Measure("Raw interval (%)", interval(_RAIN, "raw_low_pct", "raw_high_pct", _PERCENT), _TEXT, _AS_IN_GOLD),
    Measure(
        "Controlled interval (%)",
        interval(_RAIN, "controlled_low_pct", "controlled_high_pct", _PERCENT),
        _TEXT,
        _AS_IN_GOLD,
    ),
]

_CORRELATION = [
    *_figures(
        _LINK,
        {
            "Raw r": ("raw_r", _R),
            "Controlled r": ("controlled_r", _R),
            "Days": ("day_count", _COUNT),
            "Independent days": ("effective_day_count", _COUNT),
            "Controlled for": ("controls", _TEXT),
            "Monitor distance (km)": ("monitor_distance_km", _TENTHS),
            "Verdict": ("verdict", _TEXT),
        },
    ),
    Measure("Raw interval", interval(_LINK, "raw_low", "raw_high", _R), _TEXT, _AS_IN_GOLD),
    Measure("Controlled interval", interval(_LINK, "controlled_low", "controlled_high", _R), _TEXT, _AS_IN_GOLD),
    Measure(
        "Zone",
        f"IF(NOT ISBLANK([Verdict]), "
        f"LOOKUPVALUE(dim_zone[zone_name], dim_zone[zone_id], SELECTEDVALUE({_LINK}[zone_id])))",
        _TEXT,
        "The name of an estimate's zone.",
    ),
    Measure(
        "Comparable trips",
        of_service("stat_daily_trips", "SUM(stat_daily_trips[trip_count])"),
        _COUNT,
        "Of one service, or of a fixed set of services on the days that have them all.",
    ),
    Measure(
        "City PM2.5 (µg/m³)",
        "IF(HASONEVALUE(dim_date[date]), SELECTEDVALUE(fact_daily[pm25_mean_ugm3]))",
        _TENTHS,
        "One day's mean over the stations whose day is complete, as the statistics use it.",
    ),
]

_ECONOMY = [
    Measure("Revenue (USD)", f"SUM({_TAXI}[revenue_usd])", _COUNT, "All that was charged, net of reversals."),
    Measure(
        "Revenue (EUR)",
        f"IF(COUNT({_TAXI}[revenue_eur]) = COUNT({_TAXI}[revenue_usd]), SUM({_TAXI}[revenue_eur]))",
        _COUNT,
        "At each day's rate. Blank if a day lacks one, so never understated.",
    ),
    Measure("Revenue per trip (USD)", mean(_TAXI, "revenue_usd", "revenue_trip_count"), _CENTS, _OWN_COUNT),
    Measure("Revenue per trip (EUR)", f"DIVIDE([Revenue (EUR)], SUM({_TAXI}[revenue_trip_count]))", _CENTS, _OWN_COUNT),
    *(
        Measure(
            f"From {cause}, on the {period} (EUR)",
            of_service(_CHANGE, where(f"SUM({_CHANGE}[{column}])", f"{_CHANGE}[comparison]", period)),
            _COUNT,
            f"That part of the change in euro revenue against a {period} before.",
        )
        for period in ("month", "year")
        for cause, column in (("dollars", "from_dollars_eur"), ("the rate", "from_rate_eur"))
    ),
    *_figures(
        _YEARS,
        {
            "Services": ("services", _TEXT),
            "Months of trips": ("trip_month_count", _COUNT),
            "Daily trips in the year": ("trips_per_day", _COUNT),
            "Months compared": ("compared_month_count", _COUNT),
            "Change in trips (%)": ("trips_change_pct", _PERCENT),
            "Change in revenue (%)": ("revenue_change_pct", _PERCENT),
            "Months of PM2.5": ("pm25_month_count", _COUNT),
            "PM2.5 in the year (µg/m³)": ("pm25_mean_ugm3", _TENTHS),
            "Change in PM2.5 (%)": ("pm25_change_pct", _PERCENT),
            "US GDP (USD)": ("us_gdp_usd", _COUNT),
            "Change in GDP (%)": ("us_gdp_change_pct", _PERCENT),
        },
    ),
]

MEASURES = {
    "Mobility": _MOBILITY,
    "Air quality": _AIR_QUALITY,
    "Weather": _THE_WEATHER,
    "Correlation": _CORRELATION,
    "Economy": _ECONOMY,
}
