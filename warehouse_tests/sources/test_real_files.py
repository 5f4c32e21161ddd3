"""Every file that the publishers really sent: its rows by outcome, or the cause of its refusal."""

import gzip
from datetime import date
from decimal import Decimal

import polars as pl
import pytest

from warehouse_tests.sources.samples import Read, refusal

SOURCES = {
    "nyc_taxi": "nyc_taxi",
    "openaq": "air_quality",
    "openmeteo": "weather",
    "ecb": "economy",
    "worldbank": "economy",
}


def trips(received, strays=0):
    return {"kept": received - strays} | ({"outside_file_month": strays} if strays else {})


LOADED = {
    "nyc_taxi/green_tripdata_2020-04.parquet": trips(35_644, 6),
    "nyc_taxi/green_tripdata_2022-01.parquet": trips(62_495, 4),
    "nyc_taxi/green_tripdata_2023-01.parquet": trips(68_211, 4),
    "nyc_taxi/green_tripdata_2023-02.parquet": trips(64_809, 26),
    "nyc_taxi/green_tripdata_2024-01.parquet": trips(56_551, 2),
    "nyc_taxi/green_tripdata_2024-02.parquet": trips(53_577, 6),
    "nyc_taxi/green_tripdata_2024-03.parquet": trips(57_457, 10),
    "nyc_taxi/green_tripdata_2025-01.parquet": trips(48_326, 43),
    "nyc_taxi/green_tripdata_2025-03.parquet": trips(51_539, 11),
    "nyc_taxi/samples/fhv_2020-04_sample.csv": trips(1000),
    "nyc_taxi/samples/fhvhv_2020-04_sample.csv": trips(1000),
    "nyc_taxi/samples/green_2024-03_rewritten.parquet": trips(57_457, 10),
    "nyc_taxi/samples/green_tripdata_2020-10.csv.gz": trips(95_120, 9),
    "nyc_taxi/samples/yellow_2009-01_sample.csv": trips(498),
    "nyc_taxi/samples/yellow_2020-04_sample.csv": trips(1000),
    "nyc_taxi/samples/yellow_2025-01_sample.parquet": trips(10_000, 18),
    "nyc_taxi/samples/yellow_2025-02_sample.parquet": trips(5000),
    "nyc_taxi/reference/data_reports_monthly.csv": {"kept": 824},
    "nyc_taxi/taxi_zone_lookup.csv": {"kept": 265},
    "nyc_taxi/taxi_zone_lookup_old.csv": {"kept": 265},
    "nyc_taxi/taxi_zones.zip": {"kept": 263},
    "openaq/location_2178.json": {"kept": 8},
    "openaq/location_2178_sensors.json": {"kept": 8},
    "openaq/locations_vietnam.json": {"kept": 164},
    "openaq/measurements_sensor10017217_limit5.json": {"kept": 5},
    "openaq/measurements_sensor7772024_page1_found_gt100.json": {"kept": 100},
    "openmeteo/archive_hourly_nyc_2024-01_2024-10_fahrenheit.csv": {"kept": 6600 * 3},
    "openmeteo/archive_hourly_nyc_2024.json": {"kept": 366 * 24 * 3},
    "openmeteo/archive_hourly_nyc_2025-05_fahrenheit.json": {"kept": 2 * 24 * 2},
    "openmeteo/forecast_nyc_2024-01-15.json": {"kept": 14 * 24 * 3},
    "openmeteo/forecast_nyc_2024-03-09_before_dst.json": {"kept": 14 * 24 * 3},
    "openmeteo/forecast_nyc_2024-03-10_after_dst.json": {"kept": 14 * 24 * 3},
    "ecb/EXR_D.USD.EUR.SP00.A_csvdata_2023-01_2025-10.csv": {"kept": 720},
    "ecb/data_portal_download_1999_2025-10.csv": {"kept": 6861, "missing_value": 62},
    "ecb/eurofxref-hist.zip": {"kept": 7142},
    "ecb/eurofxref.csv": {"kept": 1},
    "worldbank/gdp_9countries_2018_2024_2026-10-08.json": {"kept": 63},
    "worldbank/gdp_all_mrnev1_2026-07-13.json": {"kept": 257, "missing_country_code": 4},
    "worldbank/gdp_all_page1of2_2024-03-28.json": {"kept": 7800, "missing_value": 1969, "missing_country_code": 231},
    "worldbank/gdp_all_rows_only_no_envelope.json": {"kept": 6086, "missing_value": 202, "missing_country_code": 96},
}
# They load once their names say what they leave out.
UNNAMED = {
    "openaq/hourly_2023_old_shape.json": 2,
    "openaq/seeded_test_server/location_sensors.json": 1,
    "openaq/seeded_test_server/measurements_one_day_bounds.json": 48,
}
REFUSED = {
    **dict.fromkeys(UNNAMED, "name the file like"),
    "openaq/days_sensor10017217_limit7.json": "daily or longer means",
    "openaq/from_server_source/error_401.json": "error reply: Unauthorized",
    "openaq/from_server_source/error_410.json": "error reply: Gone",
    "openaq/locations_empty_lonlat_swapped.json": "without results",
    "openmeteo/archive_daily_brasilia.json": "daily values",
    "openmeteo/archive_daily_nyc_2024_header_removed.csv": "daily values",
    "openmeteo/forecast_daily_all_null.json": "daily values",
    "openmeteo/error_400_bad_variable.json": "error reply: Cannot initialize",
    "openmeteo/error_502.html": "web page, not data: 502",
    "openmeteo/error_504.html": "web page, not data: 504",
    "openmeteo/error_525.txt": "error code: 525",
    "openmeteo/error_daily_limit.json": "error reply: Daily API request limit",
    "openmeteo/error_overloaded.json": "error reply: The service is overloaded",
    "worldbank/countries.json": "the list of countries",
    "worldbank/error_120_http200.json": "error reply: The provided parameter value is not valid",
    "worldbank/no_match_http200.json": "without rows",
    "worldbank/page_past_end_http200.json": "without rows",
}


@pytest.fixture
def read(real):
    return lambda path, name=None: Read(SOURCES[path.partition("/")[0]], real / path, name)


def test_no_file_is_left_out(real):
    files = {path for folder in SOURCES for path in (real / folder).rglob("*.*") if path.parent.name != "archive"}
    assert files == {real / path for path in (*LOADED, *REFUSED)}


@pytest.mark.parametrize("path", LOADED)
def test_it_loads(read, path):
    rows = read(path)
    assert rows.counts == LOADED[path]
    assert rows.table == "weather" or rows.new_columns == []


@pytest.mark.parametrize("path", REFUSED)
def test_it_is_refused_with_its_cause(real, path):
    assert REFUSED[path] in refusal(SOURCES[path.partition("/")[0]], real / path)


@pytest.mark.parametrize("path", UNNAMED)
def test_it_loads_under_the_name_that_the_refusal_asks_for(read, path):
    assert read(path, "location_3_sensor_3.json").rows.height == UNNAMED[path]


@pytest.mark.parametrize(
    ("month", "count", "revenue"),
    [("01", 56_364, "1266885.01"), ("02", 53_396, "1212509.50"), ("03", 57_250, "1315803.15")],
)
def test_green_trips_and_revenue(read, month, count, revenue):
    kept = read(f"nyc_taxi/green_tripdata_2024-{month}.parquet").kept
    assert (~kept["is_reversal"]).sum() == count
    assert kept.filter("is_total_plausible")["total_usd"].sum() == Decimal(revenue)


def test_a_round_trip_through_pandas_changes_no_value(read):
    rewritten = read("nyc_taxi/samples/green_2024-03_rewritten.parquet")
    assert rewritten.rows.equals(read("nyc_taxi/green_tripdata_2024-03.parquet").rows)


def test_each_zone_has_one_shape_in_its_place(read):
    centres = {zone: place for zone, *place in read("nyc_taxi/taxi_zones.zip")["zone_id", "latitude", "longitude"]}
    assert sorted(centres) == list(range(1, 264))
    assert centres[132] == pytest.approx([40.647, -73.787], abs=0.01)  # JFK


def test_every_archive_day_loads_whole(real):
    days = {path: Read("air_quality", path) for path in (real / "openaq/archive").iterdir()}
    for path, rows in days.items():
        assert rows.counts == {"kept": len(gzip.decompress(path.read_bytes()).splitlines()) - 1}
    pm25 = pl.concat(rows.kept for rows in days.values()).filter(pollutant="pm25")
    winter, short = (pm25.filter(date=day)["value"] for day in (date(2024, 1, 15), date(2024, 3, 10)))
    assert (len(winter), round(winter.mean(), 3), len(short)) == (24, 4.146, 23)


def test_the_fahrenheit_export(read):
    kept = read("openmeteo/archive_hourly_nyc_2024-01_2024-10_fahrenheit.csv").kept
    rain, warmth = (
        kept.filter(date=date(2024, 1, 9), measure=m)["value"] for m in ("precipitation_mm", "temperature_c")
    )
    assert (rain.sum(), warmth.min(), warmth.max()) == pytest.approx((50.93, -4.78, 12.89), abs=0.005)
    assert kept.filter(date=date(2024, 3, 10), measure="temperature_c").height == 23


def test_the_ecbs_forms_agree_on_every_day(read):
    rates = pl.concat(read(path).kept for path in LOADED if path.startswith("ecb/")).select("date", "usd_per_eur")
    assert rates.n_unique() == rates["date"].n_unique()
    assert set(rates.filter(date=date(2023, 12, 29))["usd_per_eur"]) == {Decimal("1.105")}


def test_gdp_is_exact(read):
    kept = read("worldbank/gdp_9countries_2018_2024_2026-10-08.json").kept
    assert kept.filter(country_code="USA", year=2023)["gdp_usd"].item() == 27_811_517_000_000
