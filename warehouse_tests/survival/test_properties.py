"""Seeded properties."""

import random
from collections import Counter
from datetime import datetime

import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from warehouse.cli.graph import gold_graph
from warehouse.demo.taxi_trips import parquet_bytes
from warehouse.orchestration.dbt import run_dbt
from warehouse.pipeline.gold import build_gold
from warehouse_tests import samples
from warehouse_tests.support import Warehouse

PICKUPS = [datetime(2024, 3, 1), datetime(2024, 3, 10, 1, 59), datetime(2024, 4, 1), datetime(2008, 12, 31), None]
TOTALS = [10.0, -10.0, 0.0, 1e12, float("nan"), None]
TRIPS = st.lists(
    st.tuples(st.sampled_from(PICKUPS), st.sampled_from(TOTALS), st.sampled_from([74, 999, None])), max_size=25
)
READINGS = st.lists(st.sampled_from(["1.5", "2", "-999", "", "5000"]), min_size=1, max_size=30)
AIR_FILES = st.lists(st.tuples(st.sampled_from(["2024-01-30", "2024-01-31", "2024-02-01"]), READINGS), max_size=4)


@settings(max_examples=25, derandomize=True, deadline=None, database=None)
@given(TRIPS, AIR_FILES)
def test_every_row_received_is_accounted_for_exactly_once(tmp_path_factory, trips, air_files):
    warehouse = Warehouse(tmp_path_factory.mktemp("home"))
    trips = [(PICKUPS[0], 5.0, 1), *trips]
    pickups, totals, zones = zip(*trips, strict=True)
    frame = samples.green_trips(
        "2024-03",
        len(trips),
        lpep_pickup_datetime=pl.Series(pickups),
        lpep_dropoff_datetime=datetime(2024, 3, 20),
        total_amount=pl.Series(totals),
        PULocationID=pl.Series(zones),
    )
    samples.drop_green(warehouse, "2024-03", samples.parquet(frame))
    contents = {samples.air_day(day, ["1", *values]) for day, values in air_files}
    for number, content in enumerate(sorted(contents)):
        warehouse.drop("air_quality", f"{number}.csv", content)

    assert warehouse.load() == []

    rows = Counter(
        warehouse.sql(
            "select source_file, source_row from silver.nyc_taxi "
            "union all select source_file, source_row from silver.openaq "
            "union all select source_file, source_row from audit.quarantine"
        )
    )
    received = warehouse.sql("select source_file, sum(rows_received) from audit.ledger group by 1")
    assert rows == Counter((file, row) for file, count in received for row in range(1, count + 1))
    assert rows.total() == len(trips) + sum(content.count("\n") - 1 for content in contents)
    assert warehouse.value("select bool_and(rows_received = rows_kept + rows_rejected + rows_duplicate) from ledger")
    in_march = {str(trip) for trip in trips if trip[0] and trip[0].month == 3}
    assert warehouse.value("select count(*) from silver.nyc_taxi") == len(in_march)


def test_any_order_of_arrival_gives_the_same_gold_as_one_build(tmp_path, world):
    ozone = "location_id,sensors_id,datetime,parameter,units,value\n"
    files = [
        *(
            ("nyc_taxi", f"{s}_tripdata_{m}.parquet", parquet_bytes(world, s, m))
            for s in ("green", "yellow")
            for m in ("2024-01", "2024-02")
        ),
        ("economy", "december.csv", samples.rates(("2023-12-29", 1.1))),
        ("economy", "january.csv", samples.rates(("2024-01-10", 1.2), ("2024-01-31", 1.3))),
        ("weather", "january.csv", samples.weather("2024-01-30", 48)),
        ("weather", "february.csv", samples.weather("2024-02-01", 48, celsius=3)),
        # January's highest window ends in February.
        (
            "air_quality",
            "january.csv",
            ozone + "".join(f"1,2,2024-01-31T{h:02}:00:00-05:00,o3,ppm,0.02\n" for h in range(24)),
        ),
        (
            "air_quality",
            "february.csv",
            ozone + "".join(f"1,2,2024-02-01T{h:02}:00:00-05:00,o3,ppm,0.09\n" for h in range(1, 24)),
        ),
    ]

    def gold_after(name, *arrivals):
        warehouse = Warehouse(tmp_path / name)
        for group in arrivals:
            for file in group:
                warehouse.drop(*file)
            assert warehouse.load() == []
            assert build_gold(warehouse.lake, gold_graph(), run_dbt).errors == []
        return warehouse.gold()

    at_once = gold_after("at once", files)
    # The second order is the first reversed, so that each pair of files comes both ways round.
    random.Random(7).shuffle(files)
    groups = [files[:3], files[3:7], files[7:]]
    assert gold_after("forwards", *groups) == gold_after("backwards", *reversed(groups)) == at_once
