"""Each dbt test passes on a clean build, and finds the damage that it is there for."""

import shutil

import pytest

from warehouse.storage.views import connect

TAXI_RULES = ["trip_count = -1", "distance_trip_count = 9999", "revenue_usd = null", "distance_miles = -1"]
# For each test of valid rows, an assignment that breaks each of its rules.
BROKEN_RULES = {
    "taxi_hourly_valid": ["hour = 24", *TAXI_RULES],
    "taxi_daily_valid": TAXI_RULES,
    "taxi_flows_valid": TAXI_RULES,
    "taxi_audit_valid": [
        f"{name}_rate = 1.1"
        for name in ("reversal", "unknown_zone", "no_revenue", "no_distance", "no_duration", "no_passengers")
    ],
    "air_hourly_valid": ["hour = -1", "value = -999"],
    "air_daily_valid": [
        "hours_observed = 26",
        "max_value = 0",
        "aqi = -1",
        "is_complete = false",
        "aqi = null",
    ],
    "air_audit_valid": ["last_date = first_date - 1"],
    "station_valid": ["first_date = last_date + 1", "latitude = null"],
    "weather_hourly_valid": ["hour = 24", "temperature_c = 98", "humidity_pct = 101", "wind_kmh = -1"],
    "weather_daily_valid": ["hours_observed = 26", "temp_min_c = 50", "precipitation_hours = 22"],
    "fx_valid": ["usd_per_eur = 0.1", "rate_date = null", "rate_date = date + 1", "rate_date = date - 8"],
    "gdp_valid": ["gdp_usd = -1"],
    "date_valid": ["day_of_week = 0", "hours_in_day = 22"],
    "zone_valid": ["zone_id = zone_id + 1", "nearest_location_id = null", "nearest_distance_km = -1"],
    "daily_valid": ["trip_count = null", "usd_per_eur = null"],
    "daily_trips_valid": ["trip_count = 0"],
    "air_correlation_valid": ["controlled_r = 1, controlled_high = 0", "verdict = 'positive', controlled_r = null"],
    "rain_effect_valid": [
        "controlled_effect_pct = 1, controlled_high_pct = 0",
        "verdict = 'positive', controlled_effect_pct = null",
    ],
    "revenue_change_valid": ["from_rate_eur = from_rate_eur + 0.01"],
    "years_valid": ["trips_change_pct = 1"],
}
DAMAGE = [
    ("taxi_hourly_matches_ledger", "update audit.ledger set rows_kept = rows_kept + 1"),
    ("taxi_hourly_matches_ledger", "delete from fact_taxi_hourly where month(date) = 2"),
    ("taxi_hourly_matches_ledger", "delete from audit.ledger where part = 'green'"),
    ("taxi_hourly_matches_silver", "update silver.nyc_taxi set total_usd = total_usd + 0.01 where rowid = 7"),
    ("taxi_daily_matches_hourly", "delete from fact_taxi_daily where date = '2024-02-29'"),
    ("taxi_daily_zones_exist", "delete from dim_zone where zone_id = 5"),
    ("taxi_days_have_a_rate", "update fact_taxi_daily set revenue_eur = null where date = '2024-01-01'"),
    ("taxi_flows_match_hourly", "update fact_taxi_flows_monthly set revenue_usd = revenue_usd + 0.01"),
    ("taxi_flows_zones_exist", "update fact_taxi_flows_monthly set dropoff_zone_id = 266"),
    ("taxi_volume_is_usual", "update audit_taxi_monthly set trips_per_day = trips_per_day / 2"),
    ("taxi_null_rates_are_usual", "update audit_taxi_monthly set no_passengers_rate = 0.11"),
    ("taxi_matches_tlc_report", "update audit_taxi_monthly set trips_difference_pct = -3.1"),
    ("taxi_matches_tlc_report", "update audit_taxi_monthly set farebox_difference_pct = 4.1"),
    ("taxi_matches_tlc_report", "update audit_taxi_monthly set minutes_difference = 0.6"),
    (
        "air_hourly_matches_silver",
        "delete from fact_air_quality_hourly where date = '2024-01-15' and hour = 3",
    ),
    ("air_daily_matches_hourly", "delete from fact_air_quality_daily where date = '2024-01-15'"),
    ("readings_have_a_station", "update audit_air_quality_monthly set location_id = null"),
    ("stations_cover_facts", "delete from dim_station"),
    ("weather_hourly_matches_silver", "update fact_weather_hourly set wind_kmh = null where hour = 3"),
    ("weather_daily_matches_hourly", "delete from fact_weather_daily where date = '2024-03-10'"),
    ("fx_matches_silver", "update dim_fx set usd_per_eur = 1 / usd_per_eur"),
    ("fx_matches_silver", "delete from dim_fx where date = '2024-01-02'"),
    ("gdp_matches_silver", "update silver.world_gdp set is_aggregate = true"),
    ("gdp_is_loaded", "delete from dim_gdp"),
    ("dates_cover_facts", "delete from dim_date where date = '2024-02-29'"),
    ("zone_stations_exist", "update dim_zone set nearest_location_id = 1"),
    ("zones_have_names", "update dim_zone set zone_name = null where zone_id = 7"),
    ("hourly_matches_taxi", "delete from fact_hourly where date = '2024-02-29'"),
    ("daily_matches_taxi", "update fact_daily set fhv_trip_count = 0"),
    *(
        ("sources_are_loaded", f"update fact_daily set {column} = null where month(date) = 2")
        for column in ("green_trip_count", "air_hours_observed", "weather_hours_observed", "usd_per_eur")
    ),
]


@pytest.fixture(scope="module")
def findings(clean, tmp_path_factory):
    """The rows that a check returns after some damage, which is then undone."""
    copy = shutil.copy(clean.database, tmp_path_factory.mktemp("damaged"))
    with connect(copy) as connection:

        def find(check, damage):
            connection.execute(f"use gold; begin; {damage}")
            try:
                return connection.execute(clean.nodes[check]["compiled_code"]).fetchall()
            finally:
                connection.rollback()

        yield find


def test_clean_data_passes_every_check(clean):
    assert [name for name, node in clean.of_type("test").items() if node["status"] != "pass"] == []


def test_every_check_is_damaged_here(clean):
    assert set(clean.of_type("test")) == {*BROKEN_RULES, *dict(DAMAGE)}


@pytest.mark.parametrize(("check", "damage"), DAMAGE)
def test_damage_is_found(findings, check, damage):
    assert findings(check, damage)


@pytest.mark.parametrize("check", BROKEN_RULES)
def test_each_invalid_row_is_named(clean, findings, check):
    table = clean.nodes[check]["attached_node"].rpartition(".")[2]
    declared = clean.nodes[check]["test_metadata"]["kwargs"]

    def problems(damage):
        return {row[-1] for row in findings(check, damage)}

    assert problems(f"insert into {table} from {table} limit 1") == {"the key repeats"}
    for column in {*declared["key"], *declared.get("required", [])} - {*declared.get("optional", [])}:
        assert f"{column} is missing" in problems(f"update {table} set {column} = null")
    for rule, assignment in zip(declared["rules"], BROKEN_RULES[check], strict=True):
        assert rule in problems(f"update {table} set {assignment}")
