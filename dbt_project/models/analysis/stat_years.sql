{% set measures = ['trips', 'revenue'] + studied_pollutants() | list %}
{% set figures = ['day_count', 'month_count', 'mean_value', 'compared_month_count', 'change_pct'] %}

with daily as (
    select date, service, 'trips' as measure, {{ as_double('trip_count') }} as value from {{ ref('stat_daily_trips') }}
    union all
    select date, service, 'revenue', {{ as_double('revenue_usd') }} from {{ ref('stat_daily_trips') }}
    {%- for pollutant, column in studied_pollutants().items() %}
    union all
    select date, 'air', '{{ pollutant }}', {{ column }} from {{ ref('fact_daily') }}
    {%- endfor %}
),

months as (
    select
        service,
        measure,
        extract(year from date) as year,
        extract(month from date) as month,
        count(*) as day_count,
        avg(value) as mean_value,
        count(*) * 4 >= 3 * extract(day from {{ dbt.last_day('max(date)', 'month') }}) as is_covered
    from daily
    where value is not null
    group by 1, 2, 3, 4
),

-- A change is between the same months of two years, so that neither a part year nor a leap day shows as one.
years as (
    select
        later.service,
        later.measure,
        later.year,
        sum(later.day_count) as day_count,
        {{ count_where('later.is_covered') }} as month_count,
        sum(later.mean_value * later.day_count) / sum(later.day_count) as mean_value,
        count(earlier.month) as compared_month_count,
        {{ percent_change(
            'sum(case when earlier.month is not null then later.mean_value * later.day_count end)',
            'sum(earlier.mean_value * later.day_count)'
        ) }} as change_pct
    from months as later
    left join months as earlier
        on later.service = earlier.service and later.measure = earlier.measure
        and later.year = earlier.year + 1 and later.month = earlier.month
        and later.is_covered and earlier.is_covered
    group by later.service, later.measure, later.year
),

taxi as (
    select
        extract(year from date) as year,
        service,
        max(services) as services,
        sum(trip_count) as trip_count,
        sum(revenue_usd) as revenue_usd,
        case when count(revenue_eur) = count(revenue_usd) then sum(revenue_eur) end as revenue_eur,
        sum(revenue_trip_count) as revenue_trip_count
    from {{ ref('stat_daily_trips') }}
    group by 1, 2
),

wanted as (
    select year, service from taxi union distinct select year, 'all' from years
),

figures as (
    select
        wanted.year,
        wanted.service
        {%- for measure in measures %}{% for figure in figures %},
        max(case when measure = '{{ measure }}' then {{ figure }} end) as {{ measure }}_{{ figure }}
        {%- endfor %}{% endfor %}
    from wanted
    left join years on wanted.year = years.year and years.service in (wanted.service, 'air')
    group by wanted.year, wanted.service
),

gdp as (select year, gdp_usd from {{ ref('dim_gdp') }} where country_code = 'USA')

select
    cast(figures.year as smallint) as year,
    figures.service,
    taxi.services,
    cast(coalesce(trips_day_count, 0) as integer) as trip_day_count,
    cast(coalesce(trips_month_count, 0) as integer) as trip_month_count,
    coalesce(trips_month_count, 0) = 12 as is_whole_year,
    cast(taxi.trip_count as bigint) as trip_count,
    round(trips_mean_value, 2) as trips_per_day,
    {{ as_decimal('taxi.revenue_usd', 2) }} as revenue_usd,
    {{ as_decimal('taxi.revenue_eur', 2) }} as revenue_eur,
    round({{ ratio('taxi.revenue_usd', 'taxi.revenue_trip_count') }}, 4) as revenue_per_trip_usd,
    cast(coalesce(trips_compared_month_count, 0) as integer) as compared_month_count,
    trips_change_pct,
    revenue_change_pct,
    {%- for pollutant, column in studied_pollutants().items() %}
    round({{ pollutant }}_mean_value, 6) as {{ column }},
    cast(coalesce({{ pollutant }}_day_count, 0) as integer) as {{ pollutant }}_day_count,
    cast(coalesce({{ pollutant }}_month_count, 0) as integer) as {{ pollutant }}_month_count,
    cast(coalesce({{ pollutant }}_compared_month_count, 0) as integer) as {{ pollutant }}_compared_month_count,
    {{ pollutant }}_change_pct,
    {%- endfor %}
    gdp.gdp_usd as us_gdp_usd,
    {{ percent_change('gdp.gdp_usd', 'earlier.gdp_usd') }} as us_gdp_change_pct
from figures
left join taxi on figures.year = taxi.year and figures.service = taxi.service
left join gdp on figures.year = gdp.year
left join gdp as earlier on figures.year = earlier.year + 1
order by figures.year, figures.service
