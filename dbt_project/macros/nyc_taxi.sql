{#
  Each measure of a trip: the column of its sum, the column of its own count of trips, its value, and
  when that value can be used. `places` is none for a whole number. A reversal is netted in money, adds
  to no other measure, and is never counted.
#}
{% macro taxi_measures(only=none) %}
    {% set measures = [
        {'sum': 'revenue_usd', 'count': 'revenue_trip_count', 'places': 2,
         'value': 'total_usd', 'usable': 'is_total_plausible'},
        {'sum': 'fares_usd', 'count': 'fare_trip_count', 'places': 2,
         'value': 'fare_usd', 'usable': 'is_fare_plausible'},
        {'sum': 'tips_usd', 'count': 'tip_trip_count', 'places': 2,
         'value': 'tip_usd', 'usable': 'is_tip_plausible'},
        {'sum': 'farebox_usd', 'count': 'farebox_trip_count', 'places': 2,
         'value': 'total_usd - tip_usd', 'usable': 'is_total_plausible and is_tip_plausible'},
        {'sum': 'cbd_fees_usd', 'count': 'cbd_fee_trip_count', 'places': 2,
         'value': 'cbd_fee_usd', 'usable': 'is_total_plausible and cbd_fee_usd is not null'},
        {'sum': 'distance_miles', 'count': 'distance_trip_count', 'places': 3,
         'value': as_decimal('distance_miles', 3), 'usable': 'is_distance_plausible and not is_reversal'},
        {'sum': 'duration_seconds', 'count': 'duration_trip_count', 'places': none,
         'value': 'duration_seconds', 'usable': 'is_duration_plausible and not is_reversal'},
        {'sum': 'passengers', 'count': 'passenger_trip_count', 'places': none,
         'value': 'passenger_count', 'usable': 'passenger_count between 1 and 9 and not is_reversal'},
    ] %}
    {{ return(measures | selectattr('sum', 'in', only) | list if only else measures) }}
{% endmacro %}


{% macro as_measure(measure, value) -%}
    {{ 'cast(' ~ value ~ ' as bigint)' if measure.places is none else as_decimal(value, measure.places) }}
{%- endmacro %}


{# The counts and sums of a group of silver rows. #}
{% macro sum_trips(only=none) -%}
    {{ count_where('not is_reversal') }} as trip_count,
    {{ count_where('is_reversal') }} as reversal_count
    {%- for measure in taxi_measures(only) %},
    {{ as_measure(measure, 'sum(case when ' ~ measure.usable ~ ' then ' ~ measure.value ~ ' end)') }} as {{ measure.sum }},
    {{ count_where(measure.usable ~ ' and not is_reversal') }} as {{ measure['count'] }}
    {%- endfor %}
{%- endmacro %}


{# The same columns, from a group of rows that already has them. #}
{% macro roll_up_trips() -%}
    cast(sum(trip_count) as bigint) as trip_count,
    cast(sum(reversal_count) as bigint) as reversal_count
    {%- for measure in taxi_measures() %},
    {{ as_measure(measure, 'sum(' ~ measure.sum ~ ')') }} as {{ measure.sum }},
    cast(sum({{ measure['count'] }}) as bigint) as {{ measure['count'] }}
    {%- endfor %}
{%- endmacro %}


{# Each configured service, and the month (YYYY-MM) from which it is expected. #}
{% macro configured_services() %}
    {{ return(setting('nyc_taxi.first_months', {'yellow': '2009-01', 'green': '2014-01'})) }}
{% endmacro %}
