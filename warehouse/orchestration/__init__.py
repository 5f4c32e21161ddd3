"""Dagster's assets, checks, sensors and schedules, made from the sources' contracts and the dbt project."""
