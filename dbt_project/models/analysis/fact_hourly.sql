with taxi as (
    select
        date,
        hour
        {%- for service in taxi_services() %},
        sum(case when service = '{{ service }}' then trip_count end) as {{ service }}_trip_count
        {%- endfor %}
    from {{ ref('fact_taxi_hourly') }}
    where {{ in_planned_months('date') }}
    group by date, hour
),

air as (
    select
        date,
        hour
        {%- for pollutant, column in studied_pollutants().items() %},
        {{ exact_mean("case when pollutant = '" ~ pollutant ~ "' then value end") }} as {{ column }}
        {%- endfor %}
    from {{ ref('fact_air_quality_hourly') }}
    where {{ in_planned_months('date') }}
    group by date, hour
),

weather as (
    select
        date,
        hour,
        avg(temperature_c) as temperature_c,
        avg(wind_kmh) as wind_kmh,
        sum(precipitation_mm) as precipitation_mm
    from {{ ref('fact_weather_hourly') }}
    where {{ in_planned_months('date') }}
    group by date, hour
),

dates as (
    select date from taxi union distinct select date from air union distinct select date from weather
),

days as (select date, {{ hours_in_day('date') }} as hours_in_day from dates),

clock as ({{ numbers(0, 23) }}),

hours as (
    select
        date,
        cast(number as smallint) as hour,
        case when hours_in_day = 23 and number = 2 then 0 when hours_in_day = 25 and number = 1 then 2 else 1 end
            as hours_elapsed
    from days
    cross join clock
)

select
    date,
    hour,
    hours.hours_elapsed,
    {%- for service in taxi_services() %}
    cast(case when count(taxi.{{ service }}_trip_count) over (partition by date) > 0
        then coalesce(taxi.{{ service }}_trip_count, 0) end as bigint) as {{ service }}_trip_count,
    {%- endfor %}
    {%- for column in studied_pollutants().values() %}
    air.{{ column }},
    {%- endfor %}
    weather.temperature_c,
    weather.wind_kmh,
    weather.precipitation_mm
from hours
left join taxi using (date, hour)
left join air using (date, hour)
left join weather using (date, hour)
