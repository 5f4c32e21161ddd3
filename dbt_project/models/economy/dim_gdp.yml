models:
  - name: dim_gdp
    description: >-
      GDP by country and year, without regions and income groups. It is national context with no foreign key:
      join it by year.

    columns:
      - name: country_code
        data_type: varchar
        description: ISO 3166 alpha-3.
      - name: country_name
        data_type: varchar
        description: The World Bank's name for the country.
      - name: year
        data_type: smallint
        description: '{{ doc("year") }}'
      - name: gdp_usd
        data_type: decimal(18,2)
        description: GDP in current US dollars.
      - name: revised_on
        data_type: date
        description: When the World Bank last updated the series, where the file says.

    data_tests:
      - valid_rows:
          name: gdp_valid
          description: The key is unique, required values are there, and GDP is not negative.
          arguments:
            key: [country_code, year]
            required: [gdp_usd]
            rules:
              GDP is negative: gdp_usd >= 0
      - balances:
          name: gdp_matches_silver
          description: Every country's years in silver are here, unchanged.
          arguments:
            against: source('silver', 'world_gdp')
            against_where: not is_aggregate
            by:
              country_code: country_code
            totals:
              years: count(*)
              gdp_usd: sum(gdp_usd)
      - has_rows:
          name: gdp_is_loaded
          description: At least one country's GDP is loaded.
          config:
            severity: warn
          arguments:
            problem: no country's GDP is loaded
