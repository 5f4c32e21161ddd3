from datetime import datetime, timedelta
from decimal import Decimal

import polars as pl
import pytest

from warehouse.sources.nyc_taxi import trips as trip_files
from warehouse_tests.sources.samples import Read, parquet

NOON = datetime(2024, 1, 15, 12)


def trip(start=NOON, seconds=600, **changes):
    return {
        "VendorID": 2,
        "tpep_pickup_datetime": start,
        "tpep_dropoff_datetime": (start or NOON) + timedelta(seconds=seconds),
        "passenger_count": 1,
        "trip_distance": 2.0,
        "PULocationID": 100,
        "DOLocationID": 200,
        "fare_amount": 10.0,
        "extra": 0.0,
        "tip_amount": 2.0,
        "total_amount": 12.0,
    } | changes


def read(*trips, month="2024-01"):
    return Read("nyc_taxi", parquet(pl.DataFrame(trips)), f"yellow_tripdata_{month}.parquet")


def test_only_what_cannot_be_placed_is_rejected():
    first, after, second = datetime(2024, 1, 1), datetime(2024, 2, 1), timedelta(seconds=1)
    rows = read(trip(first - second), trip(first), trip(after - second), trip(after), trip(None))
    assert rows.reasons == ["outside_file_month", None, None, "outside_file_month", "missing_pickup_time"]
    assert (rows.index, rows["source_row"]) == ({"2024-01": 5}, [2, 3])


def test_a_trip_with_nothing_but_a_pickup_time_is_kept_and_flagged():
    bare = dict.fromkeys(trip()) | {"tpep_pickup_datetime": NOON}
    row = read(trip(), bare).kept.row(1, named=True)
    assert {name: value for name, value in row.items() if value} == {
        "service": "yellow",
        "pickup_at": NOON,
        "pickup_zone_id": 264,
        "dropoff_zone_id": 264,
        "source_row": 2,
    }


def test_a_zone_that_tlc_does_not_have_is_the_unknown_zone():
    assert read(*(trip(PULocationID=zone) for zone in (0, 1, 265, 266)))["pickup_zone_id"] == [264, 1, 265, 264]


def test_duration_is_plausible_over_0_and_up_to_180_minutes():
    rows = read(*(trip(seconds=seconds) for seconds in (-1, 0, 1, 10_800, 10_801)))
    assert rows["duration_seconds"] == [-1, 0, 1, 10_800, 10_801]
    assert rows["is_duration_plausible"] == [False, False, True, True, False]


def test_a_drop_off_in_the_year_3019_is_only_implausible():
    rows = read(trip(tpep_dropoff_datetime=datetime(3019, 1, 1)))
    assert rows["duration_seconds", "is_duration_plausible"] == [(None, False)]


def test_distance_is_plausible_over_0_and_up_to_200_miles_and_80_mph():
    cases = {
        (0.0, 600): False,
        (0.01, 600): True,
        (200.0, 10_000): True,
        (200.01, 10_000): False,
        (20.0, 900): True,
        (20.01, 900): False,
        (5.0, 0): True,
    }
    rows = read(*(trip(seconds=seconds, trip_distance=miles) for miles, seconds in cases))
    assert rows["distance_miles", "is_distance_plausible"] == [(case[0], flag) for case, flag in cases.items()]


@pytest.mark.parametrize("name", ["fare", "tip", "total"])
def test_each_amount_is_plausible_within_2000_dollars_either_way(name):
    rows = read(*(trip(**{f"{name}_amount": usd}) for usd in (2000.0, 2000.01, -2000.0, -2000.01, 5e10, float("nan"))))
    assert rows[f"is_{name}_plausible"] == [True, False, True, False, False, False]
    assert all(all(rows[f"is_{other}_plausible"]) for other in {"fare", "tip", "total"} - {name})


def test_a_reversal_is_a_negative_total_and_is_kept():
    rows = read(*(trip(total_amount=usd) for usd in (-0.01, -1e-9, 0.0)), trip(fare_amount=-5.0))
    assert rows["is_reversal"] == [True, False, False, False]


@pytest.mark.parametrize("kind", [pl.Float64, pl.Float32])
def test_money_is_exact_to_the_cent(kind):
    cents = range(1, 20_000)
    frame = pl.DataFrame([trip()]).drop("total_amount").join(pl.DataFrame({"total_amount": cents}), how="cross")
    rows = Read("nyc_taxi", parquet(frame.with_columns((pl.col("total_amount") / 100).cast(kind))))
    assert rows["total_usd"] == [Decimal(cent) / 100 for cent in cents]


@pytest.mark.parametrize(
    ("start", "end", "minutes"),
    [
        ("2024-03-10 01:50", "2024-03-10 03:10", 20),
        ("2024-03-10 01:59:59", "2024-03-10 03:00:59", 1),
        ("2024-03-10 01:40", "2024-03-10 01:59", 19),
        ("2024-03-10 03:00", "2024-03-10 03:10", 10),
        ("2024-03-09 01:50", "2024-03-09 03:10", 80),
        ("2024-11-03 01:50", "2024-11-03 01:10", 20),
        ("2024-11-03 00:50", "2024-11-03 02:00", 130),
        ("2024-11-03 00:50", "2024-11-03 01:10", 20),
        ("2024-11-03 01:50", "2024-11-03 02:10", 20),
        ("2024-11-03 02:10", "2024-11-03 01:50", -20),
        ("2024-11-04 01:50", "2024-11-04 01:10", -40),
        ("2020-10-31 23:59", "2020-11-01 02:00", 181),
    ],
)
def test_duration_is_the_time_that_passed_across_a_clock_change(start, end, minutes):
    rows = read(trip(datetime.fromisoformat(start), tpep_dropoff_datetime=datetime.fromisoformat(end)), month=start[:7])
    assert rows["duration_seconds"] == [minutes * 60]


@pytest.mark.parametrize("batch_rows", [1, 2, 100])
def test_a_duplicate_equals_an_earlier_row_in_every_column(monkeypatch, batch_rows):
    monkeypatch.setattr(trip_files, "BATCH_ROWS", batch_rows)
    no_count = trip(passenger_count=None)
    rows = read(trip(), no_count, trip(extra=0.5), trip(), no_count, trip())
    assert rows.reasons == [None, None, None, "duplicate", "duplicate", "duplicate"]


@pytest.mark.parametrize("name", ["__index_level_0__", "Unnamed: 0"])
def test_row_numbers_from_pandas_hide_no_duplicate(name):
    rows = read(trip(**{name: 0}), trip(**{name: 1}))
    assert (rows.reasons, rows.new_columns) == ([None, "duplicate"], [])


def test_the_limits_are_settings(monkeypatch):
    monkeypatch.setenv("WAREHOUSE_NYC_TAXI__MAX_MINUTES", "10")
    assert read(trip(seconds=600), trip(seconds=601))["is_duration_plausible"] == [True, False]
