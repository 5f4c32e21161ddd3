{# The rows that meet a condition, each once, as the columns that say what is wrong. #}
{% test no_rows(model, condition, show) %}
select distinct {{ show | join(', ') }}
from {{ model }}
where {{ condition }}
order by 1
{% endtest %}
