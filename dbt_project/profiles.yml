warehouse:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: "{{ env_var('WAREHOUSE_GOLD_DATABASE', ':memory:') }}"
      schema: gold
      # DuckDB already spreads each query over every core.
      threads: 1
      config_options:
        autoinstall_known_extensions: false
        storage_compatibility_version: v1.2.0
        memory_limit: 1GB
      settings:
        TimeZone: UTC
