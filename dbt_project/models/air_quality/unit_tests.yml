# The hours of the AQI cases are written as runs of one value, counted from midnight on 1 July 2024.
unit_tests:
  - name: an_hour_is_the_mean_of_the_readings_that_have_a_station
    model: fact_air_quality_hourly
    given:
      - input: source('silver', 'openaq')
        format: csv
        rows: |
          sensor_id,location_id,hour_start,value
          1,384,2024-01-15 00:00:00-05,0.1
          2,,2024-01-15 00:00:00-05,0.2
          3,,2024-01-15 00:00:00-05,99
          2,625,2024-01-15 00:00:00-05,7
      - input: source('silver', 'openaq_stations')
        rows:
          - {sensor_id: 2, location_id: 384}
    expect:
      format: csv
      rows: |
        hour_start_utc,location_id,value,reading_count
        2024-01-15 05:00:00,384,0.15,2
        2024-01-15 05:00:00,625,7,1

  - name: particles_are_averaged_then_truncated
    model: fact_air_quality_daily
    given:
      - input: ref('fact_air_quality_hourly')
        format: sql
        rows: |
          select
              timestamp '2024-07-01 04:00' + to_hours(n) as hour_start_utc,
              date '2024-07-01' + cast(n // 24 as integer) as date,
              location_id, pollutant, '' as unit, cast(value as double) as value
          from (values
              (1, 'pm25', 0, 11, 9.0), (1, 'pm25', 12, 23, 9.1),
              (2, 'pm25', 0, 23, 9.1),
              (3, 'pm25', 0, 23, 12.0),
              (4, 'pm25', 0, 23, 35.9),
              (5, 'pm25', 0, 23, -0.4),
              (6, 'pm25', 0, 23, 425.3),
              (7, 'pm10', 0, 23, 54.9),
              (8, 'pm1', 0, 23, 80)
          ) as runs (location_id, pollutant, first_hour, last_hour, value)
          inner join range(48) as hours (n) on n between first_hour and last_hour
    expect:
      format: csv
      rows: |
        location_id,mean_value,aqi_concentration,aqi,aqi_category,exceeds_who_guideline
        1,9.05,9.0,50,Good,false
        2,9.1,9.1,51,Moderate,false
        3,12,12,56,Moderate,false
        4,35.9,35.9,102,Unhealthy for Sensitive Groups,true
        5,-0.4,0,0,Good,false
        6,425.3,425.3,699,Hazardous,true
        7,54.9,54,50,Good,true
        8,80,,,,

  - name: an_incomplete_day_counts_only_if_it_exceeds_with_its_gaps_as_zero
    model: fact_air_quality_daily
    given:
      - input: ref('fact_air_quality_hourly')
        format: sql
        rows: |
          select
              timestamp '2024-07-01 04:00' + to_hours(n) as hour_start_utc,
              date '2024-07-01' + cast(n // 24 as integer) as date,
              location_id, pollutant, '' as unit, cast(value as double) as value
          from (values
              (1, 'pm25', 0, 17, 12),
              (2, 'pm25', 0, 16, 12),
              (3, 'pm25', 0, 11, 70),
              (4, 'pm25', 0, 11, 71.8),
              (5, 'no2', 0, 0, 0.100),
              (6, 'no2', 0, 0, 0.101)
          ) as runs (location_id, pollutant, first_hour, last_hour, value)
          inner join range(48) as hours (n) on n between first_hour and last_hour
    expect:
      format: csv
      rows: |
        location_id,hours_observed,is_complete,aqi,exceeds_who_guideline
        1,18,true,56,false
        2,17,false,,
        3,12,false,,true
        4,12,false,102,true
        5,1,false,,
        6,1,false,101,

  - name: no2_and_so2_use_the_highest_hour
    description: From 305 ppb, SO2 stays at 200 until the day's mean is that high too.
    model: fact_air_quality_daily
    given:
      - input: ref('fact_air_quality_hourly')
        format: sql
        rows: |
          select
              timestamp '2024-07-01 04:00' + to_hours(n) as hour_start_utc,
              date '2024-07-01' + cast(n // 24 as integer) as date,
              location_id, pollutant, '' as unit, cast(value as double) as value
          from (values
              (1, 'no2', 0, 22, 0.001), (1, 'no2', 23, 23, 0.0579),
              (2, 'no2', 0, 23, 0.014),
              (3, 'so2', 0, 22, 0.001), (3, 'so2', 23, 23, 0.075),
              (4, 'so2', 0, 22, 0.001), (4, 'so2', 23, 23, 0.9),
              (5, 'so2', 0, 23, 0.604)
          ) as runs (location_id, pollutant, first_hour, last_hour, value)
          inner join range(48) as hours (n) on n between first_hour and last_hour
    expect:
      format: csv
      rows: |
        location_id,aqi_concentration,aqi_averaging_hours,aqi,exceeds_who_guideline
        1,0.057,1,54,false
        2,0.014,1,13,true
        3,0.075,1,100,false
        4,0.9,1,200,true
        5,0.604,24,300,true

  - name: ozone_windows_start_from_seven_and_run_into_the_next_day
    model: fact_air_quality_daily
    given:
      - input: ref('fact_air_quality_hourly')
        format: sql
        rows: |
          select
              timestamp '2024-07-01 04:00' + to_hours(n) as hour_start_utc,
              date '2024-07-01' + cast(n // 24 as integer) as date,
              location_id, pollutant, '' as unit, cast(value as double) as value
          from (values
              -- The peak is the window from 23:00.
              (1, 'o3', 0, 22, 0.02), (1, 'o3', 23, 30, 0.07),
              -- The night before 07:00 belongs to the day before.
              (2, 'o3', 0, 6, 0.09), (2, 'o3', 7, 30, 0.027),
              -- 12 windows have six hours, then 13.
              (3, 'o3', 0, 23, 0.054),
              (4, 'o3', 0, 24, 0.054),
              -- Too few windows, but over the standard.
              (5, 'o3', 10, 17, 0.071),
              -- One hour gives more than eight.
              (6, 'o3', 0, 11, 0.02), (6, 'o3', 12, 12, 0.164), (6, 'o3', 13, 24, 0.02),
              -- The 8-hour scale ends at 300.
              (7, 'o3', 0, 23, 0.21),
              (8, 'o3', 0, 23, 0.405)
          ) as runs (location_id, pollutant, first_hour, last_hour, value)
          inner join range(48) as hours (n) on n between first_hour and last_hour
    expect:
      format: csv
      rows: |
        location_id,date,aqi_concentration,aqi_averaging_hours,aqi,exceeds_who_guideline
        1,2024-07-01,0.07,8,100,true
        1,2024-07-02,,,,
        2,2024-07-01,0.027,8,25,false
        2,2024-07-02,,,,
        3,2024-07-01,,,,true
        4,2024-07-01,0.054,8,50,true
        4,2024-07-02,,,,
        5,2024-07-01,0.071,8,101,true
        6,2024-07-01,0.164,1,150,false
        6,2024-07-02,,,,
        7,2024-07-01,0.21,8,300,true
        8,2024-07-01,0.405,1,301,true

  - name: co_uses_the_windows_that_end_in_the_day
    model: fact_air_quality_daily
    given:
      - input: ref('fact_air_quality_hourly')
        format: sql
        rows: |
          select
              timestamp '2024-07-01 04:00' + to_hours(n) as hour_start_utc,
              date '2024-07-01' + cast(n // 24 as integer) as date,
              location_id, pollutant, '' as unit, cast(value as double) as value
          from (values
              (1, 'co', 0, 19, 0.2), (1, 'co', 20, 27, 9.49), (1, 'co', 28, 47, 0.2)
          ) as runs (location_id, pollutant, first_hour, last_hour, value)
          inner join range(48) as hours (n) on n between first_hour and last_hour
    expect:
      format: csv
      rows: |
        date,aqi_concentration,aqi_averaging_hours,aqi
        2024-07-01,4.8,8,54
        2024-07-02,9.4,8,100

  - name: air_days_know_their_length
    model: fact_air_quality_daily
    given:
      - input: ref('fact_air_quality_hourly')
        format: csv
        rows: |
          date,location_id,pollutant,value
          2024-03-10,1,pm25,1
          2024-11-03,1,pm25,1
    expect:
      rows:
        - {date: "2024-03-10", hours_in_day: 23}
        - {date: "2024-11-03", hours_in_day: 25}

  - name: a_station_is_described_by_the_list_then_by_its_latest_readings
    model: dim_station
    given:
      - input: source('silver', 'openaq_stations')
        format: csv
        rows: |
          location_id,station_name,latitude,longitude,provider,pollutant,is_described
          1,Listed,40.1,-74.1,AirNow,pm25,true
          2,,,,,no2,false
          3,Silent,40.3,,,pm25,true
      - input: ref('audit_air_quality_monthly')
        format: csv
        rows: |
          location_id,station_name,latitude,longitude,pollutant,first_date,last_date
          1,Read,41,-75,o3,2024-01-02,2024-01-31
          2,Before,40.0,-74.0,pm25,2024-01-05,2024-01-31
          2,Moved,40.2,-74.2,pm25,2024-02-01,2024-02-09
          ,,,,pm25,2024-02-01,2024-02-09
    expect:
      format: csv
      rows: |
        location_id,station_name,latitude,longitude,provider,pollutants,has_pm25_readings,first_date,last_date
        1,Listed,40.1,-74.1,AirNow,"o3, pm25",false,2024-01-02,2024-01-31
        2,Moved,40.2,-74.2,,"no2, pm25",true,2024-01-05,2024-02-09
        3,Silent,,,,pm25,false,,
