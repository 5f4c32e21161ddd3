unit_tests:
  - name: the_repeated_hour_of_autumn_stays_two_hours
    model: fact_weather_hourly
    given:
      - input: source('silver', 'weather')
        format: csv
        rows: |
          hour_start,date,hour,measure,value,is_observation
          2024-11-03 01:00:00-04,2024-11-03,1,temperature_c,8.5,true
          2024-11-03 01:00:00-04,2024-11-03,1,wind_kmh,12,false
          2024-11-03 01:00:00-05,2024-11-03,1,temperature_c,8,true
    expect:
      format: csv
      rows: |
        hour_start_utc,hour,temperature_c,wind_kmh,precipitation_mm,is_forecast
        2024-11-03 05:00:00,1,8.5,12,,true
        2024-11-03 06:00:00,1,8,,,false

  - name: a_day_is_whole_by_its_own_length_and_rain_is_never_understated
    model: fact_weather_daily
    given:
      - input: ref('fact_weather_hourly')
        format: sql
        rows: |
          select
              cast(date as date) as date,
              case when n < temperatures then cast(n as double) end as temperature_c,
              cast(null as double) as humidity_pct,
              cast(null as double) as wind_kmh,
              case when n < rainfalls then cast(0.1 as double) end as precipitation_mm,
              n >= 20 as is_forecast
          from (values
              ('2024-03-10', 23, 23), ('2024-03-11', 24, 23), ('2024-03-12', 0, 1),
              ('2024-11-03', 25, 25), ('2025-11-02', 24, 24)
          ) as days (date, temperatures, rainfalls)
          inner join range(25) as hours (n) on n < greatest(temperatures, rainfalls)
    expect:
      format: csv
      rows: |
        date,hours_in_day,hours_observed,hours_forecast,is_complete,temp_mean_c,precipitation_mm,precipitation_partial_mm,wind_max_kmh
        2024-03-10,23,23,3,true,11,2.3,2.3,
        2024-03-11,24,24,4,true,11.5,,2.3,
        2024-03-12,24,0,0,false,,,0.1,
        2024-11-03,25,25,5,true,12,2.5,2.5,
        2025-11-02,25,24,4,false,11.5,,2.4,
