{# Name, month, day, first year. #}
{% set holidays_by_date = [
    ("New Year's Day", 1, 1, 1871),
    ('Juneteenth', 6, 19, 2021),
    ('Independence Day', 7, 4, 1870),
    ('Veterans Day', 11, 11, 1938),
    ('Christmas Day', 12, 25, 1870),
] %}
{# Name, month, ISO weekday, the earliest day that it can fall on, first year. #}
{% set holidays_by_weekday = [
    ('Martin Luther King Jr. Day', 1, 1, 15, 1986),
    ("Washington's Birthday", 2, 1, 15, 1971),
    ('Memorial Day', 5, 1, 25, 1971),
    ('Labor Day', 9, 1, 1, 1894),
    ('Columbus Day', 10, 1, 8, 1971),
    ('Thanksgiving Day', 11, 4, 22, 1942),
] %}

with spans as (
    {%- for name in ['dim_fx', 'fact_air_quality_hourly', 'fact_weather_hourly'] %}
    select min(date) as first_date, max(date) as last_date from {{ ref(name) }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
),

span as (
    select {{ month_of('min(first_date)') }} as first_date, {{ dbt.last_day('max(last_date)', 'month') }} as last_date
    from spans
),

days as ({{ days_of('span') }}),

parts as (
    select
        date,
        cast(extract(year from date) as smallint) as year,
        cast(extract(quarter from date) as smallint) as quarter,
        cast(extract(month from date) as smallint) as month,
        cast(extract(day from date) as smallint) as day,
        cast({{ iso_weekday('date') }} as smallint) as day_of_week,
        -- A Saturday's holiday is observed on the Friday before, and a Sunday's on the Monday after.
        case {{ iso_weekday('date') }}
            when 5 then {{ dbt.dateadd('day', 1, 'date') }}
            when 1 then {{ dbt.dateadd('day', -1, 'date') }}
        end as stands_in_for
    from days
),

named as (
    select
        *,
        case
            {%- for name, month, day, since in holidays_by_date %}
            when year >= {{ since }} and month = {{ month }} and day = {{ day }}
                then '{{ dbt.escape_single_quotes(name) }}'
            when year >= {{ since }}
                and extract(month from stands_in_for) = {{ month }} and extract(day from stands_in_for) = {{ day }}
                then '{{ dbt.escape_single_quotes(name) }} (observed)'
            {%- endfor %}
            {%- for name, month, weekday, earliest, since in holidays_by_weekday %}
            when year >= {{ since }} and month = {{ month }} and day_of_week = {{ weekday }}
                and day between {{ earliest }} and {{ earliest + 6 }}
                then '{{ dbt.escape_single_quotes(name) }}'
            {%- endfor %}
        end as holiday_name
    from parts
)

select
    date,
    year,
    quarter,
    month,
    day,
    {{ month_of('date') }} as month_start,
    {{ month_name('date') }} as month_name,
    {{ day_name('date') }} as day_name,
    day_of_week,
    day_of_week >= 6 as is_weekend,
    holiday_name is not null as is_holiday,
    holiday_name,
    {{ hours_in_day('date') }} as hours_in_day
from named
order by date
