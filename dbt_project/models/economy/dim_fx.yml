models:
  - name: dim_fx
    description: >-
      The dollar's rate on every calendar day from the first rate or trip to the last trip, or to a week
      after the last rate. EUR = USD / usd_per_eur. The rates are the ECB's; carrying them over the days without one is this warehouse's doing.
    config:
      meta:
        date_column: date
        reach:
          ecb_fx: [0, 1]

    columns:
      - name: date
        data_type: date
        description: '{{ doc("date") }}'
      - name: usd_per_eur
        data_type: decimal(9,6)
        description: '{{ doc("usd_per_eur") }}'
      - name: rate_date
        data_type: date
        description: The day on which the ECB published that rate.

    data_tests:
      - valid_rows:
          name: fx_valid
          description: >-
            The key is unique, required values are there, and a rate is from its day or the seven before.
          arguments:
            key: [date]
            rules:
              the rate is out of range: usd_per_eur between 0.5 and 2.5
              the rate and its date are not both there: (usd_per_eur is null) = (rate_date is null)
              the rate is from a later day: rate_date <= date
              the rate is over seven days old: date <= rate_date + interval 7 day
      - balances:
          name: fx_matches_silver
          description: Every rate in silver is here on its own day, unchanged.
          arguments:
            against: source('silver', 'ecb_fx')
            dates: date
            totals:
              rates: [sum(case when rate_date = date then 1 end), count(*)]
              rate_sum: [sum(case when rate_date = date then usd_per_eur end), sum(usd_per_eur)]
