import pytest

from warehouse.demo import taxi_trips
from warehouse.demo.faults import CutShort, Status
from warehouse.errors import WarehouseError
from warehouse.months import current_month, months_between, shift
from warehouse.pipeline.window import asked_months, default_months
from warehouse.storage.receipts import Decision

MONTH = "2024-01"
PATH = f"/tlc/trip-data/green_tripdata_{MONTH}.parquet"
PAGE = b"<html>Request blocked</html>"


@pytest.fixture(autouse=True)
def green_only(monkeypatch):
    monkeypatch.setenv("WAREHOUSE_NYC_TAXI__SERVICES", '["green"]')


@pytest.fixture
def editions(world):
    return [taxi_trips.parquet_bytes(world, "green", MONTH, rows) for rows in (100, 120)]


def test_a_republished_month_follows_a_then_b_then_a(warehouse, stand_ins, editions, receipts, in_use):
    for edition in (*editions, editions[0]):
        stand_ins.publish(PATH, edition)
        warehouse.fetch("nyc_taxi", MONTH)
        assert [(warehouse.root / file.file).read_bytes() for file in in_use("nyc_taxi")] == [edition]
    warehouse.fetch("nyc_taxi", MONTH)
    assert [receipt.rows[MONTH] for receipt in receipts("nyc_taxi")] == [100, 120, 100]
    assert stand_ins.requests[-1].status == 304


def test_an_unpublished_month_is_no_error_and_is_taken_once_it_is_there(warehouse, stand_ins, editions):
    stand_ins.publish(PATH, None)
    (fetched,) = warehouse.fetch("nyc_taxi", MONTH)
    assert (fetched.absent, fetched.errors, fetched.arrivals) == ([f"green {MONTH} is not yet published"], [], [])
    stand_ins.publish(PATH, editions[0])
    (fetched,) = warehouse.fetch("nyc_taxi", MONTH)
    assert (fetched.absent, len(fetched.arrivals)) == ([], 1)


@pytest.mark.parametrize("status", [403, 200])
def test_a_block_is_an_error_and_not_an_unpublished_month(warehouse, stand_ins, status):
    stand_ins.fail(PATH, Status(status, PAGE, {"Content-Type": "text/html"}), None)
    (fetched,) = warehouse.fetch("nyc_taxi", MONTH)
    assert "we are blocked" in fetched.cause
    assert fetched.absent == fetched.arrivals == []


def test_months_that_cannot_exist_are_not_asked_for(warehouse, stand_ins):
    assert [fetched.absent for fetched in warehouse.fetch("nyc_taxi", "2013-12", current_month())] == [[], []]
    assert stand_ins.requests == []


@pytest.mark.parametrize(("edition", "status"), [(0, 206), (1, 200)])
def test_a_download_resumes_in_a_later_run_unless_the_file_changed(
    warehouse, stand_ins, editions, monkeypatch, edition, status
):
    monkeypatch.setenv("WAREHOUSE_GUARDS__ATTEMPTS", "1")
    stand_ins.publish(PATH, editions[0])
    stand_ins.fail(PATH, CutShort(0.5))
    assert "cut short" in warehouse.fetch("nyc_taxi", MONTH)[0].cause
    if edition:
        stand_ins.publish(PATH, editions[edition])
    (arrival,) = warehouse.fetch("nyc_taxi", MONTH)[0].arrivals
    resumed = stand_ins.requests[-1]
    assert (resumed.headers["Range"], resumed.status) == (f"bytes={len(editions[0]) // 2}-", status)
    assert (warehouse.root / arrival.file).read_bytes() == editions[edition]
    assert list((warehouse.lake.home.state / "downloads").iterdir()) == []


@pytest.mark.parametrize("fault", [Status(416), Status(206, b"PAR1", {"Content-Range": "bytes 7-10/11"})])
def test_a_download_that_cannot_be_resumed_starts_again(warehouse, stand_ins, editions, fault):
    stand_ins.publish(PATH, editions[0])
    stand_ins.fail(PATH, CutShort())
    stand_ins.fail(PATH, fault)
    (arrival,) = warehouse.fetch("nyc_taxi", MONTH)[0].arrivals
    assert ["Range" in request.headers for request in stand_ins.requests] == [False, True, False]
    assert (warehouse.root / arrival.file).read_bytes() == editions[0]


def test_a_file_that_proved_unreadable_is_downloaded_again(warehouse, stand_ins):
    (arrival,) = warehouse.fetch("nyc_taxi", MONTH)[0].arrivals
    warehouse.lake.bronze["nyc_taxi"].append([Decision("unreadable", arrival.sha256, "damaged", arrival.at)])
    warehouse.fetch("nyc_taxi", MONTH)
    assert "If-None-Match" not in stand_ins.requests[-1].headers


@pytest.mark.parametrize("table", ["taxi_zones", "tlc_report"])
def test_the_small_files_are_fetched(warehouse, stand_ins, table):
    assert [arrival.table for arrival in warehouse.fetch(table)[0].arrivals] == [table]


def test_a_build_starts_with_tlcs_last_three_months(warehouse, stand_ins, world):
    last = world.last_published_month
    stand_ins.publish(f"/tlc/trip-data/green_tripdata_{last}.parquet", None)
    assert default_months(warehouse.lake.home, ask_tlc=True) == months_between(shift(last, -3), current_month())


@pytest.mark.parametrize("status", [403, 200])
def test_while_tlc_blocks_its_usual_lag_is_assumed(warehouse, stand_ins, status):
    stand_ins.fail("/tlc", Status(status, PAGE, {"Content-Type": "text/html"}), None)
    assert default_months(warehouse.lake.home, ask_tlc=True)[0] == shift(current_month(), -5)


def test_from_and_to():
    assert asked_months(None, None) is None
    assert asked_months(None, "2024-01") == ["2023-11", "2023-12", "2024-01"]
    assert asked_months(None, "2009-01") == ["2009-01"]
    assert asked_months("2024-01", None)[-1] == current_month()
    with pytest.raises(WarehouseError, match="is after"):
        asked_months("2024-02", "2024-01")
