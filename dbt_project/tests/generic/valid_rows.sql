{#
  Rows whose key repeats, that lack a required value, or that break a rule. The key is required too, but
  for the columns in `optional`. `rules` maps what would be wrong to what must hold; NULL passes.
#}
{% test valid_rows(model, key, required=[], optional=[], rules={}) %}
with checked as (
    select
        {{ key | join(', ') }},
        case
            {%- for column in key + required if column not in optional %}
            when {{ column }} is null then '{{ column }} is missing'
            {%- endfor %}
            {%- for problem, rule in rules.items() %}
            when not ({{ rule }}) then '{{ dbt.escape_single_quotes(problem) }}'
            {%- endfor %}
        end as problem
    from {{ model }}
)

select * from checked where problem is not null
union all
select {{ key | join(', ') }}, 'the key repeats'
from {{ model }}
group by {{ key | join(', ') }}
having count(*) > 1
{% endtest %}
