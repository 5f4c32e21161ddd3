select
    {{ month_of('pickup_at') }} as month_start,
    service,
    pickup_zone_id,
    dropoff_zone_id,
    {{ sum_trips(['revenue_usd', 'distance_miles', 'duration_seconds']) }}
from {{ source('silver', 'nyc_taxi') }}
where {{ in_planned_months('pickup_at') }}
group by 1, 2, 3, 4
