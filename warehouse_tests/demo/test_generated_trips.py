import io
import zipfile
from datetime import date, datetime, timedelta
from pathlib import Path

import polars as pl
import pytest
import shapefile
import shapely

from warehouse.demo import taxi_report, zone_shapes, zones
from warehouse.demo.taxi_trips import parquet_bytes, trips
from warehouse.demo.world import World

WORLD = World(today=date(2026, 11, 16))
REAL = Path(__file__).parents[2].parent / "shared/real/nyc_taxi"
needs_originals = pytest.mark.skipif(not REAL.is_dir(), reason="TLC's original files are not present")
PICKUP, DROPOFF = pl.col("tpep_pickup_datetime"), pl.col("tpep_dropoff_datetime")


@needs_originals
@pytest.mark.parametrize("month", ["2020-04", "2022-01", "2023-01", "2023-02", "2024-03", "2025-01"])
def test_green_schema_equals_the_original(month):
    generated = pl.read_parquet_schema(io.BytesIO(parquet_bytes(WORLD, "green", month, 50)))
    original = pl.read_parquet_schema(REAL / f"green_tripdata_{month}.parquet")
    assert list(generated.items()) == list(original.items())


@needs_originals
@pytest.mark.parametrize(
    "sample",
    [
        "yellow_2009-01_sample.csv",
        "yellow_2020-04_sample.csv",
        "yellow_2025-02_sample.parquet",
        "fhv_2020-04_sample.csv",
        "fhvhv_2020-04_sample.csv",
    ],
)
def test_column_names_equal_the_samples(sample):
    service, month, _ = sample.split("_")
    scan = pl.scan_csv if sample.endswith(".csv") else pl.scan_parquet
    assert trips(WORLD, service, month, 5).columns == scan(REAL / "samples" / sample).collect_schema().names()


@pytest.mark.parametrize("rows", [0, 1, 1001])
@pytest.mark.parametrize(
    "file",
    ["yellow 2009-01", "yellow 2010-02", "yellow 2012-12", "green 2026-06", "fhv 2015-01", "fhvhv 2025-03"],
)
def test_every_layout_has_the_rows_asked_for(file, rows):
    assert pl.read_parquet(parquet_bytes(WORLD, *file.split(), rows)).height == rows


def test_bytes_depend_on_the_seed_and_not_on_today():
    file = parquet_bytes(WORLD, "green", "2024-01")
    assert file == parquet_bytes(World(today=date(2025, 1, 1)), "green", "2024-01")
    assert file != parquet_bytes(World(seed=1), "green", "2024-01")


def test_a_small_file_has_every_kind_of_dirt():
    frame = trips(WORLD, "yellow", "2024-01", 1001)
    flaws = {
        "before the month": PICKUP.dt.date() < date(2024, 1, 1),
        "after the month": PICKUP.dt.date() > date(2024, 1, 31),
        "reversal": (PICKUP.shift(-1) == PICKUP) & (pl.col("total_amount").rolling_sum(2).shift(-1).abs() < 0.001),
        "null passengers": pl.col("passenger_count").is_null() & (pl.col("payment_type") == 0),
        "zero distance": pl.col("trip_distance") == 0,
        "huge distance": pl.col("trip_distance") > 100,
        "ends before start": DROPOFF < PICKUP,
        "meter left on": timedelta(hours=23) <= DROPOFF - PICKUP,
        "zone 264": pl.col("PULocationID") == 264,
        "zone 265": pl.col("DOLocationID") == 265,
        "absurd total": pl.col("total_amount") > 10_000,
        "duplicate": pl.struct(pl.all()).is_duplicated(),
    }
    assert [name for name, flaw in flaws.items() if frame.filter(flaw).is_empty()] == []


def test_no_time_falls_in_the_hour_that_spring_skips():
    frame = trips(WORLD, "yellow", "2024-03", 100_000)
    times = pl.concat([frame["tpep_pickup_datetime"], frame["tpep_dropoff_datetime"]]).dt.truncate("1h")
    assert [datetime(2024, 3, 10, hour) in times for hour in (1, 2, 3)] == [True, False, True]


@pytest.mark.parametrize("month", ["2022-02", "2025-01", "2026-08"])
@pytest.mark.parametrize(("service", "name"), [("yellow", "Yellow"), ("green", "Green"), ("fhv", "FHV - (B|L)")])
def test_the_report_agrees_with_the_files(service, name, month):
    report = pl.read_csv(taxi_report.report_csv(WORLD), infer_schema=False)
    rows = report.filter(pl.col("Month/Year") == month, pl.col("License Class").str.contains(name))
    frame, days = trips(WORLD, service, month), 28 if month.endswith("02") else 31

    def reported(column):
        return rows[column].str.replace_all(",", "").cast(int).sum() * days

    assert reported("Trips Per Day") == pytest.approx(frame.height, rel=0.01)
    if service != "fhv":
        sane = frame.filter(pl.col("total_amount") < 10_000)
        takings = (sane["total_amount"] - sane["tip_amount"]).sum()
        assert reported("Farebox Per Day") == pytest.approx(takings, rel=0.01)


@needs_originals
def test_zones_have_their_true_boroughs():
    generated, original = pl.read_csv(zones.lookup_csv()), pl.read_csv(REAL / "taxi_zone_lookup.csv")
    assert generated.drop("Zone").equals(original.drop("Zone"))


def test_shapes_repeat_ids_as_tlc_does_and_never_overlap():
    archive = zipfile.ZipFile(io.BytesIO(zone_shapes.shapefile_zip()))
    reader = shapefile.Reader(**{part: io.BytesIO(archive.read(f"taxi_zones.{part}")) for part in ("shp", "dbf")})
    ids = [record["LocationID"] for record in reader.records()]
    assert (len(ids), ids.count(56), ids.count(103), ids.count(57)) == (263, 2, 3, 0)
    shapes = [shapely.geometry.shape(shape) for shape in reader.shapes()]
    assert shapely.union_all(shapes).area == pytest.approx(shapely.area(shapes).sum(), rel=1e-4)
    assert list(reader.bbox) == pytest.approx([913_000, 120_000, 1_067_000, 273_000], abs=2000)
