with hours as (
    select *, coalesce(temperature_c, humidity_pct, wind_kmh) is not null as has_instant_value
    from {{ ref('fact_weather_hourly') }}
    where {{ in_planned_months('date') }}
),

days as (
    select
        date,
        min(temperature_c) as temp_min_c,
        max(temperature_c) as temp_max_c,
        {{ exact_mean('temperature_c') }} as temp_mean_c,
        {{ exact_sum('temperature_c') }} as temp_sum_c,
        cast(count(temperature_c) as integer) as temp_hours,
        {{ exact_sum('precipitation_mm') }} as precipitation_partial_mm,
        cast(count(precipitation_mm) as integer) as precipitation_hours,
        max(wind_kmh) as wind_max_kmh,
        {{ exact_mean('wind_kmh') }} as wind_mean_kmh,
        {{ exact_sum('wind_kmh') }} as wind_sum_kmh,
        cast(count(wind_kmh) as integer) as wind_hours,
        {{ exact_mean('humidity_pct') }} as humidity_mean_pct,
        {{ exact_sum('humidity_pct') }} as humidity_sum_pct,
        cast(count(humidity_pct) as integer) as humidity_hours,
        cast({{ count_where('has_instant_value') }} as integer) as hours_observed,
        cast({{ count_where('has_instant_value and is_forecast') }} as integer) as hours_forecast,
        {{ hours_in_day('date') }} as hours_in_day
    from hours
    group by date
)

select
    *,
    hours_observed = hours_in_day as is_complete,
    case when precipitation_hours = hours_in_day then precipitation_partial_mm end as precipitation_mm
from days
