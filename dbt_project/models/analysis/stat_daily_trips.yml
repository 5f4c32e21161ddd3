models:
  - name: stat_daily_trips
    description: >-
      The daily series that the statistics stand on: each service, and a total that can be compared over time.
      The total is of one fixed set of services, on the days that have them all, so a service that is loaded for
      only some months makes no trend. The set is the one that covers the most months times services.

    columns:
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: month_start
        data_type: date
        description: '{{ doc("month_start") }}'
      - name: service
        data_type: varchar
        description: '{{ doc("stat_service") }}'
      - name: services
        data_type: varchar
        description: '{{ doc("stat_services") }}'
      - name: is_in_total
        data_type: boolean
        description: This row is part of the day's `all` row.
      - name: stratum
        data_type: integer
        description: >-
          Days are compared within it. It is YYYYMM and then the ISO weekday, in two digits. A holiday stands alone,
          with 10 plus its day of the month.
      - name: trip_count
        data_type: bigint
        description: '{{ doc("trip_count") }}'
      - name: revenue_trip_count
        data_type: bigint
        description: '{{ doc("revenue_trip_count") }}'
      - name: revenue_usd
        data_type: decimal(18,2)
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_eur
        data_type: decimal(18,6)
        description: The same in euros, at the day's rate; NULL without one.

    data_tests:
      - valid_rows:
          name: daily_trips_valid
          description: The key is unique, required values are there, and every day has trips.
          arguments:
            key: [date, service]
            required: [services, stratum, trip_count]
            rules:
              the day has no trips: trip_count > 0
