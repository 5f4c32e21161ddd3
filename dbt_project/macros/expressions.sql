{% macro month_of(date) %}cast({{ dbt.date_trunc('month', date) }} as date){% endmacro %}

{% macro count_where(condition) %}count(case when {{ condition }} then 1 end){% endmacro %}

{# A sum of doubles depends on the order in which threads add them. This one does not. #}
{% macro exact_sum(value) %}{{ as_double('sum(' ~ as_decimal(value, 9) ~ ')') }}{% endmacro %}

{% macro exact_mean(value) %}round({{ exact_sum(value) }} / nullif(count({{ value }}), 0), 9){% endmacro %}

{% macro ratio(part, whole) %}{{ as_double(part) }} / nullif({{ as_double(whole) }}, 0){% endmacro %}

{# The great-circle distance between two relations that have a latitude and a longitude. #}
{% macro distance_km(here, there) -%}
    {%- set radians = 'acos(-1) / 180' -%}
    2 * 6371.0088 * asin(least(1, sqrt(
        power(sin(({{ there }}.latitude - {{ here }}.latitude) * {{ radians }} / 2), 2)
        + cos({{ here }}.latitude * {{ radians }}) * cos({{ there }}.latitude * {{ radians }})
        * power(sin(({{ there }}.longitude - {{ here }}.longitude) * {{ radians }} / 2), 2)
    )))
{%- endmacro %}

{# One of a pair of expressions, or the one that stands for both. #}
{% macro either(expressions, index) %}
    {{ return(expressions if expressions is string else expressions[index]) }}
{% endmacro %}
