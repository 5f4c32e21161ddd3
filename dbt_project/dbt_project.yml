name: warehouse
profile: warehouse
require-dbt-version: ">=1.11.0"

flags:
  send_anonymous_usage_stats: false

# A release holds no views: silver is gone from the file by the time that it is published.
models:
  warehouse:
    +materialized: table
