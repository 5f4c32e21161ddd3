models:
  - name: audit_air_quality_monthly
    description: >-
      What each sensor delivered in each month, whether or not its station is known. dim_station is made from
      it, so that a new month never needs the older readings.
    config:
      materialized: by_month
      meta:
        date_column: month_start

    columns:
      - name: month_start
        data_type: date
        description: '{{ doc("month_start") }}'
      - name: series
        data_type: varchar
        description: The sensor; for exports that name none, the station and pollutant.
      - name: location_id
        data_type: bigint
        description: OpenAQ's id of the station. NULL if neither the readings nor the station list give it.
      - name: pollutant
        data_type: varchar
        description: '{{ doc("pollutant") }}'
      - name: sensor_id
        data_type: bigint
        description: OpenAQ's id of the sensor, where the readings give it.
      - name: station_name
        data_type: varchar
        description: The station's name, where the readings give it.
      - name: latitude
        data_type: double
        description: The latitude in the month's last reading that has a position.
      - name: longitude
        data_type: double
        description: The longitude in that reading.
      - name: reading_count
        data_type: bigint
        description: The month's readings.
      - name: first_date
        data_type: date
        description: The day of the first of them.
      - name: last_date
        data_type: date
        description: The day of the last of them.

    data_tests:
      - valid_rows:
          name: air_audit_valid
          description: The key is unique, required values are there, and dates are in order.
          arguments:
            key: [month_start, series, location_id, pollutant]
            optional: [location_id]
            required: [reading_count, first_date, last_date]
            rules:
              the dates are out of order: first_date between month_start and last_date
      - no_rows:
          name: readings_have_a_station
          description: >-
            Every reading has a station. Those without stay out of the facts until the station's list of
            sensors is loaded.
          config:
            severity: warn
          arguments:
            condition: location_id is null
            show: [month_start, sensor_id, pollutant, reading_count]
