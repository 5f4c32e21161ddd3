"""The statistics find what was planted, and no more. The models' compiled SQL runs here without dbt."""

import shutil
from datetime import date
from tempfile import NamedTemporaryFile

import numpy as np
import polars as pl
import pytest

from warehouse.demo import air, clock, demand, weather
from warehouse.demo.world import World
from warehouse.storage.views import connect, quoted

TODAY = date(2026, 1, 1)
MONTHS = [f"2024-{month:02}" for month in range(1, 13)]
CITY = "from stat_air_correlation where scope = 'city' and service = 'all'"


@pytest.fixture
def db(clean, tmp_path):
    with connect(shutil.copy(clean.database, tmp_path)) as connection:
        connection.execute("use gold")
        yield connection


def rebuild(db, clean, *only):
    for name, model in clean.of_type("model").items():
        if name in only or not only:
            db.execute(f"create or replace table gold.{name} as {model['compiled_code']}")


def replace(db, table, columns, sql="from given"):
    with NamedTemporaryFile(suffix=".parquet") as file:
        pl.DataFrame(columns).write_parquet(file.name)
        db.execute(f"create or replace temporary table given as from {quoted(file.name)}")
    db.execute(f"delete from {table}; insert into {table} by name {sql}")


def load(db, clean, world):
    """A year of the generated world, as silver."""
    hours, wanted = map(np.concatenate, zip(*(demand.hourly_demand(world, month) for month in MONTHS), strict=True))
    local = "timezone('America/New_York', to_timestamp(h * 3600))"
    when = f"to_timestamp(h * 3600) as hour_start, {local}::date as date, hour({local}) as hour"
    replace(
        db,
        "silver.nyc_taxi",
        {"h": hours, "trips": np.random.default_rng(0).poisson(30 * wanted)},
        f"select 'green' as service, {local} as pickup_at, 1 + n % 5 as pickup_zone_id, false as is_reversal "
        "from (select h, unnest(range(trips)) as n from given)",
    )
    measures = {
        name: getattr(weather, name)(world, hours) for name in ("temperature_c", "wind_kmh", "precipitation_mm")
    }
    replace(
        db,
        "silver.weather",
        {"h": hours, **measures},
        f"select {when}, measure, value from (unpivot given on columns(* exclude h) into name measure value value)",
    )
    span = clock.midnight(date(2024, 1, 1)), clock.midnight(date(2025, 1, 1))
    readings = [
        {"h": hour, "value": value, "pollutant": pollutant, "unit": air.UNITS[pollutant]}
        for sensor, pollutant in air.stations(world)[384].sensors.items()
        for hour, value in air.readings(world, air.stations(world)[384], sensor, *span)
        if value != air.SENTINEL
    ]
    replace(db, "silver.openaq", readings, f"select {when}, 384 as location_id, * exclude (h) from given")
    rebuild(db, clean)


def persistent(rng, shape, likeness):
    values = rng.normal(size=shape)
    for day in range(1, shape[-1]):
        values[..., day] = likeness * values[..., day - 1] + np.sqrt(1 - likeness**2) * values[..., day]
    return values


def test_planted_effects_are_found(db, clean):
    load(db, clean, World(today=TODAY, rain_effect=0.08, traffic_effect=2))
    verdicts = dict(db.execute(f"select pollutant, verdict {CITY}").fetchall())
    assert verdicts == {"pm25": "positive", "o3": "no clear link", "no2": "too little data"}
    low, high = db.execute(
        "select controlled_low_pct, controlled_high_pct from stat_rain_effect "
        "where grain = 'hour' and intensity = 'any' and service = 'all'"
    ).fetchone()
    assert 0 < low < 8 < high < 16


def test_no_more_than_chance_is_found_where_nothing_was_planted(db, clean):
    """Each scope and each kind of rain may err one time in twenty, so one world would prove little."""
    found = []
    for seed in range(5):
        load(db, clean, World(seed=seed, today=TODAY, rain_effect=0, traffic_effect=0))
        found += db.execute(
            "select bool_or(verdict <> 'no clear link') from ("
            "select scope, service, verdict from stat_air_correlation union all "
            "select grain || intensity, service, verdict from stat_rain_effect"
            ") where service = 'all' and verdict <> 'too little data' group by scope"
        ).fetchall()
    assert len(found) == 5 * 8
    assert found.count((True,)) <= 4


def test_the_controlled_figure_is_that_of_least_squares(db, clean):
    load(db, clean, World(today=TODAY))
    days = db.execute(
        "select green_trip_count as trips, pm25_mean_ugm3 as level, w.temp_mean_c, wind_mean_kmh, "
        "ln(1 + w.precipitation_mm), if(is_holiday, -dayofyear(date), month(date) * 10 + isodow(date)) "
        "from fact_daily join fact_weather_daily w using (date) where trips is not null and level is not null"
    ).fetchall()
    table = np.array(days, dtype=float)
    pair, controls = table[:, :2], np.hstack([table[:, 2:5], table[:, 5:] == np.unique(table[:, 5])])
    left = pair - controls @ np.linalg.lstsq(controls, pair)[0]
    assert db.execute(
        f"select raw_r, controlled_r, day_count {CITY} and pollutant = 'pm25'"
    ).fetchone() == pytest.approx((np.corrcoef(pair.T)[0, 1], np.corrcoef(left.T)[0, 1], len(days)), abs=1e-4)


def test_many_persistent_zones_make_few_false_links(db, clean):
    """Unrelated series, each day much like the last: where a plain test of r goes most wrong."""
    rng, zones, days, worlds = np.random.default_rng(0), 200, 91, 20
    day = "date '2024-01-01' + day::int as date"
    plain_links = worlds_with_links = 0
    for _ in range(worlds):
        trips, level = (100 + 10 * persistent(rng, (zones, days), 0.55)).round(), 10 + persistent(rng, (days,), 0.55)
        zone_of, day_of = np.indices(trips.shape).reshape(2, -1)
        columns = {"pickup_zone_id": zone_of + 1, "day": day_of, "trip_count": trips.ravel()}
        replace(db, "fact_taxi_daily", columns, f"select {day}, 'green' as service, * exclude (day) from given")
        replace(
            db, "fact_daily", {"day": range(days), "pm25_mean_ugm3": level}, f"select {day}, pm25_mean_ugm3 from given"
        )
        db.execute("delete from fact_air_quality_daily; delete from fact_hourly")
        rebuild(db, clean, "stat_daily_trips", "stat_air_correlation")
        judged, plain, links = db.execute(
            "select count(*), count_if(abs(raw_r) > 1.96 / sqrt(day_count)), count_if(verdict <> 'no clear link') "
            "from stat_air_correlation where scope = 'zone' and controlled_r is not null"
        ).fetchone()
        assert judged > zones / 4
        plain_links, worlds_with_links = plain_links + plain / judged, worlds_with_links + bool(links)
    assert plain_links / worlds > 0.1
    assert worlds_with_links <= 3
