models:
  - name: stat_revenue_change
    description: >-
      A month's change in euro revenue, split into the part from dollars earned and the part from the exchange
      rate. Only months with trips and a rate on every day are compared. The parts can be summed over months.

    columns:
      - name: month_start
        data_type: date
        description: '{{ doc("month_start") }}'
      - name: service
        data_type: varchar
        description: '{{ doc("stat_service") }}'
      - name: comparison
        data_type: varchar
        description: >-
          `month` against the month before, or `year` against the same month a year before.
      - name: services
        data_type: varchar
        description: '{{ doc("stat_services") }}'
      - name: base_month_start
        data_type: date
        description: The first day of the earlier month.
      - name: revenue_usd
        data_type: decimal(18,2)
        description: The month's revenue, net of reversals.
      - name: base_revenue_usd
        data_type: decimal(18,2)
        description: The earlier month's.
      - name: revenue_eur
        data_type: decimal(18,2)
        description: The month's revenue, at each day's rate.
      - name: base_revenue_eur
        data_type: decimal(18,2)
        description: The earlier month's.
      - name: usd_per_eur
        data_type: double
        description: The rate at which the month's revenue was converted, on average.
      - name: base_usd_per_eur
        data_type: double
        description: The earlier month's.
      - name: change_eur
        data_type: decimal(18,2)
        description: revenue_eur less base_revenue_eur.
      - name: from_dollars_eur
        data_type: decimal(18,2)
        description: The change in dollars, valued at the mean of the two months' euros per dollar.
      - name: from_rate_eur
        data_type: decimal(18,2)
        description: >-
          The rest: the change in euros per dollar, times the mean of the two months' dollars.

    data_tests:
      - valid_rows:
          name: revenue_change_valid
          description: The key is unique, required values are there, and the parts add up.
          arguments:
            key: [month_start, service, comparison]
            required: [change_eur, from_dollars_eur, from_rate_eur]
            rules:
              the parts do not add up: from_dollars_eur + from_rate_eur = revenue_eur - base_revenue_eur
