"""What the report needs of gold, rolled up as far as its filters allow."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_MONTH = "strftime(date, '%Y-%m') as month"
_ZONES = """(
    select zone_id as pickup_zone_id, if(borough is null or zone_id >= 264, 'Unknown', borough) as borough
    from gold.dim_zone
)"""
_DAYS = "(select date, service, is_in_total as in_total from gold.stat_daily_trips)"
_ROUTES_SHOWN = 10

QUERIES = {
    "trips": f"""
        select
            service, borough, date, in_total, sum(trip_count) as trips,
            sum(revenue_usd) as usd, round(sum(revenue_eur), 2) as eur, sum(revenue_trip_count) as paid,
            sum(fares_usd) as fares, sum(fare_trip_count) as fared, sum(tips_usd) as tips, sum(tip_trip_count) as tipped
        from gold.fact_taxi_daily join {_DAYS} using (date, service) join {_ZONES} using (pickup_zone_id)
        group by all""",
    "series": "select service, date, services from gold.stat_daily_trips",
    "hours": f"""
        with hours as (
            select date, hour, service, borough, sum(trip_count) as trips
            from gold.fact_taxi_hourly join {_ZONES} using (pickup_zone_id)
            group by all
        )
        select
            service, borough, {_MONTH}, isodow(date) - 1 as weekday, in_total,
            [{", ".join(f"sum(if(hour = {hour}, trips, 0))" for hour in range(24))}] as trips
        from hours join {_DAYS} using (date, service)
        group by all""",
    "pickups": f"""
        select service, zone, strftime(month_start, '%Y-%m') as month, in_total, trips
        from (
            select
                service, pickup_zone_id as zone, date_trunc('month', date) as month_start, in_total,
                sum(trip_count) as trips
            from gold.fact_taxi_daily join {_DAYS} using (date, service)
            group by all
        )""",
    # All routes would be millions of rows. Those that lead in some year or month come with all their months.
    "routes": f"""
        with routes as not materialized (
            select
                month_start, service, pickup_zone_id, trip_count,
                pickup_zone_id::int * 1000 + dropoff_zone_id as route
            from gold.fact_taxi_flows_monthly
            where pickup_zone_id < 264 and dropoff_zone_id < 264 and trip_count > 0
        ),
        years as (
            select year(month_start) as year, service, pickup_zone_id, route, sum(trip_count)::bigint as trips
            from routes group by all
        ),
        spans as (
            select year, service, borough, route, sum(trips)::bigint as trips
            from years join {_ZONES} using (pickup_zone_id)
            group by borough, route, cube (year, service)
        ),
        leaders as (
            select unnest(max(trips * 1000000 + route, {_ROUTES_SHOWN})) % 1000000 as route
            from spans group by year, service, borough
            union
            select unnest(max(trip_count * 1000000 + route, {_ROUTES_SHOWN})) % 1000000
            from routes group by month_start, service
        ),
        months as (
            select month_start, service, bool_or(is_in_total) as in_total from gold.stat_daily_trips group by all
        )
        select service, route, strftime(month_start, '%Y-%m') as month, in_total, trip_count as trips
        from routes semi join leaders using (route) join months using (month_start, service)""",
    "zones": f"""
        select zone_id as id, zone_name as name, zones.borough, outline_geojson as outline
        from gold.dim_zone join {_ZONES} zones on zone_id = pickup_zone_id""",
    "days": """
        select
            date, is_weekend or is_holiday as day_off, usd_per_eur as rate, aqi, aqi_category,
            air_hours_observed as air_hours,
            pm25_mean_ugm3 as pm25, 1000 * no2_mean_ppm as no2, 1000 * o3_mean_ppm as o3,
            temp_min_c as low, temp_max_c as high, temp_mean_c as temperature, precipitation_mm as rain,
            wind_max_kmh as wind, round(humidity_mean_pct, 1) as humidity,
            weather_hours_observed as weather_hours, weather_hours_forecast as forecast_hours
        from gold.fact_daily""",
    "air": """
        select
            pollutant, location_id as station, date, is_complete as complete, exceeds_who_guideline as over,
            round(mean_value * if(unit = 'ppm', 1000, 1), 2) as level
        from gold.fact_air_quality_daily
        where pollutant in ('pm25', 'no2', 'o3')""",
    "guidelines": """
        select distinct pollutant, who_guideline * if(unit = 'ppm', 1000, 1) as level
        from gold.fact_air_quality_daily
        where who_guideline is not null""",
    "stations": """
        select location_id as id, station_name as name, provider, latitude, longitude
        from gold.dim_station
        where first_date is not null""",
    "wet_hours": f"""
        with hours as (
            select
                date, hour, precipitation_mm >= 0.1 as wet, service, is_in_total,
                case service
                    when 'yellow' then yellow_trip_count when 'green' then green_trip_count
                    when 'fhv' then fhv_trip_count when 'fhvhv' then fhvhv_trip_count
                end as trips
            from gold.fact_hourly
            join (select date, service, is_in_total from gold.stat_daily_trips where service <> 'all') using (date)
            join gold.dim_date using (date)
            where hours_elapsed = 1 and precipitation_mm is not null and not is_weekend and not is_holiday
        ),
        series as (
            select service, date, hour, wet, trips from hours
            union all
            select 'all', date, hour, wet, sum(trips) from hours where is_in_total group by all
        )
        select service, {_MONTH}, hour, wet, sum(trips) as trips, count(*) as hours from series group by all""",
    "correlations": "from gold.stat_air_correlation",
    "rain": "from gold.stat_rain_effect",
    "changes": "from gold.stat_revenue_change",
    "years": "from gold.stat_years",
    "tlc": """
        select service, strftime(month_start, '%Y-%m') as month, trips_difference_pct as difference
        from gold.audit_taxi_monthly
        where trips_difference_pct is not null""",
}


def figures_json(db: "DuckDBPyConnection") -> dict[str, str]:
    """Each query as a JSON object of columns. Sorted columns compress to a fraction of what rows would."""
    return {
        name: db.execute(
            f"select to_json(lists) from (select list(columns(*)) from (from ({sql}) order by all)) lists"
        ).fetchall()[0][0]
        for name, sql in QUERIES.items()
    }
