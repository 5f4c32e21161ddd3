unit_tests:
  - name: the_holidays_of_2020_and_2021
    description: Juneteenth starts in 2021, and New Year's Day of 2022 is observed in the year before.
    model: dim_date
    given:
      - input: ref('dim_fx')
        rows: [{date: "2020-06-15"}]
      - input: ref('fact_air_quality_hourly')
        rows: []
      - input: ref('fact_weather_hourly')
        rows: [{date: "2021-12-02"}]
    expect:
      format: sql
      rows: |
        select
            date, year(date) as year, quarter(date) as quarter, month(date) as month, day(date) as day,
            date - cast(day(date) - 1 as integer) as month_start,
            strftime(date, '%B') as month_name,
            strftime(date, '%A') as day_name,
            n % 7 + 1 as day_of_week,
            n % 7 >= 5 as is_weekend,
            holiday_name is not null as is_holiday,
            holiday_name,
            case when date = '2021-03-14' then 23 when date in ('2020-11-01', '2021-11-07') then 25 else 24 end
                as hours_in_day
        from (select n, date '2020-06-01' + cast(n as integer) as date from range(579) as days (n))
        left join (values
            ('2020-07-03', 'Independence Day (observed)'),
            ('2020-07-04', 'Independence Day'),
            ('2020-09-07', 'Labor Day'),
            ('2020-10-12', 'Columbus Day'),
            ('2020-11-11', 'Veterans Day'),
            ('2020-11-26', 'Thanksgiving Day'),
            ('2020-12-25', 'Christmas Day'),
            ('2021-01-01', 'New Year''s Day'),
            ('2021-01-18', 'Martin Luther King Jr. Day'),
            ('2021-02-15', 'Washington''s Birthday'),
            ('2021-05-31', 'Memorial Day'),
            ('2021-06-18', 'Juneteenth (observed)'),
            ('2021-06-19', 'Juneteenth'),
            ('2021-07-04', 'Independence Day'),
            ('2021-07-05', 'Independence Day (observed)'),
            ('2021-09-06', 'Labor Day'),
            ('2021-10-11', 'Columbus Day'),
            ('2021-11-11', 'Veterans Day'),
            ('2021-11-25', 'Thanksgiving Day'),
            ('2021-12-24', 'Christmas Day (observed)'),
            ('2021-12-25', 'Christmas Day'),
            ('2021-12-31', 'New Year''s Day (observed)')
        ) as holidays (holiday, holiday_name) on date = cast(holiday as date)

  - name: the_nearest_monitor_has_readings_and_pm25_comes_first
    model: dim_zone
    given:
      - input: source('silver', 'taxi_zones')
        rows: []
      - input: source('silver', 'taxi_zone_shapes')
        rows:
          - {zone_id: 1, latitude: 40.7, longitude: -74}
          - {zone_id: 2, latitude: 41, longitude: -73.9}
      - input: ref('dim_station')
        format: csv
        rows: |
          location_id,latitude,longitude,has_pm25_readings,first_date
          10,40.7,-74,false,
          11,40.7,-74,false,2024-01-01
          12,40.8,-74,true,2024-01-01
          13,41,-74,true,2024-01-01
          14,,,true,2024-01-01
    expect:
      format: sql
      rows: |
        select
            zone_id, null as borough, null as zone_name, null as service_zone,
            zone_id in (
                4, 12, 13, 45, 48, 50, 68, 79, 87, 88, 90, 100, 107, 113, 114, 125, 137, 144, 148,
                158, 161, 162, 163, 164, 170, 186, 209, 211, 224, 229, 230, 231, 232, 233, 234, 246, 249, 261
            ) as is_congestion_zone,
            latitude, longitude, null as outline_geojson, nearest_location_id, nearest_distance_km
        from range(1, 266) as ids (zone_id)
        left join (values (1, 40.7, -74, 12, 11.120), (2, 41, -73.9, 13, 8.392))
            as placed (zone_id, latitude, longitude, nearest_location_id, nearest_distance_km) using (zone_id)

  - name: what_was_never_loaded_is_null_and_a_quiet_day_is_zero
    description: Green is expected from February, so January's total is whole and February's is not.
    model: fact_daily
    overrides:
      macros:
        configured_services: {yellow: "2009-01", green: "2024-02"}
    given:
      - input: ref('dim_date')
        format: csv
        rows: |
          date,month_start
          2024-01-01,2024-01-01
          2024-01-02,2024-01-01
          2024-01-03,2024-01-01
          2024-02-01,2024-02-01
          2024-03-01,2024-03-01
          2024-04-01,2024-04-01
          2024-05-01,2024-05-01
      - input: ref('fact_taxi_daily')
        format: csv
        rows: |
          date,service,trip_count,revenue_usd,revenue_eur
          2024-01-01,yellow,5,50,40
          2024-01-01,fhvhv,100,1000,800
          2024-01-03,yellow,1,,
          2024-02-01,yellow,5,50,40
          2024-03-01,yellow,5,50,
          2024-03-01,green,2,20,
      - input: ref('fact_air_quality_daily')
        rows: []
      - input: ref('fact_weather_daily')
        rows: [{date: "2024-05-01"}]
      - input: ref('dim_fx')
        rows: [{date: "2024-01-02", usd_per_eur: 1.25}]
    expect:
      format: csv
      rows: |
        date,yellow_trip_count,green_trip_count,fhvhv_trip_count,trip_count,revenue_usd,revenue_eur
        2024-01-01,5,,100,5,50,40
        2024-01-02,0,,0,0,0,0
        2024-01-03,1,,0,1,,
        2024-02-01,5,,,,,
        2024-03-01,5,2,,7,70,
        2024-05-01,,,,,,

  - name: the_citys_air_is_the_mean_of_complete_station_days
    model: fact_daily
    given:
      - input: ref('dim_date')
        rows: [{date: "2024-01-01", month_start: "2024-01-01"}]
      - input: ref('fact_air_quality_daily')
        format: csv
        rows: |
          date,pollutant,mean_value,is_complete,aqi
          2024-01-01,pm25,4,true,22
          2024-01-01,pm25,5,true,28
          2024-01-01,pm25,71.8,false,102
          2024-01-01,no2,0.02,false,
      - {input: ref('fact_taxi_daily'), rows: []}
      - {input: ref('fact_weather_daily'), rows: []}
      - {input: ref('dim_fx'), rows: []}
    expect:
      rows:
        - {pm25_mean_ugm3: 4.5, pm25_station_count: 2, no2_mean_ppm: null, aqi: 102}
