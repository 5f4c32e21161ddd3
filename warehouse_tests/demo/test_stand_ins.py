import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import httpx
import polars as pl
import pytest

from warehouse.demo.faults import CutShort, Stall, Status, Truncated
from warehouse.demo.server import StandIns
from warehouse.demo.taxi_trips import parquet_bytes
from warehouse.demo.world import World

WORLD = World(today=date(2026, 11, 16))
TRIPS = "/tlc/trip-data/green_tripdata_2024-01.parquet"
GDP = "/worldbank/v2/country/USA/indicator/NY.GDP.MKTP.CD?format=json"
RATES = "/ecb/service/data/EXR/D.USD.EUR.SP00.A?format=csvdata"
KEY = {"X-API-Key": StandIns.api_key}


@pytest.fixture
def server():
    with StandIns(WORLD) as running:
        yield running


@pytest.fixture
def client(server):
    with httpx.Client(base_url=server.url, trust_env=False) as connected:
        yield connected


def archive(day, station=384):
    folder = f"locationid={station}/year={day:%Y}/month={day:%m}"
    return f"/openaq-archive/records/csv.gz/{folder}/location-{station}-{day:%Y%m%d}.csv.gz"


def weather(client, start, end, **more):
    place = {"latitude": 40.78, "longitude": -73.97, "hourly": "temperature_2m,precipitation,weather_code"}
    return client.get("/open-meteo/v1/archive", params={**place, "start_date": start, "end_date": end, **more})


def test_tlc_serves_ranges_and_conditions(client):
    whole = client.get(TRIPS)
    etag = whole.headers["ETag"]
    assert whole.content == parquet_bytes(WORLD, "green", "2024-01")
    assert client.head(TRIPS).headers == whole.headers
    assert client.get(TRIPS, headers={"If-None-Match": etag}).status_code == 304
    rest = client.get(TRIPS, headers={"Range": "bytes=100-", "If-Range": etag})
    assert (rest.status_code, rest.content) == (206, whole.content[100:])
    assert client.get(TRIPS, headers={"Range": "bytes=-4"}).content == b"PAR1"
    assert client.get(TRIPS, headers={"Range": "bytes=100-", "If-Range": '"old"'}).status_code == 200
    assert client.get(TRIPS, headers={"Range": f"bytes={len(whole.content)}-"}).status_code == 416


def test_an_unpublished_month_is_403(client):
    reply = client.get(TRIPS.replace("2024-01", "2026-09"))
    assert (reply.status_code, "AccessDenied" in reply.text) == (403, True)


def test_the_lookup_has_a_length_only_when_not_gzipped(client):
    packed = client.get("/tlc/misc/taxi_zone_lookup.csv")
    plain = client.get("/tlc/misc/taxi_zone_lookup.csv", headers={"Accept-Encoding": "identity"})
    assert packed.content == plain.content
    assert ["Content-Length" in reply.headers for reply in (packed, plain)] == [False, True]


def test_openaq_wants_its_key_and_counts_requests(server, client):
    server.openaq_per_minute = 1
    assert client.get("/openaq/v3/locations").status_code == 401
    found = client.get("/openaq/v3/locations?bbox=-74.3,40.4,-73.6,41&monitor=true&limit=5", headers=KEY)
    assert tuple(row["id"] for row in found.json()["results"]) == WORLD.station_ids
    assert (found.json()["meta"]["found"], found.headers["x-ratelimit-remaining"]) == (">5", "0")
    assert client.get("/openaq/v3/locations", headers=KEY).status_code == 429


@pytest.mark.parametrize("route", ["hours", "measurements"])
def test_the_api_and_the_archive_agree_on_the_day_the_clocks_go_back(client, route):
    url = f"/openaq/v3/sensors/673/{route}?datetime_from=2024-11-03&datetime_to=2024-11-04"
    rows = client.get(url, headers=KEY).json()["results"]
    filed = pl.read_csv(client.get(archive(date(2024, 11, 3))).content).filter(sensors_id=673)
    assert [(r["period"]["datetimeTo"]["local"], r["value"]) for r in rows] == filed["datetime", "value"].rows()
    assert filed["datetime"][-1] == "2024-11-04T00:00:00-05:00"


def test_the_archive_is_72_hours_late(client):
    assert [client.get(archive(date(2026, 11, day))).status_code for day in (12, 13)] == [200, 404]


def test_the_world_bank_pages_and_fails_with_200(server, client):
    server.max_page_size = 3
    meta, rows = client.get(f"{GDP}&date=2020:2030&per_page=1000").json()
    assert (meta["pages"], meta["total"]) == (3, 7)
    assert [(row["date"], row["value"] is None) for row in rows[:2]] == [("2026", True), ("2025", False)]
    error = client.get(GDP.replace("USA", "USA;ZZZ"))
    assert (error.status_code, error.json()[0]["message"][0]["id"]) == (200, "120")


def test_the_ecb_skips_target_holidays(client):
    rates = pl.read_csv(client.get(f"{RATES}&startPeriod=2024-01-01&endPeriod=2024-12-31").content)
    assert rates.shape == (256, 32)
    easter = client.get(f"{RATES}&startPeriod=2024-03-29&endPeriod=2024-04-01")
    assert (easter.status_code, easter.content) == (200, b"")


def test_open_meteo_uses_todays_offset_for_every_date(client):
    local = weather(client, "2024-07-02", "2024-07-02", timezone="America/New_York").json()
    gmt = weather(client, "2024-07-01", "2024-07-03", timeformat="unixtime").json()["hourly"]
    assert local["utc_offset_seconds"] == -5 * 3600
    assert local["hourly"]["temperature_2m"] == gmt["temperature_2m"][29:53]
    assert gmt["time"][0] == 1_719_792_000


def test_open_meteo_ends_in_nulls_and_refuses_the_future(client):
    values = weather(client, "2026-11-14", "2026-11-16").json()["hourly"]["precipitation"]
    assert [value is None for value in values] == [False] * 24 + [True] * 48
    assert weather(client, "2026-11-14", "2026-11-17").status_code == 400


def test_publishing_replaces_and_withdraws(server, client):
    etag = client.head(TRIPS).headers["ETag"]
    server.publish(TRIPS, b"new")
    assert client.get(f"{TRIPS}?any=query", headers={"If-None-Match": etag}).content == b"new"
    server.publish(TRIPS, None)
    assert client.get(TRIPS).status_code == 403


def test_faults_come_in_turn_and_are_recorded(server, client):
    server.publish(TRIPS, b"0123456789")
    server.fail("green", Status(429, headers={"Retry-After": "3"}))
    server.fail("green", CutShort())
    server.fail("green", Truncated(0.3), times=None)
    assert client.get(TRIPS).headers["Retry-After"] == "3"
    with pytest.raises(httpx.RemoteProtocolError):
        client.get(TRIPS)
    assert [client.get(TRIPS).content for _ in range(2)] == [b"012", b"012"]
    server.heal()
    assert client.get(TRIPS).content == b"0123456789"
    assert [request.status for request in server.requests] == [429, 200, 200, 200, 200]
    assert server.peak_connections == 1


def test_stalled_requests_overlap_and_do_not_delay_the_exit():
    started = time.monotonic()
    with StandIns(WORLD) as server, ThreadPoolExecutor(3) as pool:
        server.fail("/ecb", Stall(60), times=None)
        options = {"timeout": 0.3, "trust_env": False}
        calls = [pool.submit(httpx.get, f"{server.url}/ecb/service/x", **options) for _ in range(3)]
        assert all(isinstance(call.exception(), httpx.ReadTimeout) for call in calls)
    assert server.peak_connections == 3
    assert time.monotonic() - started < 30
