select
    {{ utc_clock('hour_start') }} as hour_start_utc,
    date,
    hour,
    {%- for measure in ['temperature_c', 'humidity_pct', 'precipitation_mm', 'wind_kmh'] %}
    max(case when measure = '{{ measure }}' then value end) as {{ measure }},
    {%- endfor %}
    {{ count_where('not is_observation') }} > 0 as is_forecast,
    cast(count(*) as integer) as value_count
from {{ source('silver', 'weather') }}
where {{ in_planned_months('date') }}
group by hour_start, date, hour
