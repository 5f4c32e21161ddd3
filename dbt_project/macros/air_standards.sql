{#
  The US EPA's AQI table, in force since 2024-05-06: one row per pollutant, averaging time and category.

  Concentrations are in steps, the precision that EPA truncates to; `step` is one of them in billionths
  of the pollutant's unit. `edges` are the first step of the scale, then the last step of each category.
  Past the last edge the AQI either follows the same line (above 500), or stays, and the pollutant's other
  averaging time takes over (8-hour ozone at 300, 1-hour SO2 at 200).
#}
{% macro aqi_breakpoints() -%}
    {%- set categories = [(0, 50), (51, 100), (101, 150), (151, 200), (201, 300), (301, 500)] -%}
    {%- set scales = [
        {'pollutant': 'pm25', 'hours': 24, 'step': 10 ** 8, 'from': 0, 'edges': [0, 90, 354, 554, 1254, 2254, 3254]},
        {'pollutant': 'pm10', 'hours': 24, 'step': 10 ** 9, 'from': 0, 'edges': [0, 54, 154, 254, 354, 424, 604]},
        {'pollutant': 'o3', 'hours': 8, 'step': 10 ** 6, 'from': 0, 'edges': [0, 54, 70, 85, 105, 200]},
        {'pollutant': 'o3', 'hours': 1, 'step': 10 ** 6, 'from': 2, 'edges': [125, 164, 204, 404, 604]},
        {'pollutant': 'no2', 'hours': 1, 'step': 10 ** 6, 'from': 0, 'edges': [0, 53, 100, 360, 649, 1249, 2049]},
        {'pollutant': 'so2', 'hours': 1, 'step': 10 ** 6, 'from': 0, 'edges': [0, 35, 75, 185, 304]},
        {'pollutant': 'so2', 'hours': 24, 'step': 10 ** 6, 'from': 4, 'edges': [305, 604, 1004]},
        {'pollutant': 'co', 'hours': 8, 'step': 10 ** 8, 'from': 0, 'edges': [0, 44, 94, 124, 154, 304, 504]},
    ] -%}
    {%- for scale in scales -%}
        {%- for highest in scale.edges[1:] -%}
            {%- set lowest = scale.edges[0] if loop.first else loop.previtem + 1 -%}
            {%- set aqi = categories[scale['from'] + loop.index0] %}
    select '{{ scale.pollutant }}' as pollutant, {{ scale.hours }} as averaging_hours, {{ scale.step }} as step,
        {{ lowest }} as lowest, {{ highest }} as highest, {{ aqi[0] }} as aqi_lowest, {{ aqi[1] }} as aqi_highest,
        {{ loop.last | lower }} as is_last
            {{- ' union all' if not loop.last -}}
        {%- endfor -%}
        {{- ' union all' if not loop.last -}}
    {%- endfor %}
{%- endmacro %}


{% macro aqi_category(aqi) -%}
    case
        when {{ aqi }} <= 50 then 'Good'
        when {{ aqi }} <= 100 then 'Moderate'
        when {{ aqi }} <= 150 then 'Unhealthy for Sensitive Groups'
        when {{ aqi }} <= 200 then 'Unhealthy'
        when {{ aqi }} <= 300 then 'Very Unhealthy'
        when {{ aqi }} > 300 then 'Hazardous'
    end
{%- endmacro %}


{# The WHO's daily guidelines of 2021, in billionths of the pollutant's unit. Gases are at 25 °C and 1 atm. #}
{% macro who_guidelines() -%}
    {%- for pollutant, hours, micrograms, grams_per_mole in [
        ('pm25', 24, 15, none),
        ('pm10', 24, 45, none),
        ('no2', 24, 25, 46.01),
        ('so2', 24, 40, 64.07),
        ('co', 24, 4000, 28.01),
        ('o3', 8, 100, 48.00),
    ] -%}
        {%- set level = micrograms * 24.45 / grams_per_mole / 1000 if grams_per_mole else micrograms %}
    select '{{ pollutant }}' as pollutant, {{ hours }} as averaging_hours, {{ (level * 10 ** 9) | round | int }} as billionths
        {{- ' union all' if not loop.last -}}
    {%- endfor %}
{%- endmacro %}
