{% set fewest_days, fewest_weeks = 10, 8 %}
{% set keys = 'grain, intensity, service, is_controlled' %}

with kinds as (
    select 'day' as grain, 'any' as intensity, 1e0 as wet_from_mm, 1e0 as dry_below_mm
    union all select 'day', 'heavy', 10, 1
    union all select 'hour', 'any', 0.1, 0.1
    union all select 'hour', 'heavy', 1, 0.1
),

periods as (
    select 'day' as grain, service, date, stratum, weather.precipitation_mm, trip_count
    from {{ ref('stat_daily_trips') }}
    inner join {{ ref('fact_weather_daily') }} as weather using (date)
    union all
    select 'hour', service, date, stratum * 100 + hour, weather.precipitation_mm, trip_count
    from ({{ hourly_trips() }}) as by_hour
    inner join {{ ref('fact_hourly') }} as weather using (date, hour)
),

-- The raw figure is the same estimate with every period in one stratum.
observed as (
    select
        {{ keys }},
        date,
        case when is_controlled then stratum else 0 end as stratum,
        case when precipitation_mm >= wet_from_mm then 1 else 0 end as wet,
        {{ as_double('trip_count') }} as trips
    from periods
    inner join kinds using (grain)
    cross join (select true as is_controlled union all select false) as methods
    where precipitation_mm >= wet_from_mm or precipitation_mm < dry_below_mm
),

strata as (
    select
        {{ keys }},
        stratum,
        count(*) as size,
        sum(wet) as wet_count,
        avg(wet) as wet_share,
        sum(wet * trips) as wet_trips,
        sum((1 - wet) * trips) as dry_trips
    from observed
    group by {{ keys }}, stratum
),

-- Mantel and Haenszel's ratio of rates. A stratum that is all wet or all dry adds nothing.
ratios as (
    select
        {{ keys }},
        sum(wet_count) as wet_count,
        sum(size - wet_count) as dry_count,
        sum(wet_trips) as wet_trips,
        sum(dry_trips) as dry_trips,
        sum(dry_trips * wet_share) as weight,
        nullif(sum(wet_trips * (1 - wet_share)), 0) / nullif(sum(dry_trips * wet_share), 0) as lift
    from strata
    group by {{ keys }}
),

-- Errors are summed by week before they are squared, since neighbouring hours and days err together.
weeks as (
    select
        {{ keys }},
        count(distinct case when wet = 1 then date end) as wet_days,
        count(distinct case when wet = 0 then date end) as dry_days,
        sum(
            (wet - wet_share) * sqrt(size / (size - 1e0))
            * (trips / power(lift, wet) - (strata.wet_trips / lift + strata.dry_trips) / size)
        ) as error
    from observed
    inner join strata using ({{ keys }}, stratum)
    inner join ratios using ({{ keys }})
    where strata.wet_count between 1 and size - 1
    group by {{ keys }}, floor({{ dbt.datediff("date '2001-01-01'", 'date', 'day') }} / 7)
),

spreads as (
    select
        {{ keys }},
        count(*) as week_count,
        least(sum(wet_days), sum(dry_days)) >= {{ fewest_days }} and count(error) >= {{ fewest_weeks }} as is_enough,
        {{ t_95('nullif(count(*) - 1, 0)') }} * sqrt(sum(error * error) * count(*) / nullif(count(*) - 1, 0)) as spread
    from weeks
    group by {{ keys }}
),

effects as (
    select
        *,
        round(100 * (lift - 1), 2) as effect_pct,
        round(100 * (lift * exp(-spread / nullif(weight, 0)) - 1), 2) as low_pct,
        round(100 * (lift * exp(spread / nullif(weight, 0)) - 1), 2) as high_pct
    from ratios
    left join spreads using ({{ keys }})
),

wanted as (
    select kinds.*, series.*
    from (select distinct service, services from {{ ref('stat_daily_trips') }}) as series
    cross join kinds
)

select
    grain,
    intensity,
    service,
    wanted.services,
    wanted.wet_from_mm,
    cast(coalesce(raw.wet_count, 0) as integer) as wet_count,
    cast(coalesce(raw.dry_count, 0) as integer) as dry_count,
    cast(coalesce(controlled.week_count, 0) as integer) as week_count,
    round({{ ratio('raw.wet_trips', 'raw.wet_count') }}, 2) as wet_mean_trips,
    round({{ ratio('raw.dry_trips', 'raw.dry_count') }}, 2) as dry_mean_trips,
    {%- for kind in ['raw', 'controlled'] %}{% for figure in ['effect_pct', 'low_pct', 'high_pct'] %}
    case when controlled.is_enough then {{ kind }}.{{ figure }} end as {{ kind }}_{{ figure }},
    {%- endfor %}{% endfor %}
    case
        when not coalesce(controlled.is_enough, false) then 'too little data'
        when controlled.low_pct > 0 then 'positive'
        when controlled.high_pct < 0 then 'negative'
        else 'no clear link'
    end as verdict
from wanted
left join (select * from effects where not is_controlled) as raw using (grain, intensity, service)
left join (select * from effects where is_controlled) as controlled using (grain, intensity, service)
order by grain, intensity, service
