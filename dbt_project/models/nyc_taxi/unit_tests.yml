unit_tests:
  - name: reversals_are_netted_in_money_and_add_nothing_else
    model: fact_taxi_hourly
    given:
      - input: source('silver', 'nyc_taxi')
        rows:
          - &trip
            service: green
            pickup_at: "2024-01-01 08:59:59"
            pickup_zone_id: 74
            dropoff_zone_id: 75
            passenger_count: 2
            distance_miles: 1.1
            duration_seconds: 600
            fare_usd: 10
            tip_usd: 2
            cbd_fee_usd: 0.75
            total_usd: 15.1
            is_reversal: false
            is_duration_plausible: true
            is_distance_plausible: true
            is_fare_plausible: true
            is_tip_plausible: true
            is_total_plausible: true
          - *trip
          - &reversal
            <<: *trip
            is_reversal: true
            fare_usd: -10
            tip_usd: -2
            cbd_fee_usd: -0.75
            total_usd: -15.1
    expect:
      rows:
        - date: "2024-01-01"
          hour: 8
          trip_count: 2
          reversal_count: 1
          revenue_usd: 15.1
          revenue_trip_count: 2
          fares_usd: 10
          tips_usd: 2
          farebox_usd: 13.1
          cbd_fees_usd: 0.75
          distance_miles: 2.2
          distance_trip_count: 2
          duration_seconds: 1200
          passengers: 4

  - name: an_implausible_value_leaves_its_own_measure_alone
    model: fact_taxi_hourly
    given:
      - input: source('silver', 'nyc_taxi')
        rows:
          - {<<: *trip, pickup_zone_id: 1, distance_miles: 1.0e+300, is_distance_plausible: false}
          - {<<: *trip, pickup_zone_id: 2, duration_seconds: 86000, is_duration_plausible: false}
          - {<<: *trip, pickup_zone_id: 3, total_usd: 9000, is_total_plausible: false}
          - {<<: *trip, pickup_zone_id: 4, tip_usd: 9000, is_tip_plausible: false}
          - {<<: *trip, pickup_zone_id: 5, fare_usd: 9000, is_fare_plausible: false}
          - {<<: *trip, pickup_zone_id: 6, passenger_count: null}
          - {<<: *trip, pickup_zone_id: 7, passenger_count: 0}
    expect:
      rows:
        - {<<: &whole {trip_count: 1, revenue_usd: 15.1, revenue_trip_count: 1, fares_usd: 10, fare_trip_count: 1,
            tips_usd: 2, tip_trip_count: 1, farebox_usd: 13.1, farebox_trip_count: 1, distance_miles: 1.1,
            distance_trip_count: 1, duration_seconds: 600, duration_trip_count: 1, passengers: 2,
            passenger_trip_count: 1}, pickup_zone_id: 1, distance_miles: null, distance_trip_count: 0}
        - {<<: *whole, pickup_zone_id: 2, duration_seconds: null, duration_trip_count: 0}
        - {<<: *whole, pickup_zone_id: 3, revenue_usd: null, revenue_trip_count: 0, farebox_usd: null,
           farebox_trip_count: 0}
        - {<<: *whole, pickup_zone_id: 4, tips_usd: null, tip_trip_count: 0, farebox_usd: null,
           farebox_trip_count: 0}
        - {<<: *whole, pickup_zone_id: 5, fares_usd: null, fare_trip_count: 0}
        - {<<: *whole, pickup_zone_id: 6, passengers: null, passenger_trip_count: 0}
        - {<<: *whole, pickup_zone_id: 7, passengers: null, passenger_trip_count: 0}

  - name: flows_keep_their_direction
    model: fact_taxi_flows_monthly
    given:
      - input: source('silver', 'nyc_taxi')
        rows:
          - *trip
          - *reversal
          - {<<: *trip, pickup_at: "2024-01-31 23:59:59"}
          - {<<: *trip, pickup_zone_id: 75, dropoff_zone_id: 74}
    expect:
      format: csv
      rows: |
        month_start,pickup_zone_id,dropoff_zone_id,trip_count,reversal_count,revenue_usd
        2024-01-01,74,75,2,1,15.10
        2024-01-01,75,74,1,0,15.10

  - name: euros_are_dollars_over_the_rate_or_null
    model: fact_taxi_daily
    given:
      - input: ref('fact_taxi_hourly')
        format: csv
        rows: |
          date,hour,service,trip_count,revenue_usd
          2024-01-01,0,green,1000,28000.00
          2024-01-01,23,green,20,366.71
          2024-01-01,0,fhv,5,
          2024-01-02,0,green,1,10.00
      - input: ref('dim_fx')
        rows:
          - {date: "2024-01-01", usd_per_eur: 1.105}
    expect:
      format: csv
      rows: |
        date,service,trip_count,revenue_usd,revenue_eur
        2024-01-01,green,1020,28366.71,25671.230769
        2024-01-01,fhv,5,,
        2024-01-02,green,1,10.00,

  - name: a_month_is_compared_with_its_neighbours_and_the_report
    model: audit_taxi_monthly
    given:
      - input: ref('fact_taxi_daily')
        format: csv
        rows: |
          date,service,trip_count,duration_seconds,duration_trip_count,passenger_trip_count
          2024-01-09,green,310,,0,310
          2024-02-09,green,580,6000,10,290
          2024-03-09,green,1860,,0,1860
          2024-07-09,green,31,,0,31
          2024-02-09,yellow,29,,0,29
      - input: source('silver', 'tlc_report')
        rows:
          - {month_start: "2024-02-01", service: green, trips_per_day: 16, minutes_per_trip: 9.5}
    expect:
      format: csv
      rows: |
        month_start,service,trips_per_day,usual_trips_per_day,no_passengers_rate,trips_difference_pct,minutes_difference
        2024-01-01,green,10,40,0,,
        2024-02-01,green,20,35,0.5,25,0.5
        2024-03-01,green,60,15,0,,
        2024-07-01,green,1,,0,,
        2024-02-01,yellow,1,,0,,
