{# Months in which silver's readings are not those in the model plus those that have no station. #}
{% test readings_balance(model) %}
with counts as (
    select date, reading_count as in_gold, 0 as in_silver, 0 as without_station
    from {{ model }}
    union all
    select date, 0, 1, case when location_id is null and sensors.sensor_id is null then 1 else 0 end
    from {{ source('silver', 'openaq') }} as readings
    left join (select distinct sensor_id from {{ source('silver', 'openaq_stations') }}) as sensors
        on readings.sensor_id = sensors.sensor_id
    where {{ in_planned_months('date') }}
)

select
    {{ month_of('date') }} as month_start,
    sum(in_silver) as readings_in_silver,
    sum(in_gold) as readings_in_gold,
    sum(without_station) as readings_without_station
from counts
group by 1
having sum(in_silver) <> sum(in_gold) + sum(without_station)
{% endtest %}
