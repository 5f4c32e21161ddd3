with rates as (
    select date, usd_per_eur from {{ source('silver', 'ecb_fx') }}
),

spans as (
    select min(date) as first_date, cast({{ dbt.dateadd('day', 7, 'max(date)') }} as date) as last_date from rates
    union all
    select min(date), max(date) from {{ ref('fact_taxi_hourly') }}
),

span as (
    select min(first_date) as first_date, max(last_date) as last_date from spans
),

days as ({{ days_of('span') }}),

-- There is a row for every day, so seven rows back is seven days back.
carried as (
    select
        days.date,
        max(rates.date) over (order by days.date rows between 7 preceding and current row) as rate_date
    from days
    left join rates on days.date = rates.date
)

select carried.date, rates.usd_per_eur, carried.rate_date
from carried
left join rates on carried.rate_date = rates.date
order by carried.date
