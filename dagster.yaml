# Read by `dagster dev` in this folder when DAGSTER_HOME is not set. `warehouse ui` writes its own.
telemetry:
  enabled: false
