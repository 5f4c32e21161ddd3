"""`warehouse build` over HTTP, and what it says."""

import pytest

from warehouse.demo.faults import CutShort, Stall, Status
from warehouse.months import shift
from warehouse_tests import samples


def test_the_real_files_give_the_same_figures_over_http(warehouse, stand_ins, real, real_warehouse, monkeypatch):
    for path in real.glob("nyc_taxi/green_tripdata_2024-0[12].parquet"):
        stand_ins.publish(f"/tlc/trip-data/{path.name}", path.read_bytes())
    for name in ("taxi_zone_lookup.csv", "taxi_zones.zip"):
        stand_ins.publish(f"/tlc/misc/{name}", (real / "nyc_taxi" / name).read_bytes())
    for path in real.glob("openaq/archive/*20240[12]??.csv.gz"):
        folder = f"records/csv.gz/locationid=2178/year=2024/month={path.name[18:20]}"
        stand_ins.publish(f"/openaq-archive/{folder}/{path.name}", path.read_bytes())
    stand_ins.publish("/ecb/service/data/EXR/D.USD.EUR.SP00.A", next(real.glob("ecb/EXR*")).read_bytes())
    gdp = next(real.glob("worldbank/gdp_9countries*")).read_bytes()
    stand_ins.publish("/worldbank/v2/country/USA/indicator/NY.GDP.MKTP.CD", gdp)
    monkeypatch.setenv("WAREHOUSE_AIR_QUALITY__LOCATION_IDS", "[2178]")
    warehouse.settings('[nyc_taxi]\nservices = ["green"]')

    warehouse.run("build", "--from", "2024-01", "--to", "2024-02")

    for table in ("fact_taxi_daily", "fact_air_quality_daily", "dim_fx"):
        query = f"from gold.{table} where date between '2024-01-01' and '2024-02-28' order by all"
        assert warehouse.sql(query) == real_warehouse.sql(query) != []
    assert warehouse.sql("from dim_gdp order by all") == real_warehouse.sql("from dim_gdp order by all")
    assert warehouse.value("select count(*) from fact_weather_daily where is_complete") == 60


def test_with_no_options_it_builds_the_last_three_published_months_and_outlives_faults(warehouse, stand_ins, world):
    newest = world.last_published_month
    stand_ins.fail(f"green_tripdata_{newest}", CutShort())
    stand_ins.fail("/ecb/", Status(429, headers={"Retry-After": "1"}))
    stand_ins.fail("/worldbank/", Stall(5))
    stand_ins.fail("/open-meteo/", Status(200, b"<html><title>Maintenance</title></html>"), times=None)

    first = warehouse.run("build", status=1, WAREHOUSE_GUARDS__READ_SECONDS="2")

    assert "web page" in first.stdout and f"yellow {shift(newest, 1)} is not yet published" in first.stdout
    months = (
        "select distinct strftime(date, '%Y-%m') from fact_daily where trip_count > 0 and revenue_eur > 0 order by 1"
    )
    assert warehouse.sql(months) == [(shift(newest, -2),), (shift(newest, -1),), (newest,)]
    assert warehouse.sql("select count(pm25_mean_ugm3) > 80, count(temp_mean_c) from fact_daily") == [(True, 0)]
    assert any(alert["title"] == "bronze/weather failed" for alert in warehouse.json("status")["alerts"])

    stand_ins.heal()
    del stand_ins.requests[:]
    second = warehouse.run("build")

    assert "nyc_taxi " not in second.stdout.partition("Note")[0]
    assert warehouse.value("select count(temp_mean_c) from fact_daily") > 80
    assert not any(alert["severity"] == "error" for alert in warehouse.json("status")["alerts"])
    settled = f"month={shift(newest, -1)[5:]}"
    assert not [request for request in stand_ins.requests if settled in request.path]


def test_without_internet_it_says_so_and_names_the_way_out(warehouse):
    output = warehouse.run("build", status=1).stdout
    assert "cannot connect to 127.0.0.1" in output and "warehouse demo" in output and "--offline" in output


def test_a_bad_file_is_set_aside_and_the_rest_is_built(small):
    samples.drop_green(small, "2024-03")
    samples.drop_green(small, "2024-04", samples.parquet(samples.green_trips("2024-04").drop("total_amount")))
    small.drop("weather", "saved.json", '{"error": true, "reason": "[bold]Daily limit[/bold]"}')

    output = small.run("build", "--offline", status=1).stdout

    assert "green_tripdata_2024-04.parquet cannot be used: the required column total_amount is missing" in output
    assert "[bold]Daily limit[/bold]" in output
    assert (small.root / "inbox/weather/set_aside/saved.json").exists()
    assert small.value("select sum(trip_count) from fact_taxi_daily") == 120
    failed = [c for c in small.json("quality", status=1)["checks"] if c["severity"] == "error" and not c["passed"]]
    assert [(c["asset"], c["partition"]) for c in failed] == [("bronze/nyc_taxi", "2024-04")]
    assert "Release 2 is up to date" in small.run("build", "--offline").stdout


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--from", "2024-1"], "YYYY-MM"),
        (["--from", "2008-12"], "outside the calendar"),
        (["--from", "2024-03", "--to", "2024-01"], "is after"),
        (["--source", "taxis"], "air_quality, economy, nyc_taxi, weather"),
    ],
)
def test_bad_options_are_named_before_anything_is_written(warehouse, arguments, message):
    assert message in warehouse.run("build", *arguments, status=1).stderr
    assert not warehouse.root.exists()


def test_the_demo_is_whole_and_says_that_it_is_generated(demo_warehouse):
    output = (demo_warehouse.root / "demo.txt").read_text()
    assert "generated data" in output and "warehouse query" in output.replace("'", "") and "Problem" not in output
    assert output.strip().endswith(str(demo_warehouse.root / "report.html"))
    assert all(demo_warehouse.json("status")["release"]["rows"].values())
    assert "generated data" in demo_warehouse.run("query", "select 1").stdout
    assert {"duplicate", "outside_file_month", "sentinel"} <= {
        r for (r,) in demo_warehouse.sql("select distinct reason from quarantine")
    }


def test_real_data_is_never_fetched_into_the_demo(demo_warehouse):
    assert "holds generated data" in demo_warehouse.run("build", status=1).stderr


def test_the_demo_refuses_a_real_home(small):
    assert "something other than a demo" in small.run("demo", "--home", small.root, status=1).stderr
    assert not (small.root / "warehouse.toml").exists()
