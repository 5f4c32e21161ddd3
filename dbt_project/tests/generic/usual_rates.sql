{# The rates of audit_taxi_monthly that are further than `tolerance` from their neighbours' median. #}
{% test usual_rates(model, rates, tolerance) %}
{%- for rate in rates %}
select month_start, service, '{{ rate }}' as rate, round({{ rate }}, 3) as found, round(usual_{{ rate }}, 3) as usual
from {{ model }}
where neighbour_months >= 2 and abs({{ rate }} - usual_{{ rate }}) > {{ tolerance }}
{{ 'union all' if not loop.last }}
{%- endfor %}
order by 1, 2, 3
{% endtest %}
