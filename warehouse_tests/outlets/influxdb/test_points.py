"""The writer against influxd, on a copy of gold's weather that each test revises."""

import shutil
from dataclasses import replace
from datetime import date, timedelta
from itertools import count

import pytest

from warehouse.errors import WarehouseError
from warehouse.months import midnight, today
from warehouse.outlets.influxdb.points import MEASUREMENTS
from warehouse.outlets.influxdb.write import write
from warehouse.storage import views

DAY = date(2023, 1, 15)


class Weather:
    def __init__(self, warehouse, source):
        self.warehouse, self.release, self.numbers = warehouse, source.releases.published(), count()
        self.db = views.connect()
        self.db.execute(f"attach {views.quoted(source.releases.database(self.release))} as demo (read_only)")
        self.db.execute("create schema gold")
        self.revise("create table {table} as from demo.{table} where year(date) = 2023")

    def revise(self, sql):
        """Runs it on both tables if it names {table}, and makes the result a new release."""
        for statement in {sql.format(table=f"gold.{measurement.table}") for measurement in MEASUREMENTS}:
            self.db.execute(statement)
        self.release = replace(self.release, sha256=str(next(self.numbers)))

    def write(self):
        return write(self.warehouse.lake, self.release, self.db)

    def differences(self, bucket):
        """The times at which the server's points are not exactly gold's rows."""
        wrong = set()
        for measurement, time in zip(MEASUREMENTS, ("date", "epoch(hour_start_utc)::bigint"), strict=True):
            rows = self.db.execute(f"select {time}, {', '.join(measurement.fields)} from gold.{measurement.table}")
            gold = {(midnight(at).timestamp() if time == "date" else at, *rest) for at, *rest in rows.fetchall()}
            points = bucket.query(f"select * from {measurement.name} where location = 'new_york'")
            held = {(point["time"], *map(point.get, measurement.fields)) for point in points}
            assert len(held) == len(points)
            wrong |= {row[0] for row in gold ^ held}
        return wrong


@pytest.fixture
def weather(warehouse, demo_warehouse, bucket):
    weather = Weather(warehouse, demo_warehouse.lake)
    yield weather
    weather.db.close()


@pytest.fixture
def written(weather, bucket):
    weather.write()
    bucket.requests.clear()
    return weather


def test_points_equal_gold_and_come_in_batches(weather, bucket, monkeypatch):
    monkeypatch.setenv("WAREHOUSE_INFLUXDB__BATCH_SIZE", "500")
    facts = weather.write()
    assert not weather.differences(bucket)
    sizes = [len(body.splitlines()) for body in bucket.sent("write")]
    assert max(sizes) == 500 and sum(sizes) == facts["points"] > 1400
    assert not bucket.sent("delete")


def test_a_whole_number_stays_a_float(weather, bucket):
    weather.revise("update gold.fact_weather_daily set precipitation_mm = 0")
    weather.write()
    types = {row["fieldKey"]: row["fieldType"] for row in bucket.query("show field keys from weather_daily")}
    assert [types[name] for name in ("precipitation_mm", "hours_observed", "is_complete")] == [
        "float",
        "integer",
        "boolean",
    ]


def test_a_rerun_changes_nothing_and_refills_an_emptied_bucket(written, bucket):
    written.write()
    assert not written.differences(bucket)
    bucket.query("delete from weather_hourly")
    written.write()
    assert not written.differences(bucket)


def test_a_new_release_sends_only_what_changed(written, bucket):
    written.revise(f"update gold.fact_weather_daily set temp_max_c = 33.5, hours_forecast = 2 where date = '{DAY}'")
    assert written.write()["points_written"] == 1
    assert len(bucket.requests) == 1
    assert not written.differences(bucket)


@pytest.mark.parametrize(
    "revision",
    [
        "update {table} set precipitation_mm = null where day(date) in (3, 20)",
        "delete from {table} where day(date) in (3, 20)",
        "delete from {table}",
    ],
)
def test_what_gold_no_longer_has_is_deleted_and_other_series_are_not(written, bucket, revision):
    bucket.put(f"weather_daily,location=boston,source=Open-Meteo temp_max_c=1 {midnight(DAY).timestamp():.0f}")
    written.revise(revision)
    assert written.write()["outdated_points_deleted"] > 0
    assert not written.differences(bucket)
    assert len(bucket.sent("delete")) == len(MEASUREMENTS)
    assert len(bucket.query("select * from weather_daily where location = 'boston'")) == 1


@pytest.mark.parametrize("succeeding", range(5))
def test_a_write_cut_short_is_mended_even_by_a_return_to_the_old_release(written, bucket, monkeypatch, succeeding):
    monkeypatch.setenv("WAREHOUSE_INFLUXDB__BATCH_SIZE", "700")
    written.revise("delete from {table} where day(date) = 3")
    written.revise("insert into gold.fact_weather_daily by name select date '2023-06-01' as date, 9 as temp_max_c")
    bucket.fault = lambda _: (503, "down", {}) if len(bucket.requests) > succeeding else None
    with pytest.raises(WarehouseError, match="503"):
        written.write()
    bucket.fault = lambda _: None
    written.revise("create or replace table {table} as from demo.{table} where year(date) = 2023")
    written.write()
    assert not written.differences(bucket)


def test_a_server_that_cannot_delete_fails_until_that_is_accepted(written, bucket, monkeypatch):
    bucket.fault = lambda endpoint: (404, "not found", {}) if endpoint == "delete" else None
    written.revise(f"update gold.fact_weather_daily set temp_min_c = null where date = '{DAY}'")
    written.revise("update gold.fact_weather_daily set temp_max_c = 40")
    with pytest.raises(WarehouseError, match=r"from 2023-01-15.*influxdb\.delete"):
        written.write()
    assert written.differences(bucket) == {midnight(DAY).timestamp()}

    monkeypatch.setenv("WAREHOUSE_INFLUXDB__DELETE", "false")
    assert written.write()["outdated_points_left"] == 1

    monkeypatch.delenv("WAREHOUSE_INFLUXDB__DELETE")
    bucket.fault = lambda _: None
    written.write()
    assert not written.differences(bucket)


def test_a_partial_write_fails_and_the_other_points_arrive(weather, bucket):
    bucket.put(f'weather_daily,location=other temp_max_c="warm" {midnight(DAY).timestamp():.0f}')
    for _ in range(2):
        with pytest.raises(WarehouseError, match="field type conflict"):
            weather.write()
    assert len(bucket.query("select * from weather_hourly")) > 1400


def test_a_bucket_that_expires_needs_last_days(weather, bucket, monkeypatch):
    bucket.query(f"alter retention policy autogen on {bucket.name} duration 30d shard duration 1d")
    weather.revise(f"update gold.fact_weather_daily set date = '{today() - timedelta(days=2)}' where date = '{DAY}'")
    with pytest.raises(WarehouseError, match=r"influxdb\.last_days"):
        weather.write()
    monkeypatch.setenv("WAREHOUSE_INFLUXDB__LAST_DAYS", "29")
    assert weather.write()["points"] == len(bucket.query("select * from weather_daily")) == 1
    assert not bucket.sent("delete")


def test_passing_faults_are_tried_again_after_the_wait_asked_for(weather, bucket, monkeypatch):
    waits = []
    monkeypatch.setattr("tenacity.nap.time.sleep", waits.append)
    faults = [(429, "slow down", {"Retry-After": "7"}), (0, "", {}), (503, "starting", {})]
    bucket.fault = lambda _: faults.pop(0) if faults else None
    weather.write()
    assert waits == [7, 0, 0]
    assert not weather.differences(bucket)


@pytest.mark.parametrize(
    ("name", "value", "message", "requests"),
    [
        ("TOKEN", "wrong", r"401.*influxdb\.token", 1),
        ("BUCKET", "absent", "404.*bucket must exist", 1),
        ("URL", "http://127.0.0.1:9", "does not answer.*refused", 0),
        ("URL", "http://127.0.0.1:port", "does not answer", 0),
    ],
)
def test_a_wrong_setting_is_named(weather, bucket, monkeypatch, name, value, message, requests):
    monkeypatch.setenv(f"WAREHOUSE_INFLUXDB__{name}", value)
    with pytest.raises(WarehouseError, match=message):
        weather.write()
    assert len(bucket.requests) == requests


def test_a_lost_record_costs_one_whole_write(written, bucket):
    shutil.rmtree(written.warehouse.root / "state" / "influxdb")
    written.revise("update {table} set precipitation_mm = 1.5 where day(date) = 3")
    facts = written.write()
    assert facts["points_written"] == facts["points"]
    assert not written.differences(bucket)


def test_generated_data_is_a_series_of_its_own(weather, bucket):
    weather.warehouse.settings("generated_data = true")
    weather.write()
    assert {point["source"] for point in bucket.query("select * from weather_daily")} == {"generated data"}


def test_another_programs_200_is_not_taken_for_a_write(weather, bucket):
    bucket.fault = lambda endpoint: (200, "Sign in", {})
    with pytest.raises(WarehouseError, match="answered 200"):
        weather.write()
    bucket.fault = lambda endpoint: None
    weather.write()
    assert not weather.differences(bucket)
