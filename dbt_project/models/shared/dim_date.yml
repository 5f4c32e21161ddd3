models:
  - name: dim_date
    description: >-
      Every day of the whole months from the first rate, trip, reading or weather value to the last.
    config:
      meta:
        date_column: date

    columns:
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: year
        data_type: smallint
        description: '{{ doc("year") }}'
      - name: quarter
        data_type: smallint
        description: 1 to 4.
      - name: month
        data_type: smallint
        description: 1 to 12.
      - name: day
        data_type: smallint
        description: The day of the month.
      - name: month_start
        data_type: date
        description: '{{ doc("month_start") }}'
      - name: month_name
        data_type: varchar
        description: January to December.
      - name: day_name
        data_type: varchar
        description: Monday to Sunday.
      - name: day_of_week
        data_type: smallint
        description: >-
          As in ISO 8601: 1 is Monday, 7 is Sunday.
      - name: is_weekend
        data_type: boolean
        description: '{{ doc("is_weekend") }}'
      - name: is_holiday
        data_type: boolean
        description: '{{ doc("is_holiday") }}'
      - name: holiday_name
        data_type: varchar
        description: >-
          The holiday, by today's rules, with "(observed)" on the weekday that stands in for a weekend's.
          One-off closures are not included.
      - name: hours_in_day
        data_type: integer
        description: '{{ doc("hours_in_day") }}'

    data_tests:
      - valid_rows:
          name: date_valid
          description: >-
            The key is unique, required values are there, and weekdays and day lengths are in range.
          arguments:
            key: [date]
            required: [year, quarter, month, day, month_name, day_name, day_of_week, is_weekend, is_holiday]
            rules:
              the weekday is out of range: day_of_week between 1 and 7
              the day's length is out of range: hours_in_day between 23 and 25
      - covers:
          name: dates_cover_facts
          description: Every day of the daily facts and the rates is here.
          arguments:
            key: date
            facts:
              - ref('fact_taxi_daily')
              - ref('fact_air_quality_daily')
              - ref('fact_weather_daily')
              - ref('dim_fx')
