{# The planned months' readings, each with its station: its own, else its sensor's, else NULL. #}
{% macro located_readings() -%}
    select
        readings.series,
        readings.sensor_id,
        coalesce(readings.location_id, sensors.location_id) as location_id,
        readings.station_name,
        readings.latitude,
        readings.longitude,
        readings.pollutant,
        readings.unit,
        readings.hour_start,
        readings.date,
        readings.hour,
        readings.value
    from {{ source('silver', 'openaq') }} as readings
    left join {{ source('silver', 'openaq_stations') }} as sensors on readings.sensor_id = sensors.sensor_id
    where {{ in_planned_months('readings.date') }}
{%- endmacro %}


{#
  Each day's highest 8-hour mean of ozone and CO, from a relation of hours.

  An ozone day has the 17 windows that start from 07:00 to 23:00, and needs 13; a CO day has those that
  end in it. A window needs 6 hours. In a thinner one the gaps count as zero, so it gives a lower bound.
#}
{% macro eight_hour_peaks(hours) -%}
    with offsets as ({{ numbers(0, 7) }}),

    windows as (
        select
            location_id,
            pollutant,
            {{ dbt.dateadd('hour', '(-offsets.number)', 'hour_start_utc') }} as start_utc,
            count(*) >= 6 as is_valid,
            sum(billionths) / case when count(*) >= 6 then count(*) else 8 end as billionths
        from {{ hours }}
        cross join offsets
        where pollutant in ('o3', 'co')
        group by 1, 2, 3
    ),

    placed as (
        select
            *,
            {{ new_york_clock(dbt.dateadd('hour', "(case pollutant when 'co' then 7 else 0 end)", 'start_utc')) }} as clock
        from windows
    )

    select
        cast(clock as date) as date,
        location_id,
        pollutant,
        max(billionths) as billionths,
        {{ count_where('is_valid') }} >= case pollutant when 'o3' then 13 else 1 end as has_enough_windows
    from placed
    where pollutant = 'co' or extract(hour from clock) >= 7
    group by 1, 2, 3
{%- endmacro %}
