{% set fewest_days = 30 %}
{% set boroughs = "('Bronx', 'Brooklyn', 'Manhattan', 'Queens', 'Staten Island')" %}
{% set day_number = dbt.datediff("date '2000-01-01'", 'date', 'day') %}

with days as (select * from {{ ref('stat_daily_trips') }}),

zones as (select zone_id, borough, latitude, longitude from {{ ref('dim_zone') }} where zone_id < 264),

pollutants as (
    {%- for pollutant in studied_pollutants() %}
    select '{{ pollutant }}' as pollutant{{ ' union all' if not loop.last }}
    {%- endfor %}
),

pickups as (
    select date, service, zones.zone_id, zones.borough, days.is_in_total, taxi.trip_count
    from {{ ref('fact_taxi_daily') }} as taxi
    inner join days using (date, service)
    inner join zones on taxi.pickup_zone_id = zones.zone_id
),

in_boroughs as (
    select date, service, borough, is_in_total, sum(trip_count) as trip_count
    from pickups
    where borough in {{ boroughs }}
    group by date, service, borough, is_in_total
),

-- `place` is a borough, a zone's id or an hour, as text, so that one join serves every scope.
trips as (
    select 'city' as scope, service, '' as place, date, trip_count from days
    union all
    select 'borough', service, borough, date, trip_count from in_boroughs
    union all
    select 'borough', 'all', borough, date, sum(trip_count) from in_boroughs where is_in_total group by borough, date
    union all
    select 'zone', 'all', cast(zone_id as {{ dbt.type_string() }}), date, sum(trip_count)
    from pickups
    where is_in_total
    group by zone_id, date
    union all
    select 'hour', service, cast(hour as {{ dbt.type_string() }}), date, trip_count
    from ({{ hourly_trips() }}) as by_hour
    where service = 'all'
),

readings as (
    select date, location_id, pollutant, mean_value
    from {{ ref('fact_air_quality_daily') }}
    where is_complete and pollutant in (select pollutant from pollutants)
),

monitors as (
    select pollutant, location_id, count(*) * 2 >= max(count(*)) over (partition by pollutant) as is_steady
    from readings
    where date in (select date from days)
    group by pollutant, location_id
),

distances as (
    select zones.zone_id, monitors.*, {{ distance_km('zones', 'stations') }} as distance_km
    from monitors
    inner join {{ ref('dim_station') }} as stations on monitors.location_id = stations.location_id
    cross join zones
    where zones.latitude is not null and stations.latitude is not null
),

nearest as (
    select
        *,
        row_number() over (partition by zone_id, pollutant order by is_steady desc, distance_km, location_id) as choice
    from distances
),

-- A city-wide mean is only as near as its farthest monitor.
farthest as (
    select pollutant, max(distance_km) as distance_km
    from (select pollutant, min(distance_km) as distance_km from distances group by pollutant, location_id) as gaps
    group by pollutant
),

places as (
    select
        scope,
        service,
        place,
        case when scope = 'zone' then cast(place as smallint) end as zone_id,
        case when scope = 'hour' then cast(place as smallint) end as hour,
        {{ ratio('sum(trip_count)', 'max(spans.day_count)') }} as trips_per_day,
        max(spans.services) as services
    from trips
    inner join (
        select service, max(services) as services, count(*) as day_count from days group by service
    ) as spans using (service)
    group by scope, service, place
),

series as (
    select
        row_number() over (order by scope, service, place, pollutants.pollutant) as series_id,
        places.*,
        pollutants.pollutant,
        nearest.location_id,
        coalesce(nearest.distance_km, farthest.distance_km) as distance_km
    from places
    cross join pollutants
    left join nearest
        on places.zone_id = nearest.zone_id and pollutants.pollutant = nearest.pollutant and nearest.choice = 1
    left join farthest on pollutants.pollutant = farthest.pollutant
),

-- -1 stands for the whole day, and for the mean of all monitors.
levels as (
    select date, -1 as hour, location_id, pollutant, mean_value as level from readings
    {%- for pollutant, column in studied_pollutants().items() %}
    union all
    select date, -1, -1, '{{ pollutant }}', {{ column }} from {{ ref('fact_daily') }}
    union all
    select date, hour, -1, '{{ pollutant }}', {{ column }} from {{ ref('fact_hourly') }} where hours_elapsed = 1
    {%- endfor %}
),

weather as (
    select date, -1 as hour, temp_mean_c as temperature, wind_mean_kmh as wind, ln(1 + precipitation_mm) as rain
    from {{ ref('fact_weather_daily') }}
    union all
    select date, hour, temperature_c, wind_kmh, ln(1 + precipitation_mm) from {{ ref('fact_hourly') }}
),

conditions as (
    select
        date, hour, {{ day_number }} as day_number, service, stratum,
        location_id, pollutant, level, temperature, wind, rain
    from levels
    inner join days using (date)
    left join weather using (date, hour)
    where level is not null and (service = 'all' or (hour = -1 and location_id = -1))
),

pairs as (
    select
        series.series_id,
        conditions.day_number,
        conditions.stratum,
        {{ as_double('coalesce(trips.trip_count, 0)') }} as x,
        conditions.level as y,
        conditions.temperature,
        conditions.wind,
        conditions.rain
    from series
    inner join conditions
        on series.service = conditions.service
        and series.pollutant = conditions.pollutant
        and coalesce(series.hour, -1) = conditions.hour
        and coalesce(series.location_id, -1) = conditions.location_id
    left join trips
        on series.scope = trips.scope
        and series.service = trips.service
        and series.place = trips.place
        and conditions.date = trips.date
    where series.trips_per_day >= 1
),

estimates as (
    {{ correlations('pairs', ['temperature', 'wind', 'rain']) }}
),

judged as (
    select *, coalesce(controlled_r is not null and controlled_days >= {{ fewest_days }}, false) as is_enough
    from series
    left join estimates using (series_id)
),

families as (
    select *, {{ count_where('is_enough') }} over (partition by scope, service) as comparison_count from judged
),

-- Bonferroni: the chance that any interval of a family misses is 5%.
widths as (
    select *, {{ normal_quantile('0.025 / greatest(comparison_count, 1)') }} as z from families
),

intervals as (
    select
        *
        {%- for kind in ['raw', 'controlled'] %}{% for end, sign in [('low', '-'), ('high', '')] %},
        case when is_enough and {{ kind }}_days > 4
            then {{ shifted_correlation(kind ~ '_r', '(' ~ sign ~ 'z / sqrt(' ~ kind ~ '_days - 3))') }}
        end as {{ kind }}_{{ end }}
        {%- endfor %}{% endfor %}
    from widths
)

select
    scope,
    service,
    case when scope = 'borough' then place end as borough,
    zone_id,
    hour,
    pollutant,
    services,
    location_id,
    round(distance_km, 1) as monitor_distance_km,
    round(trips_per_day, 2) as trips_per_day,
    cast(coalesce(day_count, 0) as integer) as day_count,
    cast(coalesce(covariate_day_count, 0) as integer) as weather_day_count,
    cast(floor(coalesce(controlled_days, 0) + 1e-6) as integer) as effective_day_count,
    cast(comparison_count as integer) as comparison_count,
    'month, weekday, holidays'
        {%- for name in ['temperature', 'wind', 'rain'] %}
        || case when has_{{ name }} then ', {{ name }}' else '' end
        {%- endfor %} as controls,
    {%- for kind in ['raw', 'controlled'] %}
    case when is_enough then round({{ kind }}_r, 4) end as {{ kind }}_r,
    round({{ kind }}_low, 4) as {{ kind }}_low,
    round({{ kind }}_high, 4) as {{ kind }}_high,
    {%- endfor %}
    case
        when not is_enough then 'too little data'
        when controlled_low > 0 then 'positive'
        when controlled_high < 0 then 'negative'
        else 'no clear link'
    end as verdict
from intervals
order by scope, service, borough, zone_id, hour, pollutant
