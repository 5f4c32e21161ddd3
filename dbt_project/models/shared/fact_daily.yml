models:
  - name: fact_daily
    description: >-
      One row per day across all sources, for every month in which trips, air quality or weather have data.
      What was never loaded is NULL, never 0.
    config:
      meta:
        date_column: date
        settings: [nyc_taxi.first_months]

    columns:
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: is_weekend
        data_type: boolean
        description: '{{ doc("is_weekend") }}'
      - name: is_holiday
        data_type: boolean
        description: '{{ doc("is_holiday") }}'
      - name: yellow_trip_count
        data_type: bigint
        description: Trips of yellow taxis. NULL if their month is not loaded.
      - name: green_trip_count
        data_type: bigint
        description: Trips of green taxis. NULL if their month is not loaded.
      - name: fhv_trip_count
        data_type: bigint
        description: Trips of for-hire vehicles. NULL if their month is not loaded.
      - name: fhvhv_trip_count
        data_type: bigint
        description: Trips of high-volume for-hire services. NULL if their month is not loaded.
      - name: trip_count
        data_type: bigint
        description: >-
          Trips of the configured services. NULL unless all of them that existed that month are loaded.
      - name: revenue_trip_count
        data_type: bigint
        description: '{{ doc("revenue_trip_count") }}'
      - name: revenue_usd
        data_type: decimal(18,2)
        description: >-
          Revenue of the configured services, net of reversals; NULL where trip_count is. fhv reports no money
          and adds none.
      - name: revenue_eur
        data_type: decimal(18,6)
        description: The same in euros; NULL without a rate.
      - name: usd_per_eur
        data_type: decimal(9,6)
        description: '{{ doc("usd_per_eur") }}'
      - name: pm25_mean_ugm3
        data_type: double
        description: The mean of the daily PM2.5 means of the stations whose day is complete.
      - name: pm25_station_count
        data_type: bigint
        description: The stations in pm25_mean_ugm3; NULL if there is none.
      - name: no2_mean_ppm
        data_type: double
        description: The mean of the daily NO2 means of the stations whose day is complete.
      - name: no2_station_count
        data_type: bigint
        description: The stations in no2_mean_ppm; NULL if there is none.
      - name: o3_mean_ppm
        data_type: double
        description: The mean of the daily ozone means of the stations whose day is complete.
      - name: o3_station_count
        data_type: bigint
        description: The stations in o3_mean_ppm; NULL if there is none.
      - name: aqi
        data_type: integer
        description: The highest AQI of any station and pollutant.
      - name: aqi_category
        data_type: varchar
        description: '{{ doc("aqi_category") }}'
      - name: air_hours_observed
        data_type: integer
        description: The most hours that any station has of one pollutant.
      - name: temp_min_c
        data_type: double
        description: '{{ doc("temp_min_c") }}'
      - name: temp_max_c
        data_type: double
        description: '{{ doc("temp_max_c") }}'
      - name: temp_mean_c
        data_type: double
        description: '{{ doc("temp_mean_c") }}'
      - name: precipitation_mm
        data_type: double
        description: '{{ doc("precipitation_mm") }}'
      - name: wind_max_kmh
        data_type: double
        description: '{{ doc("wind_max_kmh") }}'
      - name: humidity_mean_pct
        data_type: double
        description: '{{ doc("humidity_mean_pct") }}'
      - name: weather_hours_observed
        data_type: integer
        description: >-
          The hours behind the temperature, humidity and wind. Fewer than the day has means a partial day.
      - name: weather_hours_forecast
        data_type: integer
        description: '{{ doc("hours_forecast") }}'

    data_tests:
      - valid_rows:
          name: daily_valid
          description: The key is unique, required values are there, and no total is given without trips.
          arguments:
            key: [date]
            required: [is_weekend, is_holiday]
            rules:
              revenue is given for an incomplete total: trip_count is not null or revenue_usd is null
              euros are given without a rate: usd_per_eur is not null or revenue_eur is null
      - balances:
          name: daily_matches_taxi
          description: The services' trips add up to fact_taxi_daily, by month.
          arguments:
            against: ref('fact_taxi_daily')
            dates: date
            totals:
              yellow_trips: [sum(yellow_trip_count), sum(case when service = 'yellow' then trip_count end)]
              green_trips: [sum(green_trip_count), sum(case when service = 'green' then trip_count end)]
              fhv_trips: [sum(fhv_trip_count), sum(case when service = 'fhv' then trip_count end)]
              fhvhv_trips: [sum(fhvhv_trip_count), sum(case when service = 'fhvhv' then trip_count end)]
      - sources_are_loaded:
          name: sources_are_loaded
          description: >-
            Every source and configured taxi service is loaded for the months that the others have. Where one
            is not, its figures are NULL.
          config:
            severity: warn
