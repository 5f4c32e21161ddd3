models:
  - name: fact_hourly
    description: >-
      Every clock hour of the days on which trips, air quality or weather have data, for the whole city. It
      spares the statistics a reading of the hourly history of every zone.
    config:
      materialized: by_month
      meta:
        date_column: date

    columns:
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: hour
        data_type: smallint
        description: '{{ doc("hour") }}'
      - name: hours_elapsed
        data_type: integer
        description: >-
          How long the clocks showed this hour: 1, or 0 or 2 when they change.
      - name: yellow_trip_count
        data_type: bigint
        description: Trips of yellow taxis. NULL if they have no record that day.
      - name: green_trip_count
        data_type: bigint
        description: Trips of green taxis. NULL if they have no record that day.
      - name: fhv_trip_count
        data_type: bigint
        description: Trips of for-hire vehicles. NULL if they have no record that day.
      - name: fhvhv_trip_count
        data_type: bigint
        description: Trips of high-volume for-hire services. NULL if they have no record that day.
      - name: pm25_mean_ugm3
        data_type: double
        description: The mean PM2.5 of the stations that measured it in this hour.
      - name: no2_mean_ppm
        data_type: double
        description: The mean NO2 of the stations that measured it in this hour.
      - name: o3_mean_ppm
        data_type: double
        description: The mean ozone of the stations that measured it in this hour.
      - name: temperature_c
        data_type: double
        description: The temperature at the start of the hour.
      - name: wind_kmh
        data_type: double
        description: The wind speed at the start of the hour.
      - name: precipitation_mm
        data_type: double
        description: The rain and melted snow that fell in the hour.

    data_tests:
      - balances:
          name: hourly_matches_taxi
          description: The services' trips add up to fact_taxi_hourly, by month.
          config:
            where: coalesce(yellow_trip_count, green_trip_count, fhv_trip_count, fhvhv_trip_count) is not null
          arguments:
            against: ref('fact_taxi_hourly')
            dates: date
            totals:
              yellow_trips: [sum(yellow_trip_count), sum(case when service = 'yellow' then trip_count end)]
              green_trips: [sum(green_trip_count), sum(case when service = 'green' then trip_count end)]
              fhv_trips: [sum(fhv_trip_count), sum(case when service = 'fhv' then trip_count end)]
              fhvhv_trips: [sum(fhvhv_trip_count), sum(case when service = 'fhvhv' then trip_count end)]
