-- Three months of plain data in every source, on which no check fails or warns.
create temporary table hours as
select
    n,
    timestamptz '2024-01-01 05:00:00+00' + to_hours(n) as hour_start,
    timezone('America/New_York', hour_start) as clock,
    clock::date as date,
    hour(clock) as hour
from range(91 * 24 - 1) as hours (n);

insert into silver.nyc_taxi by name
select
    service, clock as pickup_at, 1 + n % 5 as pickup_zone_id, 1 + n % 3 as dropoff_zone_id,
    1 as passenger_count, 0.1 * (1 + n % 7) as distance_miles, 600 as duration_seconds,
    n % 200 = 0 as is_reversal, if(is_reversal, -1, 1) * 10.01 as fare_usd, 0 as tip_usd, fare_usd as total_usd,
    true as is_duration_plausible, true as is_distance_plausible,
    true as is_fare_plausible, true as is_tip_plausible, true as is_total_plausible
from hours, (values ('yellow'), ('green')) as services (service);

insert into silver.taxi_zones by name
select zone_id, 'Queens' as borough, 'Zone ' || zone_id as zone_name from range(1, 266) as zones (zone_id);

insert into silver.taxi_zone_shapes by name
select zone_id, 40.7 as latitude, -74 as longitude, '{}' as outline_geojson from range(1, 6) as zones (zone_id);

insert into silver.tlc_report by name
select '2024-01-01' as month_start, 'green' as service, 24 as trips_per_day, 10 as minutes_per_trip;

insert into silver.openaq_stations by name
select 1 as sensor_id, 384 as location_id, 40.8 as latitude, -73.9 as longitude, true as is_described;

insert into silver.openaq by name
select
    'sensor ' || sensor_id as series, sensor_id, location_id, pollutant, unit,
    hour_start, date, hour, level * (1 + n % 11) as value
from hours, (values
    (1, null, 'pm25', 'µg/m³', 1.1), (2, 384, 'o3', 'ppm', 0.004), (3, 384, 'co', 'ppm', 0.1)
) as sensors (sensor_id, location_id, pollutant, unit, level);

insert into silver.weather by name
select hour_start, date, hour, measure, 0.1 * (n % 13) as value, true as is_observation
from hours, unnest(['temperature_c', 'humidity_pct', 'precipitation_mm', 'wind_kmh']) as measures (measure);

insert into silver.ecb_fx by name
select distinct date, 1 + day(date) / 100 as usd_per_eur from hours where isodow(date) < 6;

insert into silver.world_gdp by name
select 'USA' as country_code, false as is_aggregate, 2023 as year, 27811517000000 as gdp_usd;
