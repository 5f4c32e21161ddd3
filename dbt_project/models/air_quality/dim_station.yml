models:
  - name: dim_station
    description: >-
      One row per monitoring station, from the station list and the readings. The list wins where both
      describe one.

    columns:
      - name: location_id
        data_type: bigint
        description: '{{ doc("location_id") }}'
      - name: station_name
        data_type: varchar
        description: The station's name.
      - name: latitude
        data_type: double
        description: The station's latitude, in degrees.
      - name: longitude
        data_type: double
        description: The station's longitude, in degrees.
      - name: provider
        data_type: varchar
        description: >-
          Who supplies the readings to OpenAQ, and is owed the credit. Only the station list gives it.
      - name: has_pm25_readings
        data_type: boolean
        description: At least one PM2.5 reading is loaded.
      - name: first_date
        data_type: date
        description: The day of the first reading loaded; NULL if there is none.
      - name: last_date
        data_type: date
        description: The day of the last reading loaded; NULL if there is none.
      - name: pollutants
        data_type: varchar
        description: What the station lists or has readings of, in alphabetical order, separated by commas.

    data_tests:
      - valid_rows:
          name: station_valid
          description: The key is unique, required values are there, and dates are in order.
          arguments:
            key: [location_id]
            required: [has_pm25_readings]
            rules:
              the dates are out of order: first_date <= last_date
              the position is half there: (latitude is null) = (longitude is null)
      - covers:
          name: stations_cover_facts
          description: Every station of the air quality facts is here.
          arguments:
            key: location_id
            facts: ["ref('fact_air_quality_daily')"]
