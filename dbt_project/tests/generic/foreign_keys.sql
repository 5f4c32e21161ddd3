{# Values of the model's `columns` that are not in the dimension. #}
{% test refers_to(model, columns, dimension, key) %}
with used as (
    {%- for column in columns %}
    select distinct '{{ column }}' as column_name, {{ column }} as unknown_key from {{ model }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select used.*
from used
left join {{ dimension }} as known on used.unknown_key = known.{{ key }}
where used.unknown_key is not null and known.{{ key }} is null
{% endtest %}


{#
  The same from the other end, for a dimension that is made from its facts and so is built after them:
  keys that the facts use and the dimension lacks.
#}
{% test covers(model, key, facts) %}
with used as (
    {%- for fact in facts %}
    select distinct '{{ fact.identifier }}' as fact, {{ key }} from {{ fact }}
    {{ 'union all' if not loop.last }}
    {%- endfor %}
)

select used.*
from used
left join (select {{ key }} from {{ model }}) as known on used.{{ key }} = known.{{ key }}
where known.{{ key }} is null
{% endtest %}
