{% test has_rows(model, problem) %}
select '{{ dbt.escape_single_quotes(problem) }}' as problem
from {{ model }}
having count(*) = 0
{% endtest %}
