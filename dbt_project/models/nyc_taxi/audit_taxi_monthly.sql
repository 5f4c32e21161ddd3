{% set compared = [
    'trips_per_day', 'unknown_zone_rate', 'no_revenue_rate', 'no_distance_rate', 'no_duration_rate', 'no_passengers_rate'
] %}

with totals as (
    select
        {{ month_of('date') }} as month_start,
        service,
        sum(case when pickup_zone_id >= 264 then trip_count else 0 end) as unknown_zone_count,
        {{ roll_up_trips() }}
    from {{ ref('fact_taxi_daily') }}
    group by 1, 2
),

months as (
    {% set days_in_month = 'extract(day from ' ~ dbt.last_day('month_start', 'month') ~ ')' -%}
    select
        month_start,
        service,
        trip_count,
        {{ ratio('trip_count', days_in_month) }} as trips_per_day,
        {{ ratio('farebox_usd', days_in_month) }} as farebox_per_day_usd,
        {{ ratio('duration_seconds', 'duration_trip_count * 60') }} as minutes_per_trip,
        {{ ratio('reversal_count', 'trip_count + reversal_count') }} as reversal_rate,
        {{ ratio('unknown_zone_count', 'trip_count') }} as unknown_zone_rate,
        {{ ratio('trip_count - revenue_trip_count', 'trip_count') }} as no_revenue_rate,
        {{ ratio('trip_count - distance_trip_count', 'trip_count') }} as no_distance_rate,
        {{ ratio('trip_count - duration_trip_count', 'trip_count') }} as no_duration_rate,
        {{ ratio('trip_count - passenger_trip_count', 'trip_count') }} as no_passengers_rate
    from totals
),

usual as (
    select
        months.month_start,
        months.service,
        count(*) as neighbour_months
        {%- for figure in compared %},
        {{ median('neighbours.' ~ figure) }} as usual_{{ figure }}
        {%- endfor %}
    from months
    inner join months as neighbours
        on months.service = neighbours.service
        and abs({{ dbt.datediff('months.month_start', 'neighbours.month_start', 'month') }}) between 1 and 3
    group by months.month_start, months.service
),

-- The report's key is the licence class, so a class that TLC respells can name a service twice.
reported as (
    select
        month_start,
        service,
        max(trips_per_day) as trips_per_day,
        max(farebox_per_day_usd) as farebox_per_day_usd,
        max(minutes_per_trip) as minutes_per_trip
    from {{ source('silver', 'tlc_report') }}
    group by month_start, service
)

select
    months.*,
    coalesce(usual.neighbour_months, 0) as neighbour_months,
    {%- for figure in compared %}
    usual.usual_{{ figure }},
    {%- endfor %}
    reported.trips_per_day as tlc_trips_per_day,
    reported.farebox_per_day_usd as tlc_farebox_per_day_usd,
    reported.minutes_per_trip as tlc_minutes_per_trip,
    100 * ({{ ratio('months.trips_per_day', 'reported.trips_per_day') }} - 1) as trips_difference_pct,
    100 * ({{ ratio('months.farebox_per_day_usd', 'reported.farebox_per_day_usd') }} - 1) as farebox_difference_pct,
    months.minutes_per_trip - reported.minutes_per_trip as minutes_difference
from months
left join usual on months.month_start = usual.month_start and months.service = usual.service
left join reported on months.month_start = reported.month_start and months.service = reported.service
order by months.month_start, months.service
