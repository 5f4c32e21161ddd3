with hours as (
    select
        {{ dbt.date_trunc('hour', 'pickup_at') }} as hour_start,
        service,
        pickup_zone_id,
        {{ sum_trips() }}
    from {{ source('silver', 'nyc_taxi') }}
    where {{ in_planned_months('pickup_at') }}
    group by 1, 2, 3
)

select
    cast(hour_start as date) as date,
    cast(extract(hour from hour_start) as smallint) as hour,
    service,
    pickup_zone_id,
    trip_count,
    reversal_count
    {%- for measure in taxi_measures() %},
    {{ measure.sum }},
    {{ measure['count'] }}
    {%- endfor %}
from hours
