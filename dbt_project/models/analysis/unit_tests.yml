unit_tests:
  - name: a_service_loaded_for_one_month_stays_out_of_the_total
    model: stat_daily_trips
    given:
      - input: ref('fact_taxi_daily')
        format: csv
        rows: |
          date,service,trip_count
          2024-01-15,green,10
          2024-01-15,yellow,100
          2024-02-15,green,11
          2024-02-15,yellow,110
          2024-03-15,green,12
          2024-03-15,yellow,120
          2024-03-15,fhvhv,9000
          2024-04-15,yellow,130
      - input: ref('dim_date')
        format: csv
        rows: |
          date,year,month,day_of_week,is_holiday
          2024-01-15,2024,1,1,true
          2024-02-15,2024,2,4,false
          2024-03-15,2024,3,5,false
          2024-04-15,2024,4,1,false
    expect:
      format: csv
      rows: |
        service,services,stratum,trip_count,is_in_total
        all,"green, yellow",20240125,110,false
        all,"green, yellow",20240204,121,false
        all,"green, yellow",20240305,132,false
        green,green,20240125,10,true
        green,green,20240204,11,true
        green,green,20240305,12,true
        yellow,yellow,20240125,100,true
        yellow,yellow,20240204,110,true
        yellow,yellow,20240305,120,true
        yellow,yellow,20240401,130,false
        fhvhv,fhvhv,20240305,9000,false

  - name: rain_that_falls_on_busy_days_is_not_an_effect
    description: Saturdays have twice the trips of Mondays and three times the rain, which itself adds a tenth.
    model: stat_rain_effect
    given:
      - input: ref('stat_daily_trips')
        format: sql
        rows: |
          select
              date '2024-01-01' + cast(7 * week + day as integer) as date, 'green' as service, 'green' as services,
              false as is_in_total, day as stratum,
              if(day = 0, 100, 200) * if((week % 4 = 0) = (day = 0), 1.1, 1) as trip_count
          from range(16) as weeks (week), (values (0), (5)) as days (day)
      - input: ref('fact_weather_daily')
        format: sql
        rows: |
          select
              date '2024-01-01' + cast(7 * week + day as integer) as date,
              if((week % 4 = 0) = (day = 0), 5, 0) as precipitation_mm
          from range(16) as weeks (week), (values (0), (5)) as days (day)
      - input: ref('fact_hourly')
        rows: []
    expect:
      format: csv
      rows: |
        grain,intensity,wet_count,dry_count,raw_effect_pct,controlled_effect_pct,verdict
        day,any,16,16,54,10,positive
        day,heavy,0,16,,,too little data
        hour,any,0,0,,,too little data
        hour,heavy,0,0,,,too little data

  - name: a_change_in_euros_is_split_into_dollars_and_rate
    description: February 2024 earns January's dollars at a worse rate. March lacks a day's rate.
    model: stat_revenue_change
    given:
      - input: ref('stat_daily_trips')
        format: sql
        rows: |
          select
              month_start, 'all' as service, 'green' as services, if(day = 0, usd, 0) as revenue_usd,
              case when day = 0 then usd / rate when day <> 5 or month(month_start) <> 3 then 0 end as revenue_eur
          from (values
              (date '2023-01-01', 1000, 2), (date '2024-01-01', 2000, 1), (date '2024-02-01', 2000, 1.25),
              (date '2024-03-01', 2000, 1)
          ) as months (month_start, usd, rate), range(31) as days (day)
          where day < day(last_day(month_start))
    expect:
      format: csv
      rows: |
        month_start,comparison,change_eur,from_dollars_eur,from_rate_eur
        2024-01-01,year,1500,750,750
        2024-02-01,month,-400,0,-400

  - name: a_part_year_is_compared_on_the_same_months
    description: Summer is three times as busy as winter. 2024 has January, February and three days of March.
    model: stat_years
    given:
      - input: ref('stat_daily_trips')
        format: sql
        rows: |
          select
              date '2023-01-01' + cast(n as integer) as date, 'all' as service, 'green' as services,
              case when month(date) > 2 then 300 when year(date) = 2023 then 100 else 110 end as trip_count,
              20 * trip_count as revenue_usd, null::double as revenue_eur, trip_count as revenue_trip_count
          from range(365 + 63) as days (n)
      - input: ref('fact_daily')
        rows: [{date: "2023-06-01", pm25_mean_ugm3: 50}, {date: "2024-06-01", pm25_mean_ugm3: 5}]
      - input: ref('dim_gdp')
        rows:
          - {country_code: USA, year: 2022, gdp_usd: 100}
          - {country_code: USA, year: 2023, gdp_usd: 105}
          - {country_code: DEU, year: 2023, gdp_usd: 9}
    expect:
      format: csv
      rows: |
        year,is_whole_year,trip_month_count,compared_month_count,trips_change_pct,pm25_change_pct,us_gdp_change_pct
        2023,true,12,0,,,5
        2024,false,2,2,10,,

  - name: a_shared_weekly_rhythm_is_not_a_link
    description: >-
      Trips and both pollutants are high on one day of the week. Beyond that, NO2 follows trips and PM2.5 is
      unrelated to them. There is no ozone.
    model: stat_air_correlation
    given:
      - input: ref('stat_daily_trips')
        format: sql
        rows: |
          select
              date '2024-01-01' + cast(n as integer) as date, 'all' as service, 'green' as services,
              false as is_in_total, n % 7 as stratum,
              100 + 50 * (n % 7 = 0)::int + (n // 7 + n % 7 // 2) % 2 as trip_count
          from range(84) as days (n)
      - input: ref('fact_daily')
        format: sql
        rows: |
          select
              date '2024-01-01' + cast(n as integer) as date,
              5 + 50 * (n % 7 = 0)::int + n // 14 % 2 as pm25_mean_ugm3,
              5 + 50 * (n % 7 = 0)::int + (n // 7 + n % 7 // 2) % 2 as no2_mean_ppm,
              null::double as o3_mean_ppm
          from range(84) as days (n)
      - {input: ref('fact_taxi_daily'), rows: []}
      - {input: ref('fact_hourly'), rows: []}
      - {input: ref('fact_air_quality_daily'), rows: []}
      - {input: ref('fact_weather_daily'), rows: []}
      - {input: ref('dim_zone'), rows: []}
      - {input: ref('dim_station'), rows: []}
    expect:
      format: csv
      rows: |
        pollutant,day_count,raw_r,controlled_r,controls,verdict
        pm25,84,0.9992,0,"month, weekday, holidays",no clear link
        no2,84,1,1,"month, weekday, holidays",positive
        o3,0,,,"month, weekday, holidays",too little data

  - name: an_hour_without_trips_is_zero_only_on_a_day_with_trips
    description: On this day the clocks skip hour 2.
    model: fact_hourly
    given:
      - input: ref('fact_taxi_hourly')
        rows:
          - {date: "2024-03-10", hour: 5, service: green, trip_count: 2}
          - {date: "2024-03-10", hour: 5, service: green, trip_count: 3}
      - {input: ref('fact_air_quality_hourly'), rows: []}
      - {input: ref('fact_weather_hourly'), rows: []}
    expect:
      format: sql
      rows: |
        select
            date '2024-03-10' as date, hour, if(hour = 2, 0, 1) as hours_elapsed, null as yellow_trip_count,
            if(hour = 5, 5, 0) as green_trip_count, null as fhv_trip_count, null as fhvhv_trip_count,
            null as pm25_mean_ugm3, null as no2_mean_ppm, null as o3_mean_ppm, null as temperature_c,
            null as wind_kmh, null as precipitation_mm
        from range(24) as hours (hour)
