unit_tests:
  - name: a_rate_is_carried_forward_for_seven_days_and_never_back
    model: dim_fx
    given:
      - input: source('silver', 'ecb_fx')
        rows:
          - {date: "2023-12-28", usd_per_eur: 1.1114}
          - {date: "2023-12-29", usd_per_eur: 1.105}
      - input: ref('fact_taxi_hourly')
        rows:
          - {date: "2023-12-27"}
          - {date: "2024-01-06"}
    expect:
      format: csv
      rows: |
        date,usd_per_eur,rate_date
        2023-12-27,,
        2023-12-28,1.1114,2023-12-28
        2023-12-29,1.105,2023-12-29
        2023-12-30,1.105,2023-12-29
        2023-12-31,1.105,2023-12-29
        2024-01-01,1.105,2023-12-29
        2024-01-02,1.105,2023-12-29
        2024-01-03,1.105,2023-12-29
        2024-01-04,1.105,2023-12-29
        2024-01-05,1.105,2023-12-29
        2024-01-06,,

  - name: gdp_leaves_out_groups_of_countries
    model: dim_gdp
    given:
      - input: source('silver', 'world_gdp')
        rows:
          - {country_code: USA, year: 2023, gdp_usd: 27811517000000, is_aggregate: false}
          - {country_code: WLD, year: 2023, gdp_usd: 106000000000000, is_aggregate: true}
    expect:
      rows:
        - {country_code: USA, year: 2023, gdp_usd: 27811517000000}
