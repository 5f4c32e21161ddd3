"""Daily and hourly weather, as points in an InfluxDB bucket."""
