{#
  Replaces the planned months of a table, and keeps the others. The model returns those months alone
  (see in_planned_months) and names its date in `meta.date_column`.

  Months are deleted by range, not by the new rows' keys: a month that silver has emptied has no new
  rows, and must leave gold all the same.
#}
{% materialization by_month, default %}
    {% set target_relation = this.incorporate(type='table') %}
    {% set date_column = config.meta_require('date_column') %}
    {# In date order, a later reader of one month skips the rest. #}
    {% set rows = 'select * from (\n' ~ sql ~ '\n) as built order by ' ~ date_column %}

    {{ run_hooks(pre_hooks) }}

    {% if planned_ranges() is none or load_cached_relation(this) is none %}
        {% call statement('main') %}
            create or replace table {{ target_relation }} as {{ rows }}
        {% endcall %}
    {% else %}
        {% call statement('delete_months') %}
            delete from {{ target_relation }} where {{ in_planned_months(date_column) }}
        {% endcall %}
        {% call statement('main') %}
            insert into {{ target_relation }} {{ rows }}
        {% endcall %}
    {% endif %}

    {{ run_hooks(post_hooks) }}
    {{ adapter.commit() }}
    {{ return({'relations': [target_relation]}) }}
{% endmaterialization %}
