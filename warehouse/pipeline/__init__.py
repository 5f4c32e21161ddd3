"""The work of each step, as plain functions. Dagster's wiring is in orchestration/."""
