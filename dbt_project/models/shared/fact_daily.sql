{% set services = ['yellow', 'green', 'fhv', 'fhvhv'] %}
{% set is_configured = "service in ('" ~ configured_services() | join("', '") ~ "')" %}

with taxi_days as (
    select
        date,
        {%- for service in services %}
        sum(case when service = '{{ service }}' then trip_count end) as {{ service }}_trip_count,
        {%- endfor %}
        {%- for total in ['trip_count', 'revenue_trip_count', 'revenue_usd', 'revenue_eur'] %}
        sum(case when {{ is_configured }} then {{ total }} end) as {{ total }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ ref('fact_taxi_daily') }}
    group by date
),

taxi_months as (
    select
        {{ month_of('date') }} as month_start,
        {%- for service in services %}
        count({{ service }}_trip_count) > 0 as has_{{ service }},
        {%- endfor %}
        count(trip_count) > 0 as has_trips,
        count(revenue_usd) > 0 as has_revenue
    from taxi_days
    group by 1
),

-- A total is given only when every configured service that existed that month is loaded.
loaded as (
    select
        *,
        has_trips
        {%- for service, first_month in configured_services().items() %}
            and (has_{{ service }} or month_start < date '{{ first_month }}-01')
        {%- endfor %} as has_all
    from taxi_months
),

air as (
    select
        date,
        {%- for pollutant, unit in [('pm25', 'ugm3'), ('no2', 'ppm'), ('o3', 'ppm')] %}
        {%- set counts = "pollutant = '" ~ pollutant ~ "' and is_complete" %}
        {{ exact_mean('case when ' ~ counts ~ ' then mean_value end') }} as {{ pollutant }}_mean_{{ unit }},
        nullif({{ count_where(counts) }}, 0) as {{ pollutant }}_station_count,
        {%- endfor %}
        max(aqi) as aqi,
        max(hours_observed) as hours_observed
    from {{ ref('fact_air_quality_daily') }}
    group by date
),

months as (
    select month_start from taxi_months
    union distinct
    select {{ month_of('date') }} from air
    union distinct
    select {{ month_of('date') }} from {{ ref('fact_weather_daily') }}
)

select
    days.date,
    days.is_weekend,
    days.is_holiday,
    {%- for service in services %}
    cast(case when loaded.has_{{ service }} then coalesce(taxi.{{ service }}_trip_count, 0) end as bigint)
        as {{ service }}_trip_count,
    {%- endfor %}
    cast(case when loaded.has_all then coalesce(taxi.trip_count, 0) end as bigint) as trip_count,
    cast(case when loaded.has_all then coalesce(taxi.revenue_trip_count, 0) end as bigint) as revenue_trip_count,
    -- A day without trips earned nothing; a day of trips without totals earned an unknown sum.
    {%- set idle = 'loaded.has_revenue and taxi.trip_count is null' %}
    case
        when loaded.has_all and {{ idle }} then 0
        when loaded.has_all then {{ as_decimal('taxi.revenue_usd', 2) }}
    end as revenue_usd,
    case
        when loaded.has_all and {{ idle }} and rates.usd_per_eur is not null then 0
        when loaded.has_all then {{ as_decimal('taxi.revenue_eur', 6) }}
    end as revenue_eur,
    rates.usd_per_eur,
    air.pm25_mean_ugm3,
    air.pm25_station_count,
    air.no2_mean_ppm,
    air.no2_station_count,
    air.o3_mean_ppm,
    air.o3_station_count,
    air.aqi,
    {{ aqi_category('air.aqi') }} as aqi_category,
    air.hours_observed as air_hours_observed,
    weather.temp_min_c,
    weather.temp_max_c,
    weather.temp_mean_c,
    weather.precipitation_mm,
    weather.wind_max_kmh,
    weather.humidity_mean_pct,
    weather.hours_observed as weather_hours_observed,
    weather.hours_forecast as weather_hours_forecast
from {{ ref('dim_date') }} as days
inner join months on days.month_start = months.month_start
left join loaded on days.month_start = loaded.month_start
left join taxi_days as taxi on days.date = taxi.date
left join air on days.date = air.date
left join {{ ref('fact_weather_daily') }} as weather on days.date = weather.date
left join {{ ref('dim_fx') }} as rates on days.date = rates.date
order by days.date
