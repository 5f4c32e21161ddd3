models:
  - name: fact_weather_hourly
    description: The weather by hour, at one point that stands for the city.
    config:
      materialized: by_month
      meta:
        date_column: date

    columns:
      - name: hour_start_utc
        data_type: timestamp
        description: '{{ doc("hour_start_utc") }}'
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: hour
        data_type: smallint
        description: '{{ doc("hour") }}'
      - name: temperature_c
        data_type: double
        description: The temperature at the start of the hour, 2 m above the ground.
      - name: humidity_pct
        data_type: double
        description: The relative humidity at the start of the hour.
      - name: precipitation_mm
        data_type: double
        description: The rain and melted snow that fell during the hour.
      - name: wind_kmh
        data_type: double
        description: The wind speed at the start of the hour, 10 m above the ground.
      - name: is_forecast
        data_type: boolean
        description: At least one of the hour's values is a forecast.
      - name: value_count
        data_type: integer
        description: How many of the four measures have a value.

    data_tests:
      - valid_rows:
          name: weather_hourly_valid
          description: The key is unique, required values are there, and values are in range.
          arguments:
            key: [date, hour_start_utc]
            required: [hour, is_forecast, value_count]
            rules:
              the hour is out of range: hour between 0 and 23
              the temperature is out of range: temperature_c between -90 and 60
              the humidity is out of range: humidity_pct between 0 and 100
              precipitation or wind is negative: precipitation_mm >= 0 and wind_kmh >= 0
      - balances:
          name: weather_hourly_matches_silver
          description: Every value in silver is in an hour, by month.
          arguments:
            against: source('silver', 'weather')
            dates: date
            totals:
              value_count:
                - count(temperature_c) + count(humidity_pct) + count(precipitation_mm) + count(wind_kmh)
                - count(*)
