with readings as (
    {{ located_readings() }}
)

select
    {{ utc_clock('hour_start') }} as hour_start_utc,
    date,
    hour,
    location_id,
    pollutant,
    unit,
    {{ exact_mean('readings.value') }} as value,
    count(*) as reading_count
from readings
where location_id is not null
group by hour_start, date, hour, location_id, pollutant, unit
