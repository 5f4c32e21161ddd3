import pytest

from warehouse.errors import WarehouseError
from warehouse.outlets.influxdb.contract import OUTLET
from warehouse.storage.home import Home


def test_it_is_off_without_a_server_and_runs_at_seven(warehouse):
    assert not OUTLET.is_on(Home())
    assert OUTLET.schedule(Home()) == ("0 7 * * *", "America/New_York")
    warehouse.settings('[influxdb]\nurl = "http://127.0.0.1:9"\ntime = "18:05"\ntime_zone = "Asia/Tashkent"')
    assert OUTLET.is_on(Home())
    assert OUTLET.schedule(Home()) == ("5 18 * * *", "Asia/Tashkent")


@pytest.mark.parametrize(
    "line",
    ['time = "7am"', 'time_zone = "Mars"', r'token = "hush\nhush"', 'url = "http://me:hush@db"', "location = 'a\"b'"],
)
def test_a_bad_setting_is_named_and_not_quoted(warehouse, line):
    warehouse.settings(f"[influxdb]\n{line}")
    with pytest.raises(WarehouseError, match=f"influxdb.{line.split()[0]}:") as fault:
        OUTLET.is_on(Home())
    assert "hush" not in str(fault.value)


def test_the_bucket_follows_a_build_a_refusal_and_a_rollback(real_warehouse, real, bucket, tmp_path):
    warehouse = real_warehouse.copy(tmp_path / "home")

    def hours():
        return bucket.query("select count(is_forecast) from weather_hourly")[0]["count"]

    before = warehouse.value("select count(*) from gold.fact_weather_hourly")
    warehouse.drop("weather", "may.json", real / "openmeteo" / "archive_hourly_nyc_2025-05_fahrenheit.json")
    warehouse.run("build", "--offline")
    assert hours() == warehouse.value("select count(*) from gold.fact_weather_hourly") > before

    bucket.fault = lambda _: (401, f"{bucket.token} has expired", {})
    output = warehouse.run("rollback", status=None).stdout
    assert "401" in output and bucket.token not in output
    assert [failure.step for failure in warehouse.lake.home.journal.failures()] == [OUTLET.asset]

    bucket.fault = lambda _: None
    warehouse.run("rollback", "1")
    assert hours() == before
    assert not warehouse.lake.home.journal.failures()
