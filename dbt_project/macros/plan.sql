{#
  What a build is asked to do, as JSON in WAREHOUSE_GOLD_PLAN:

    {"months": {"fact_taxi_hourly": [["2024-01-01", "2024-04-01"]]},
     "settings": {"nyc_taxi.first_months": {"green": "2014-01"}}}

  Ranges are [start, end). A model that is not named gets all months. The variable is never read
  while parsing, or each new plan would make dbt parse again.
#}
{% macro gold_plan() %}
    {% if execute %}
        {{ return(fromjson(env_var('WAREHOUSE_GOLD_PLAN', '') or '{}')) }}
    {% endif %}
    {{ return({}) }}
{% endmacro %}


{# A model that calls this names the setting in `meta.settings`, so that a change makes it stale. #}
{% macro setting(name, default) %}
    {{ return(gold_plan().get('settings', {}).get(name, default)) }}
{% endmacro %}


{# The model being built, or the one that the running test is attached to. None in a unit test. #}
{% macro current_model() %}
    {{ return(graph.get('nodes', {}).get(model.get('attached_node') or model.unique_id) if execute else none) }}
{% endmacro %}


{# The current model's ranges, or none for all months. #}
{% macro planned_ranges() %}
    {% set node = current_model() %}
    {% if node and node.config.materialized == 'by_month' %}
        {{ return(gold_plan().get('months', {}).get(node.name)) }}
    {% endif %}
    {{ return(none) }}
{% endmacro %}


{# True for the planned months. The dates are literals, so that the engine can skip whole files. #}
{% macro in_planned_months(column, margin_days=0) %}
    {% set ranges = planned_ranges() %}
    {% if ranges is none %}
        {{ return('true') }}
    {% endif %}
    {% set margin = modules.datetime.timedelta(days=margin_days) %}
    {% set to_date = modules.datetime.date.fromisoformat %}
    {% set conditions = [] %}
    {% for start, end in ranges %}
        {% do conditions.append(
            "({0} >= date '{1}' and {0} < date '{2}')".format(column, to_date(start) - margin, to_date(end) + margin)
        ) %}
    {% endfor %}
    {{ return('(' ~ (conditions | join(' or ') or 'false') ~ ')') }}
{% endmacro %}


{# Overrides dbt's own, so that every generic test of a by_month model reads the planned months alone. #}
{% macro get_where_subquery(relation) %}
    {% set conditions = ['(' ~ config.get('where') ~ ')'] if config.get('where') else [] %}
    {% if planned_ranges() is not none %}
        {% do conditions.append(in_planned_months(current_model().config.meta.date_column)) %}
    {% endif %}
    {% if conditions %}
        {{ return('(select * from ' ~ relation ~ ' where ' ~ conditions | join(' and ') ~ ') as tested') }}
    {% endif %}
    {{ return(relation) }}
{% endmacro %}
