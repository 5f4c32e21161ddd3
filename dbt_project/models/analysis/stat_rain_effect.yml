models:
  - name: stat_rain_effect
    description: >-
      How many more trips start in wet days and hours than in dry ones. The controlled figure compares periods
      of the same month, weekday and hour, and leaves out holidays. Intervals are 95%, each on its own, and
      treat a week as one observation. It takes 8 weeks, and 10 days of each kind.

    columns:
      - name: grain
        data_type: varchar
        description: day or hour.
      - name: intensity
        data_type: varchar
        description: >-
          any or heavy. Both are set against the same dry periods: days under 1 mm, hours under 0.1 mm.
      - name: service
        data_type: varchar
        description: '{{ doc("stat_service") }}'
      - name: services
        data_type: varchar
        description: '{{ doc("stat_services") }}'
      - name: wet_from_mm
        data_type: double
        description: The least rain and melted snow of a wet period.
      - name: wet_count
        data_type: integer
        description: The wet days or hours.
      - name: dry_count
        data_type: integer
        description: The dry days or hours.
      - name: week_count
        data_type: integer
        description: The weeks in which wet and dry periods could be compared.
      - name: wet_mean_trips
        data_type: double
        description: The mean trips in a wet period.
      - name: dry_mean_trips
        data_type: double
        description: The mean trips in a dry period.
      - name: raw_effect_pct
        data_type: double
        description: How far the wet mean is above the dry mean.
      - name: raw_low_pct
        data_type: double
        description: The low end of its interval.
      - name: raw_high_pct
        data_type: double
        description: The high end of its interval.
      - name: controlled_effect_pct
        data_type: double
        description: >-
          The same between like periods: Mantel and Haenszel's ratio of rates, less one.
      - name: controlled_low_pct
        data_type: double
        description: The low end of its interval.
      - name: controlled_high_pct
        data_type: double
        description: The high end of its interval.
      - name: verdict
        data_type: varchar
        description: '{{ doc("stat_verdict") }}'

    data_tests:
      - valid_rows:
          name: rain_effect_valid
          description: The key is unique, and each estimate has a verdict and lies in its interval.
          arguments:
            key: [grain, intensity, service]
            required: [wet_count, dry_count, verdict]
            rules:
              the estimate is outside its interval: >-
                controlled_effect_pct between controlled_low_pct and controlled_high_pct
              the verdict does not fit the estimate: >-
                (verdict = 'too little data') = (controlled_effect_pct is null)
