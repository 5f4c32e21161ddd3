models:
  - name: stat_years
    description: >-
      Trips, air quality and US GDP by year, with how much of the year each covers. Totals and means are of the
      days loaded, so compare years by the changes: each is between the same months of two years. A month is
      covered if three quarters of its days have a value. Air and GDP repeat for every service.

    columns:
      - name: year
        data_type: smallint
        description: '{{ doc("year") }}'
      - name: service
        data_type: varchar
        description: '{{ doc("stat_service") }}'
      - name: services
        data_type: varchar
        description: '{{ doc("stat_services") }}'
      - name: trip_day_count
        data_type: integer
        description: The days with trips.
      - name: trip_month_count
        data_type: integer
        description: The months that trips cover.
      - name: is_whole_year
        data_type: boolean
        description: Trips cover all twelve months.
      - name: trip_count
        data_type: bigint
        description: '{{ doc("trip_count") }}'
      - name: trips_per_day
        data_type: double
        description: trip_count over trip_day_count.
      - name: revenue_usd
        data_type: decimal(18,2)
        description: '{{ doc("revenue_usd") }}'
      - name: revenue_eur
        data_type: decimal(18,2)
        description: The same in euros; NULL if any day lacks a rate.
      - name: revenue_per_trip_usd
        data_type: double
        description: Revenue over the trips in it.
      - name: compared_month_count
        data_type: integer
        description: The months that trips cover in both this year and the one before.
      - name: trips_change_pct
        data_type: double
        description: The change in trips a day from the year before, in those months.
      - name: revenue_change_pct
        data_type: double
        description: The change in dollar revenue a day from the year before, in the same way.
      - name: pm25_mean_ugm3
        data_type: double
        description: The mean of fact_daily's daily PM2.5.
      - name: pm25_day_count
        data_type: integer
        description: The days with PM2.5.
      - name: pm25_month_count
        data_type: integer
        description: The months that PM2.5 covers.
      - name: pm25_compared_month_count
        data_type: integer
        description: The months that PM2.5 covers in both this year and the one before.
      - name: pm25_change_pct
        data_type: double
        description: The change in mean PM2.5 from the year before, in those months.
      - name: no2_mean_ppm
        data_type: double
        description: The mean of fact_daily's daily NO2.
      - name: no2_day_count
        data_type: integer
        description: The days with NO2.
      - name: no2_month_count
        data_type: integer
        description: The months that NO2 covers.
      - name: no2_compared_month_count
        data_type: integer
        description: The months that NO2 covers in both this year and the one before.
      - name: no2_change_pct
        data_type: double
        description: The change in mean NO2 from the year before, in those months.
      - name: o3_mean_ppm
        data_type: double
        description: The mean of fact_daily's daily ozone.
      - name: o3_day_count
        data_type: integer
        description: The days with ozone.
      - name: o3_month_count
        data_type: integer
        description: The months that ozone covers.
      - name: o3_compared_month_count
        data_type: integer
        description: The months that ozone covers in both this year and the one before.
      - name: o3_change_pct
        data_type: double
        description: The change in mean ozone from the year before, in those months.
      - name: us_gdp_usd
        data_type: decimal(18,2)
        description: The GDP of the United States for the whole year, in current dollars.
      - name: us_gdp_change_pct
        data_type: double
        description: Its change from the year before, inflation included.

    data_tests:
      - valid_rows:
          name: years_valid
          description: The key is unique, and no change is given without months to compare.
          arguments:
            key: [year, service]
            required: [is_whole_year, trip_day_count]
            rules:
              a change is given without months to compare: >-
                compared_month_count > 0 or trips_change_pct is null
