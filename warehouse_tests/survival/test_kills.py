"""kill -9 at random moments of a build. KILLS=50 makes it the long suite."""

import os
import random
import signal
import subprocess
import time
from contextlib import suppress

import duckdb

from warehouse.demo.taxi_trips import parquet_bytes
from warehouse.pipeline.verify import verify
from warehouse_tests import samples

KILLS = int(os.environ.get("KILLS", "4"))
KILLS_PER_HOME = 4


def drop_new_files(warehouse, world):
    for month in ("2024-02", "2024-03"):
        for service in ("green", "yellow"):
            warehouse.drop(
                "nyc_taxi", f"{service}_tripdata_{month}.parquet", parquet_bytes(world, service, month, 60_000)
            )
    for day in range(2, 20):
        warehouse.drop("air_quality", f"{day}.csv", samples.air_day(f"2024-01-{day:02}", [day] * 24))
    warehouse.drop("economy", "more.csv", samples.rates(("2024-02-01", 1.5)))


def trips_for_a_reader(warehouse):
    with duckdb.connect(warehouse.root / "gold/current/warehouse.duckdb", read_only=True) as db:
        return db.sql("select sum(trip_count) from gold.fact_taxi_daily").fetchall()


def test_a_killed_build_harms_nothing(small_warehouse, world, tmp_path):
    clean = small_warehouse.copy(tmp_path / "clean")
    drop_new_files(clean, world)
    started = time.monotonic()
    clean.run("build", "--offline")
    duration = time.monotonic() - started
    whole_releases = [small_warehouse.gold(), clean.gold()]
    whole_counts = [trips_for_a_reader(small_warehouse), trips_for_a_reader(clean)]
    chance, kills, homes = random.Random(KILLS), 0, 0

    while kills < KILLS:
        homes += 1
        warehouse = small_warehouse.copy(tmp_path / str(homes))
        drop_new_files(warehouse, world)
        # Ever later, since each build goes on from where the last one died.
        for share in sorted(chance.uniform(0.02, 0.8) for _ in range(KILLS_PER_HOME)):
            build = warehouse.start("build", "--offline")
            with suppress(subprocess.TimeoutExpired):
                build.communicate(timeout=duration * share)
                break
            os.killpg(build.pid, signal.SIGKILL)
            build.wait()
            kills += 1
            assert warehouse.gold() in whole_releases and trips_for_a_reader(warehouse) in whole_counts

        warehouse.run("build", "--offline")
        assert warehouse.gold() == clean.gold() and trips_for_a_reader(warehouse) == whole_counts[1]
        assert warehouse.sql("from audit.ledger order by all") == clean.sql("from audit.ledger order by all")
        assert verify(warehouse.lake).faults == []
        assert not [path for path in warehouse.root.glob("inbox/**/*") if path.is_file()]
