"""What /check_quality finds in damaged data, without the network."""

import asyncio
import html
import re
import threading

import duckdb
import polars as pl
import pytest

from warehouse.cli.graph import gold_graph
from warehouse.errors import WarehouseError
from warehouse.orchestration.dbt import run_dbt
from warehouse.outlets.telegram.commands import Commands
from warehouse.outlets.telegram.inspection import Inspector
from warehouse.storage.journal import Failure

OWNER = 42


@pytest.fixture
def copied(demo_warehouse, tmp_path):
    return demo_warehouse.copy(tmp_path / "home")


@pytest.fixture(autouse=True)
def allowed(monkeypatch):
    monkeypatch.setenv("WAREHOUSE_TELEGRAM__CHAT_IDS", str(OWNER))


def commands_of(warehouse, runner=run_dbt):
    return Commands(warehouse.lake.home, Inspector(gold_graph(), runner))


async def answers(commands, command, words="", chat=OWNER):
    return [html.unescape(re.sub("<[^>]+>", "", text)) async for text in commands.answers(chat, command, words)]


def check(commands, words):
    return "\n".join(asyncio.run(answers(commands, "check_quality", words))[1:])


def spoil_weather(warehouse, month):
    (path,) = warehouse.root.glob(f"silver/weather/partition={month}/*/outcome=kept/*.parquet")
    pl.read_parquet(path, hive_partitioning=False).with_columns(value=pl.lit(9999.0)).write_parquet(path)


def test_silver_damaged_since_the_build_is_found_and_nothing_is_recorded(copied):
    commands, recorded = commands_of(copied), copied.lake.home.journal.checks()
    assert "❌" not in check(commands, "weather")
    spoil_weather(copied, "2023-02")
    next(copied.root.glob("silver/weather/partition=2023-01/*/outcome=kept/*.parquet")).unlink()
    report = check(commands, "weather")
    assert "❌ weather: 2 errors" in report
    assert "❌ silver/weather: ranges\n2023-02" in report and "❌ silver/weather: balance\n2023-01" in report
    assert copied.lake.home.journal.checks() == recorded


def test_gold_damaged_since_the_build_is_found(copied):
    releases = copied.lake.releases
    database = releases.database(releases.published())
    database.chmod(0o644)
    with duckdb.connect(database) as db:
        db.execute("update gold.fact_taxi_daily set trip_count = trip_count + 1 where date = '2023-02-01'")
    report = check(commands_of(copied), "fact_taxi_daily")
    assert "❌ gold/fact_taxi_daily: taxi_daily_matches_hourly\n2023-02" in report
    assert "gold/fact_daily" not in report


def test_a_long_history_is_read_in_turns_and_a_finding_is_not_forgotten(copied, monkeypatch):
    monkeypatch.setenv("WAREHOUSE_TELEGRAM__CHECK_SECONDS", "0")
    months = sorted({month for month, _ in copied.lake.silver["weather"].builds()}, reverse=True)
    spoil_weather(copied, months[2])
    commands = commands_of(copied)
    reports = [check(commands, "weather") for _ in range(4)]
    assert all(f"time for 1 of {len(months)} silver partitions" in report for report in reports)
    assert ["❌" in report for report in reports] == [False, False, True, True]


def test_a_refused_build_is_reported_without_secrets(copied, monkeypatch):
    monkeypatch.setenv("WAREHOUSE_TELEGRAM__TOKEN", "1:hush")
    for padding in range(290, 300):
        cause = "<disk> & " + "x" * (padding - 9) + "1:hush"
        copied.lake.home.journal.record_failure(Failure("silver/ecb_fx", "all", cause, ""))
        report = check(commands_of(copied), "economy")
        assert "❌ silver/ecb_fx: its last run failed\n<disk> & " in report and "x1" not in report


def test_checks_that_cannot_run_do_not_pass_and_equal_requests_share_a_run(demo_warehouse):
    calls, go = [], threading.Event()

    def broken(*arguments):
        calls.append(arguments)
        go.wait()
        raise WarehouseError("dbt ended with status 2")

    async def twice():
        commands = commands_of(demo_warehouse, broken)
        asked = [asyncio.create_task(answers(commands, "check_quality", "gold")) for _ in range(2)]
        await asyncio.sleep(0)
        go.set()
        return await asyncio.gather(*asked)

    first, second = asyncio.run(twice())
    assert first == second and len(calls) == 1
    assert "❌ gold: checks_can_run\ndbt ended" in first[1] and "not tested" in first[1]


def test_an_empty_home_is_not_called_well(warehouse):
    commands = commands_of(warehouse)
    report = check(commands, "")
    assert "Nothing to check" in report and "✅" not in report and "generated" not in report
    assert "No release" in asyncio.run(answers(commands, "status"))[0]


def test_a_flood_from_strangers_is_dropped_and_the_owner_still_served(warehouse):
    commands = commands_of(warehouse)
    told = [bool(asyncio.run(answers(commands, "help", chat=chat))) for chat in range(100, 130)]
    assert told[0] and not told[-1]
    assert "/status" in asyncio.run(answers(commands, "help"))[0]
