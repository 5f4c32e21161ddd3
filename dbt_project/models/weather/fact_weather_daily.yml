models:
  - name: fact_weather_daily
    description: >-
      The weather by day, made from its hours. Each mean has its sum and count of hours beside it, for
      roll-ups.
    config:
      materialized: by_month
      meta:
        date_column: date

    columns:
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: temp_min_c
        data_type: double
        description: '{{ doc("temp_min_c") }}'
      - name: temp_max_c
        data_type: double
        description: '{{ doc("temp_max_c") }}'
      - name: temp_mean_c
        data_type: double
        description: '{{ doc("temp_mean_c") }}'
      - name: temp_sum_c
        data_type: double
        description: The sum of the hourly temperatures.
      - name: temp_hours
        data_type: integer
        description: The hours in temp_sum_c.
      - name: precipitation_partial_mm
        data_type: double
        description: The precipitation of the hours that have a value, however few.
      - name: precipitation_hours
        data_type: integer
        description: The hours in precipitation_partial_mm.
      - name: wind_max_kmh
        data_type: double
        description: '{{ doc("wind_max_kmh") }}'
      - name: wind_mean_kmh
        data_type: double
        description: The mean of the hourly wind speeds.
      - name: wind_sum_kmh
        data_type: double
        description: The sum of the hourly wind speeds.
      - name: wind_hours
        data_type: integer
        description: The hours in wind_sum_kmh.
      - name: humidity_mean_pct
        data_type: double
        description: '{{ doc("humidity_mean_pct") }}'
      - name: humidity_sum_pct
        data_type: double
        description: The sum of the hourly relative humidities.
      - name: humidity_hours
        data_type: integer
        description: The hours in humidity_sum_pct.
      - name: hours_observed
        data_type: integer
        description: The hours that have a temperature, a humidity or a wind speed, forecasts included.
      - name: hours_forecast
        data_type: integer
        description: '{{ doc("hours_forecast") }}'
      - name: hours_in_day
        data_type: integer
        description: '{{ doc("hours_in_day") }}'
      - name: is_complete
        data_type: boolean
        description: hours_observed is the whole day.
      - name: precipitation_mm
        data_type: double
        description: '{{ doc("precipitation_mm") }}'

    data_tests:
      - valid_rows:
          name: weather_daily_valid
          description: The key is unique, required values are there, and hours and temperatures are in order.
          arguments:
            key: [date]
            required: [hours_observed, hours_forecast, hours_in_day, is_complete, precipitation_hours]
            rules:
              the hours do not fit the day: hours_observed between hours_forecast and hours_in_day
              the temperatures are out of order: temp_mean_c between temp_min_c - 1e-6 and temp_max_c + 1e-6
              precipitation is given for part of a day: precipitation_mm is null or precipitation_hours = hours_in_day
      - balances:
          name: weather_daily_matches_hourly
          description: Every hourly value is in a day, by month.
          arguments:
            against: ref('fact_weather_hourly')
            dates: date
            totals:
              value_count:
                - sum(temp_hours + humidity_hours + precipitation_hours + wind_hours)
                - sum(value_count)
