-- Concentrations are whole billionths here, so that a mean of exactly 9.1 is never truncated to 9.0.
with hours as (
    select *, cast(round(value * 1e9) as bigint) as billionths
    from {{ ref('fact_air_quality_hourly') }}
    where {{ in_planned_months('date', margin_days=1) }}
),

days as (
    select
        date,
        location_id,
        pollutant,
        unit,
        sum(billionths) as sum_billionths,
        max(billionths) as max_billionths,
        count(*) as hours_observed,
        {{ hours_in_day('date') }} as hours_in_day,
        count(*) >= 18 as is_complete
    from hours
    where {{ in_planned_months('date') }}
    group by date, location_id, pollutant, unit
),

peaks as (
    {{ eight_hour_peaks('hours') }}
),

-- The day's concentration over each averaging time. Where too many hours are missing it is a lower
-- bound: it can show that a level was exceeded, but not that it was kept.
averages as (
    select date, location_id, pollutant, 1 as averaging_hours, max_billionths as billionths, is_complete as is_known
    from days
    union all
    select date, location_id, pollutant, 8, peaks.billionths, days.is_complete and peaks.has_enough_windows
    from days
    inner join peaks using (date, location_id, pollutant)
    union all
    select
        date, location_id, pollutant, 24,
        sum_billionths / case when is_complete then hours_observed else hours_in_day end,
        is_complete
    from days
),

breakpoints as ({{ aqi_breakpoints() }}
),

truncated as (
    select *, floor(greatest(averages.billionths, 0) / breakpoints.step) as steps
    from averages
    inner join breakpoints using (pollutant, averaging_hours)
),

indices as (
    select
        date,
        location_id,
        pollutant,
        averaging_hours,
        is_known,
        steps * step / 1e9 as concentration,
        case
            when steps > highest and aqi_highest < 500 then aqi_highest
            else aqi_lowest + floor((aqi_highest - aqi_lowest) * (steps - lowest) / (highest - lowest) + 0.5)
        end as aqi
    from truncated
    where steps >= lowest and (steps <= highest or is_last)
),

-- An AQI of 100 is the level of the standard.
ranked as (
    select
        *,
        row_number() over (
            partition by date, location_id, pollutant order by aqi desc, averaging_hours desc
        ) as preference
    from indices
    where is_known or aqi > 100
),

highest_index as (
    select * from ranked where preference = 1
),

guidelines as ({{ who_guidelines() }}
),

verdicts as (
    select
        date,
        location_id,
        pollutant,
        guidelines.billionths / 1e9 as who_guideline,
        case when averages.billionths > guidelines.billionths then true when is_known then false end as is_over
    from averages
    inner join guidelines using (pollutant, averaging_hours)
)

select
    date,
    location_id,
    pollutant,
    days.unit,
    round(days.sum_billionths / days.hours_observed) / 1e9 as mean_value,
    days.sum_billionths / 1e9 as value_sum,
    days.max_billionths / 1e9 as max_value,
    cast(days.hours_observed as integer) as hours_observed,
    days.hours_in_day,
    days.is_complete,
    highest_index.concentration as aqi_concentration,
    highest_index.averaging_hours as aqi_averaging_hours,
    cast(highest_index.aqi as integer) as aqi,
    {{ aqi_category('highest_index.aqi') }} as aqi_category,
    verdicts.who_guideline,
    verdicts.is_over as exceeds_who_guideline
from days
left join highest_index using (date, location_id, pollutant)
left join verdicts using (date, location_id, pollutant)
