{#
  Each month and source, or configured service, that fact_daily has nothing of while another has data.
  Files in another time zone spill a few hours into the next month, so a month takes half a day to count.
  A month that the source cannot have published yet is not missing.
#}
{% test sources_are_loaded(model) %}
with months as (
    select
        {{ month_of('date') }} as month_start,
        {%- for service in configured_services() %}
        count({{ service }}_trip_count) > 0 as has_{{ service }},
        {%- endfor %}
        count(coalesce(yellow_trip_count, green_trip_count, fhv_trip_count, fhvhv_trip_count)) > 0 as has_taxi,
        {{ count_where('air_hours_observed >= 12') }} > 0 as has_air_quality,
        {{ count_where('weather_hours_observed >= 12') }} > 0 as has_weather,
        count(usd_per_eur) > 0 as has_rates
    from {{ model }}
    group by 1
),

in_use as (
    select * from months
    where (has_taxi or has_air_quality or has_weather) and month_start < {{ dbt.dateadd('day', -7, 'current_date') }}
)

{% for service, first_month in configured_services().items() -%}
select month_start, 'nyc_taxi' as source, '{{ service }} trips are not loaded, so they and the totals are NULL' as problem
from in_use
where not has_{{ service }} and month_start >= date '{{ first_month }}-01'
    and (has_taxi or month_start < {{ dbt.dateadd('month', -4, 'current_date') }})
union all
{% endfor -%}
select month_start, 'air_quality', 'air quality is not loaded' from in_use where not has_air_quality
union all
select month_start, 'weather', 'weather is not loaded' from in_use where not has_weather
union all
select month_start, 'economy', 'exchange rates are not loaded' from in_use where not has_rates
order by 1, 2, 3
{% endtest %}
