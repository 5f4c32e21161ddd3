{#
  Totals that differ between the model and what it was made from, by month and by the keys in `by`.
  `by` and `totals` map a name to two expressions, the model's and the other's, or to one that serves both.
  `dates` is such a pair too; without it the tables are compared whole.
#}
{% test balances(model, against, totals, dates=none, by={}, against_where='true') %}
{%- set keys = (['month_start'] if dates else []) + by | list %}
with
{%- for side, relation in [('found', model), ('expected', against)] %}
{%- set index = loop.index0 %}
{{ side }} as (
    select
        {%- if dates %}
        {{ month_of(either(dates, index)) }} as month_start,
        {%- endif %}
        {%- for name, expressions in by.items() | list + totals.items() | list %}
        {{ either(expressions, index) }} as {{ name }}{{ ',' if not loop.last }}
        {%- endfor %}
    from {{ relation }}
    {%- if side == 'expected' %}
    where ({{ against_where }}) and {{ in_planned_months(either(dates, index)) if dates else 'true' }}
    {%- endif %}
    group by {{ range(1, keys | length + 1) | join(', ') }}
){{ ',' if not loop.last }}
{%- endfor %}

select
    {{ keys | join(', ') }}
    {%- for name in totals %},
    found.{{ name }},
    expected.{{ name }} as expected_{{ name }}
    {%- endfor %}
from found
full join expected using ({{ keys | join(', ') }})
where
    {%- for name in totals %}
    {{ 'or' if not loop.first }} found.{{ name }} is distinct from expected.{{ name }}
    {%- endfor %}
{% endtest %}
