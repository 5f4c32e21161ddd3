models:
  - name: stat_air_correlation
    description: >-
      Whether trips move with each pollutant from day to day: in the city, by borough, by zone and by hour of
      the day. The controlled figure compares days of the same weekday and month, leaves out holidays, and takes
      out temperature, wind and rain. A correlation is not a cause.

    columns:
      - name: scope
        data_type: varchar
        description: city, borough, zone or hour. Zones and hours are given for the service `all` alone.
      - name: service
        data_type: varchar
        description: '{{ doc("stat_service") }}'
      - name: borough
        data_type: varchar
        description: The borough of the pickups, where that is the scope.
      - name: zone_id
        data_type: smallint
        description: The zone of the pickups, in dim_zone, where that is the scope.
      - name: hour
        data_type: smallint
        description: >-
          The hour of the day, where that is the scope: its trips, air and weather are compared across days.
      - name: pollutant
        data_type: varchar
        description: pm25, no2 or o3.
      - name: services
        data_type: varchar
        description: '{{ doc("stat_services") }}'
      - name: location_id
        data_type: bigint
        description: >-
          A zone's monitor: the nearest of those with at least half as many complete days as the best. NULL
          where the mean of all monitors is used.
      - name: monitor_distance_km
        data_type: double
        description: >-
          From the zone to its monitor; for the mean of all monitors, from the farthest one to its nearest zone.
          Above about 50 km the air is not the city's. NULL without positions.
      - name: trips_per_day
        data_type: double
        description: The mean trips a day. Under 1 is too little data.
      - name: day_count
        data_type: integer
        description: The days that have both trips and the pollutant; 0 where there are too few trips to try.
      - name: weather_day_count
        data_type: integer
        description: Those that also have weather. The others are controlled for the calendar alone.
      - name: effective_day_count
        data_type: integer
        description: >-
          How many independent days they are worth, after the controls and the likeness of each day to the day
          before. Under 30 is too little data.
      - name: comparison_count
        data_type: integer
        description: >-
          The estimates of the same scope and service. Intervals are widened (Bonferroni) so that all of them
          hold together with 95% confidence.
      - name: controls
        data_type: varchar
        description: What the controlled figure allows for. Weather that is not loaded is not named.
      - name: raw_r
        data_type: double
        description: Pearson's correlation of trips and concentration, from -1 to 1.
      - name: raw_low
        data_type: double
        description: The low end of its interval.
      - name: raw_high
        data_type: double
        description: The high end of its interval.
      - name: controlled_r
        data_type: double
        description: The partial correlation, given `controls`.
      - name: controlled_low
        data_type: double
        description: The low end of its interval.
      - name: controlled_high
        data_type: double
        description: The high end of its interval.
      - name: verdict
        data_type: varchar
        description: '{{ doc("stat_verdict") }}'

    data_tests:
      - valid_rows:
          name: air_correlation_valid
          description: The key is unique, and each estimate has a verdict and lies in its interval.
          arguments:
            key: [scope, service, borough, zone_id, hour, pollutant]
            optional: [borough, zone_id, hour]
            required: [day_count, verdict]
            rules:
              the estimate is outside its interval: controlled_r between controlled_low and controlled_high
              the verdict does not fit the estimate: (verdict = 'too little data') = (controlled_r is null)
