"""Finding out why a number moved, and putting it right."""

import hashlib

from warehouse_tests import samples

JANUARY = "select sum(revenue_usd) from gold.fact_taxi_daily where month(date) = 1"


def test_trace_air_shows_the_rejected_reading(small_warehouse):
    (air,) = small_warehouse.json("trace", "fact_air_quality_daily", "--where", "date = '2024-01-01'", "--raw")[
        "silver"
    ]
    assert (air["row_count"], air["reasons"]) == (23, {"sentinel": 1})
    assert air["quarantined_rows"][0]["source_row"] == 24 and air["raw_rows"][-1]["sent"]["value"] == "-999"
    assert air["files"][0]["origin"] == "inbox/air_quality/air.csv"


def test_trace_weather_takes_the_rain_of_the_next_days_first_label(small_warehouse):
    found = small_warehouse.json("trace", "gold.fact_weather_daily", "--where", "date = '2024-01-01'")
    rain = [row for row in found["silver"][0]["rows"] if row["measure"] == "precipitation_mm"]
    assert [row["source_row"] for row in rain] == list(range(2, 26))
    assert sum(row["value"] for row in rain) == found["rows"][0]["precipitation_mm"] == 12


def test_trace_explains_its_own_limits(small_warehouse):
    assert "fact_taxi_daily" in small_warehouse.run("trace", "nope", "--where", "true", status=1).stderr
    assert "nope" in small_warehouse.run("trace", "fact_taxi_daily", "--where", "nope = 1", status=1).stderr


def test_a_wrong_republication_is_found_rolled_back_and_withdrawn(small):
    trips = samples.green_trips("2024-01", total=99.0)
    wrong = samples.parquet(trips.vstack(trips.head(1)).vstack(samples.green_trips("2023-06", rows=1)))
    sha256 = hashlib.sha256(wrong).hexdigest()
    samples.drop_green(small, "2024-01", wrong)
    small.run("build", "--offline")
    assert small.value(JANUARY) == 3960

    moved = small.json("diff")
    (daily,) = [move for move in moved["moves"] if move["table"] == "fact_taxi_daily"]
    assert (daily["month"], daily["figures"]["revenue_usd"]) == ("2024-01", [400, 3960])
    assert "trip_count" not in daily["figures"] and sha256[:12] in daily["causes"][0]["what"]
    assert "revenue_usd 400.00 -> 3,960.00" in small.run("diff", 1, 2).stdout
    traced = small.run("trace", "fact_taxi_daily", "--where", "date = '2024-01-01'").stdout
    assert sha256 in traced and "1 duplicate" in traced
    # No gold row, and the quarantine says why.
    assert "1 outside_file_month" in small.run("trace", "fact_taxi_daily", "--where", "date = '2023-06-01'").stdout

    small.run("rollback")
    assert small.value(JANUARY) == 400 and (small.root / "gold/current").resolve().name == "1"
    assert [release["is_current"] for release in small.json("releases")] == [True, False]
    (old,) = small.json("trace", "fact_taxi_daily", "--where", "date = '2024-01-01'")["silver"][:1]
    assert {row["total_usd"] for row in old["rows"]} == {10}
    assert small.value("select max(total_usd) from silver.nyc_taxi") == 99

    assert "2 files match" in small.run("withdraw", "green_tripdata_2024-01.parquet", status=1).stderr
    small.run("withdraw", sha256[:12], "--reason", "fares times ten")
    small.run("build", "--offline")
    assert small.value(JANUARY) == 400 and not small.json("status")["rolled_back"]
    assert (small.root / f"bronze/nyc_taxi/{sha256}.parquet").read_bytes() == wrong


def test_diff_names_the_setting_that_moved_a_figure(small):
    small.settings("[nyc_taxi]\nmax_minutes = 5")
    small.run("build", "--offline", "--from", "2024-02", "--to", "2024-02")
    output = small.run("diff").stdout
    assert "because nyc_taxi 2024-02: a rule changed, from max_minutes 180 to max_minutes 5" in output
    assert output.count("fact_taxi_daily: duration_seconds 24,000 -> NULL") == 1
    assert small.json("status")["outstanding"]["silver"] == {"nyc_taxi": ["2024-01"]}


def test_verify_finds_changed_bytes_in_every_layer(small):
    next(small.root.glob("bronze/economy/*.csv")).write_text("changed")
    samples.green_trips("2024-01", rows=3).write_parquet(next(small.root.glob("silver/nyc_taxi/*2024-01/*/*kept/*")))
    database = small.root / "gold/current/warehouse.duckdb"
    database.chmod(0o644)
    database.write_bytes(database.read_bytes() + b"x")
    faults = "\n".join(small.json("verify", status=1)["faults"])
    assert (
        "inbox/economy/rates.csv" in faults
        and "has 3 rows, where the ledger says 40" in faults
        and "release 1" in faults
    )
