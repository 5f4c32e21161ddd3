models:
  - name: audit_taxi_monthly
    description: >-
      Each loaded month of each service, beside its neighbours and beside TLC's own monthly report. Rates are
      shares, from 0 to 1.
    config:
      meta:
        date_column: month_start
        reach:
          fact_taxi_daily: [-3, 3]

    columns:
      - name: month_start
        data_type: date
        description: '{{ doc("month_start") }}'
      - name: service
        data_type: varchar
        description: '{{ doc("service") }}'
      - name: trip_count
        data_type: bigint
        description: '{{ doc("trip_count") }}'
      - name: trips_per_day
        data_type: double
        description: Trips over the days of the calendar month.
      - name: farebox_per_day_usd
        data_type: double
        description: Totals less tips, over the days of the calendar month.
      - name: minutes_per_trip
        data_type: double
        description: The mean of the plausible durations.
      - name: reversal_rate
        data_type: double
        description: The share of records that are reversals.
      - name: unknown_zone_rate
        data_type: double
        description: The share of trips picked up in zone 264 or 265.
      - name: no_revenue_rate
        data_type: double
        description: The share of trips whose total is missing or implausible.
      - name: no_distance_rate
        data_type: double
        description: The share of trips whose distance is missing or implausible.
      - name: no_duration_rate
        data_type: double
        description: The share of trips whose duration is missing or implausible.
      - name: no_passengers_rate
        data_type: double
        description: The share of trips whose passenger count is missing, or not 1 to 9.
      - name: neighbour_months
        data_type: bigint
        description: How many of the three months before and the three after are loaded for the service.
      - name: usual_trips_per_day
        data_type: double
        description: The median of trips_per_day over the neighbouring months.
      - name: usual_unknown_zone_rate
        data_type: double
        description: The median of unknown_zone_rate over the neighbouring months.
      - name: usual_no_revenue_rate
        data_type: double
        description: The median of no_revenue_rate over the neighbouring months.
      - name: usual_no_distance_rate
        data_type: double
        description: The median of no_distance_rate over the neighbouring months.
      - name: usual_no_duration_rate
        data_type: double
        description: The median of no_duration_rate over the neighbouring months.
      - name: usual_no_passengers_rate
        data_type: double
        description: The median of no_passengers_rate over the neighbouring months.
      - name: tlc_trips_per_day
        data_type: double
        description: Trips a day in TLC's report.
      - name: tlc_farebox_per_day_usd
        data_type: double
        description: Farebox a day in TLC's report.
      - name: tlc_minutes_per_trip
        data_type: double
        description: Minutes a trip in TLC's report.
      - name: trips_difference_pct
        data_type: double
        description: How far trips_per_day is above TLC's, in percent.
      - name: farebox_difference_pct
        data_type: double
        description: How far farebox_per_day_usd is above TLC's, in percent.
      - name: minutes_difference
        data_type: double
        description: minutes_per_trip less TLC's.

    data_tests:
      - valid_rows:
          name: taxi_audit_valid
          description: The key is unique, required values are there, and rates are between 0 and 1.
          arguments:
            key: [month_start, service]
            required: [trip_count, trips_per_day, reversal_rate, neighbour_months]
            rules:
              reversal_rate is out of range: reversal_rate between 0 and 1
              unknown_zone_rate is out of range: unknown_zone_rate between 0 and 1
              no_revenue_rate is out of range: no_revenue_rate between 0 and 1
              no_distance_rate is out of range: no_distance_rate between 0 and 1
              no_duration_rate is out of range: no_duration_rate between 0 and 1
              no_passengers_rate is out of range: no_passengers_rate between 0 and 1
      - no_rows:
          name: taxi_volume_is_usual
          description: >-
            A month's trips a day are within 40% of the median of its neighbours, where it has at least two.
          config:
            severity: warn
          arguments:
            condition: neighbour_months >= 2 and abs(trips_per_day - usual_trips_per_day) > 0.4 * usual_trips_per_day
            show:
              - month_start
              - service
              - round(trips_per_day) as trips_per_day
              - round(usual_trips_per_day) as usual_trips_per_day
      - usual_rates:
          name: taxi_null_rates_are_usual
          description: >-
            A month's shares of missing or implausible values are within 0.1 of the median of its neighbours,
            where it has at least two.
          config:
            severity: warn
          arguments:
            rates: [unknown_zone_rate, no_revenue_rate, no_distance_rate, no_duration_rate, no_passengers_rate]
            tolerance: 0.1
      - no_rows:
          name: taxi_matches_tlc_report
          description: >-
            A month is within 3% of TLC's own report in trips, 4% in farebox and 0.5 in minutes a trip.
          config:
            severity: warn
          arguments:
            condition: >-
              abs(trips_difference_pct) > 3 or abs(farebox_difference_pct) > 4 or abs(minutes_difference) > 0.5
            show:
              - month_start
              - service
              - round(trips_difference_pct, 1) as trips_difference_pct
              - round(farebox_difference_pct, 1) as farebox_difference_pct
              - round(minutes_difference, 2) as minutes_difference
