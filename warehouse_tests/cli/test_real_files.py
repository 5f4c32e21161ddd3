"""The publishers' own files, from the inbox to a release."""

import hashlib
from datetime import date
from decimal import Decimal

import duckdb
import pytest


def test_green_january_balances(real_warehouse):
    assert real_warehouse.sql(
        "select rows_received, rows_kept, rows_rejected, rows_duplicate from audit.ledger "
        "where table_name = 'nyc_taxi' and partition = '2024-01'"
    ) == [(56_551, 56_549, 2, 0)]
    assert real_warehouse.sql(
        "select reason, count(*) from audit.quarantine "
        "where table_name = 'nyc_taxi' and partition = '2024-01' group by 1"
    ) == [("outside_file_month", 2)]


def test_trips_and_revenue(real_warehouse):
    assert real_warehouse.sql(
        "select sum(trip_count), sum(revenue_usd) from gold.fact_taxi_daily where year(date) = 2024 "
        "group by month(date) order by month(date)"
    ) == [(56_364, Decimal("1266885.01")), (53_396, Decimal("1212509.50")), (57_250, Decimal("1315803.15"))]
    assert (
        real_warehouse.value("select sum(reversal_count) from fact_taxi_daily where date::text like '2024-01%'") == 185
    )


def test_all_nine_months_load_across_their_schemas(real_warehouse):
    assert real_warehouse.value("select count(distinct date_trunc('month', date)) from gold.fact_taxi_daily") == 9
    assert real_warehouse.sql("select distinct year(pickup_at) from silver.nyc_taxi where cbd_fee_usd > 0") == [(2025,)]


@pytest.mark.parametrize("month", ["2024-01", "2024-02", "2024-03"])
def test_tlcs_own_report_agrees(real_warehouse, real, month):
    trips, farebox, minutes = duckdb.execute(
        """select "Trips Per Day", "Farebox Per Day", "Avg Minutes Per Trip" from read_csv(?, all_varchar = true)
        where "Month/Year" = ? and "License Class" = 'Green'""",
        [str(real / "nyc_taxi/reference/data_reports_monthly.csv"), month],
    ).fetchone()
    ((our_trips, our_farebox, our_minutes),) = real_warehouse.sql(
        "select sum(trip_count) / count(distinct date), sum(revenue_usd - tips_usd) / count(distinct date), "
        f"sum(duration_seconds) / sum(duration_trip_count) / 60 from fact_taxi_daily where date::text like '{month}%'"
    )
    assert our_trips == pytest.approx(float(trips.replace(",", "")), rel=0.005)
    assert our_farebox == pytest.approx(float(farebox.replace(",", "")), rel=0.01)
    assert our_minutes == pytest.approx(float(minutes), abs=0.5)


def test_new_years_day_takes_the_rate_of_the_friday_before(real_warehouse):
    assert real_warehouse.sql("select usd_per_eur, rate_date from gold.dim_fx where date = '2024-01-01'") == [
        (Decimal("1.105"), date(2023, 12, 29))
    ]
    assert real_warehouse.sql(
        "select sum(revenue_usd), round(sum(revenue_eur), 2) from gold.fact_taxi_daily where date = '2024-01-01'"
    ) == [(Decimal("28366.71"), Decimal("25671.23"))]


def test_fahrenheit_weather(real_warehouse):
    assert real_warehouse.sql(
        "select round(precipitation_mm, 2), round(temp_min_c, 2), round(temp_max_c, 2), wind_max_kmh "
        "from gold.fact_weather_daily where date = '2024-01-09'"
    ) == [(50.93, -4.78, 12.89, None)]
    assert real_warehouse.value("select hours_observed from gold.fact_weather_daily where date = '2024-03-10'") == 23


def test_air_quality_days_are_new_york_days(real_warehouse):
    assert real_warehouse.sql(
        "select round(mean_value, 3), hours_observed from gold.fact_air_quality_daily "
        "where location_id = 2178 and pollutant = 'pm25' and date in ('2024-01-15', '2024-03-10') order by date"
    ) == [(4.146, 24), (3.883, 23)]


def test_gdp(real_warehouse):
    assert (
        real_warehouse.value("select gdp_usd from gold.dim_gdp where country_code = 'USA' and year = 2023")
        == 27_811_517_000_000
    )


def test_zones_join_without_multiplying_rows(real_warehouse):
    assert real_warehouse.sql("select count(*), count(distinct zone_id), count(latitude) from dim_zone") == [
        (265, 265, 263)
    ]
    assert real_warehouse.sql("select borough, zone_name from dim_zone where zone_id = 265") == [
        ("N/A", "Outside of NYC")
    ]


def test_what_was_never_loaded_is_null_and_a_check_says_so(real_warehouse):
    assert real_warehouse.sql(
        "select green_trip_count > 0, yellow_trip_count, trip_count from gold.fact_daily where date = '2024-01-15'"
    ) == [(True, None, None)]
    warnings = [c for c in real_warehouse.json("quality")["checks"] if c["name"] == "sources_are_loaded"]
    assert any(c["partition"] == "2024-01" and "yellow" in c["detail"] and not c["passed"] for c in warnings)


def test_a_trace_reaches_the_publishers_bytes(real_warehouse, real):
    where = "date = '2024-01-15' and pickup_zone_id = 74"
    found = real_warehouse.json("trace", "fact_taxi_daily", "--where", where, "--raw")
    (gold,), (trips, rates) = found["rows"], found["silver"]
    assert trips["row_count"] == gold["trip_count"] + gold["reversal_count"] == 391
    assert round(sum(row["sent"]["total_amount"] for row in trips["raw_rows"]), 2) == gold["revenue_usd"]
    published = (real / "nyc_taxi/green_tripdata_2024-01.parquet").read_bytes()
    assert [file["sha256"] for file in trips["files"]] == [hashlib.sha256(published).hexdigest()]
    assert [row["usd_per_eur"] for row in rates["rows"]] == [1.0945]


def test_verify_passes(real_warehouse):
    found = real_warehouse.json("verify")
    assert found["faults"] == [] and found["bronze_files"] > 100
