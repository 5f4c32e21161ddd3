# Their columns are declared once, in warehouse/sources/*/contract.py.
sources:
  - name: silver
    tables:
      - name: nyc_taxi
      - name: taxi_zones
      - name: taxi_zone_shapes
      - name: tlc_report
      - name: openaq
      - name: openaq_stations
      - name: weather
      - name: ecb_fx
      - name: world_gdp
  - name: audit
    tables:
      - name: ledger
