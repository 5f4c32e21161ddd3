"""The reports that the builds wrote. `show` fails on any console message, error or request."""

import pytest

from warehouse_tests.outlets.report.reader import DESKTOP, PAGES, PHONE, numbers

TRIPS = "gold.fact_taxi_daily join gold.dim_zone on pickup_zone_id = zone_id"
QUEENS_IN_2023 = {"service": "green", "borough": "Queens", "from": "2023-01", "to": "2023-02"}
SELECTIONS = [({}, "true"), (QUEENS_IN_2023, "service = 'green' and borough = 'Queens' and year({date}) = 2023")]


@pytest.fixture(params=["demo", "real"])
def both(request):
    reader = request.getfixturevalue({"demo": "demo", "real": "real_files"}[request.param])
    return reader, request.getfixturevalue(f"{request.param}_warehouse")


def shown(value, places):
    """Equal to `value` as far as a figure with so many places can be."""
    return pytest.approx(float(value), abs=0.501 * 10**-places)


def column(warehouse, query):
    return pytest.approx([float(value) for (value,) in warehouse.sql(query)], rel=1e-5)


@pytest.mark.parametrize("width", [DESKTOP, PHONE])
def test_every_page_draws_within_the_window(both, width):
    reader, _ = both
    for page in PAGES:
        reader.show(page, width)
        assert reader.page.evaluate("document.documentElement.scrollWidth") == width, page
        charts = reader.page.locator(".plot")
        assert charts.count() == charts.filter(has=reader.page.locator(".trace, .hm")).count() >= 2, page


def test_generated_data_is_marked_on_every_figure_and_real_data_on_none(demo, real_files):
    for page in PAGES:
        assert all("generated data" in text for text in demo.show(page).texts(".tile, figure")), page
        assert "generated data" not in real_files.show(page).text("body").lower(), page


@pytest.mark.parametrize(("choices", "where"), SELECTIONS)
def test_mobility_equals_sql(both, choices, where):
    reader, warehouse = both
    reader.show("mobility", **choices)
    daily, monthly = where.format(date="date"), where.format(date="month_start")
    ((trips, fare),) = warehouse.sql(
        f"select sum(trip_count), sum(fares_usd) / sum(fare_trip_count) from {TRIPS} where {daily}"
    )
    assert (reader.figure("trips"), reader.figure("fare")) == (trips, shown(fare, 2))
    assert reader.values("trips-by-day") == column(
        warehouse, f"select sum(trip_count) from {TRIPS} where {daily} group by date order by date"
    )
    assert reader.traces("trips-by-hour")[0]["z"][3][18] == pytest.approx(
        warehouse.value(
            "select sum(trip_count) filter (hour = 18) / count(distinct date) from gold.fact_taxi_hourly "
            f"join gold.dim_zone on pickup_zone_id = zone_id where {daily} and isodow(date) = 4"
        )
    )
    assert [numbers(text)[0] for text in reader.texts("#flows b")] == column(
        warehouse,
        "select sum(trip_count) from gold.fact_taxi_flows_monthly join gold.dim_zone on pickup_zone_id = zone_id "
        f"where {monthly} and greatest(zone_id, dropoff_zone_id) < 264 "
        "group by zone_id, dropoff_zone_id order by 1 desc limit 10",
    )
    zones = reader.traces("zone-map")[-1]
    assert {zone: round(10**z) for zone, z in zip(zones["locations"], zones["z"], strict=True)} == dict(
        warehouse.sql(
            f"select zone_id, sum(trip_count) as trips from {TRIPS} "
            f"where {daily} and outline_geojson is not null group by 1 having trips > 0"
        )
    )


def test_year_on_year_is_golds(both):
    reader, warehouse = both
    change = warehouse.value("select arg_max(trips_change_pct, year) from gold.stat_years where service = 'all'")
    title = reader.show("mobility").text("#year-on-year h2")
    assert (0 if "held level" in title else numbers(title)[0]) == pytest.approx(abs(change), abs=0.056)


@pytest.mark.parametrize(("choices", "where"), SELECTIONS)
def test_revenue_equals_sql(both, choices, where):
    reader, warehouse = both
    reader.show("economy", **choices)
    rows = f"{TRIPS} where {where.format(date='date')}"
    for trace, currency in enumerate(["usd", "eur"]):
        per_trip = warehouse.value(f"select sum(revenue_{currency}) / sum(revenue_trip_count) from {rows}")
        assert reader.figure(f"per-trip-{currency}") == shown(per_trip, 2)
        assert reader.values("revenue", trace) == column(
            warehouse,
            f"select sum(revenue_{currency}) from {rows} group by date_trunc('month', date) order by min(date)",
        )


def test_the_split_of_a_change_equals_sql(both):
    reader, warehouse = both
    reader.show("economy", comparison="month")
    for trace, part in enumerate(["from_dollars_eur", "from_rate_eur", "change_eur"]):
        assert reader.values("split", trace) == column(
            warehouse,
            f"select {part} from gold.stat_revenue_change "
            "where service = 'all' and comparison = 'month' order by month_start",
        )


def test_air_equals_sql(both):
    reader, warehouse = both
    reader.show("air", pollutant="no2")
    assert reader.figure("mean-no2") == shown(warehouse.value("select 1000 * avg(no2_mean_ppm) from fact_daily"), 1)
    assert reader.figure("unhealthy-days") == warehouse.value("select count(*) from fact_daily where aqi > 100")
    assert sum(reader.values("aqi")) == warehouse.value("select count(*) from fact_daily where aqi <= 50")
    assert [tuple(numbers(text)) for text in reader.texts("#who b")] == warehouse.sql(
        "select count(distinct date) filter (exceeds_who_guideline), count(distinct date) "
        "from fact_air_quality_daily where exceeds_who_guideline is not null and pollutant in ('pm25', 'no2', 'o3') "
        "group by pollutant order by list_position(['pm25', 'no2', 'o3'], pollutant)"
    )


def test_weather_equals_sql(both):
    reader, warehouse = both
    reader.show("weather", service="green")
    rain = warehouse.value("select sum(precipitation_mm) from fact_weather_daily")
    assert reader.figure("total-rain") == shown(rain, 0)
    assert reader.traces("rain-effect")[1]["x"] == column(
        warehouse,
        "select controlled_effect_pct from stat_rain_effect where service = 'green' order by grain desc, intensity",
    )
    assert reader.traces("wet-hours")[1]["y"][17] == pytest.approx(
        warehouse.value(
            "select avg(green_trip_count) from fact_hourly join dim_date using (date) "
            "where hour = 17 and precipitation_mm >= 0.1 and not is_weekend and not is_holiday"
        )
    )


@pytest.mark.parametrize(("choices", "where"), [({}, "scope = 'city'"), ({"borough": "Queens"}, "borough = 'Queens'")])
def test_correlation_equals_sql(both, choices, where):
    reader, warehouse = both
    reader.show("correlation", service="green", pollutant="no2", **choices)
    ((raw, controlled, days),) = warehouse.sql(
        "select raw_r, controlled_r, day_count from stat_air_correlation "
        f"where {where} and service = 'green' and pollutant = 'no2'"
    )
    figures = [reader.figure(tile) for tile in ("raw-r", "controlled-r", "paired-days")]
    assert figures == [shown(raw, 2), shown(controlled, 2), days]
    assert sum(len(trace["x"]) for trace in reader.traces("scatter")) == days
    assert "Not filtered by dates or service" in reader.text("#by-zone .credit")


def test_quality_equals_the_ledger(both):
    reader, warehouse = both
    reader.show("quality")
    assert [(reader.figure("rows-received"), reader.figure("rows-aside"))] == warehouse.sql(
        "select sum(rows_received), sum(rows_rejected + rows_duplicate) from audit.ledger"
    )


def test_the_demos_planted_effects_are_reported(demo):
    assert demo.show("correlation").text("h1") == "Days with more trips have more PM2.5"
    assert demo.show("weather").figure("rain-lift") == pytest.approx(8, abs=4)


def test_a_distant_monitor_is_not_passed_off_as_the_citys(demo, real_files):
    for page in ("air", "correlation"):
        assert "Del Norte is 2,910 km away" in real_files.show(page).text(".notice")
        assert "New York" in real_files.text("h1")
        assert "far from" not in demo.show(page).text("main").lower()


def test_filters_follow_the_reader_from_page_to_page(real_files):
    page = real_files.show("mobility").page
    everything = real_files.figure("trips")
    page.select_option("[name=to]", "2023-02")
    real_files.drawn()
    page.select_option("[name=from]", "2025-01")
    assert real_files.drawn().text(".lede") == "Green taxis: January 2025."
    page.click("#tab-air")
    assert real_files.drawn().text("h1") == "No air quality data for these filters"
    page.go_back()
    real_files.drawn()
    page.click("#reset")
    assert real_files.drawn().figure("trips") == everything


def test_thin_selections_and_unknown_choices_draw(real_files):
    for page in PAGES[:5]:
        for choices in (
            {"borough": "EWR"},
            {"borough": "Unknown", "from": "2024-03"},
            {"from": "2024-10", "to": "2024-10"},
        ):
            assert real_files.show(page, **choices).text("h1")
    assert "too little data" in real_files.show("correlation", borough="Staten Island").text("h1")
    assert "trips" in real_files.show("nowhere", service="pink", to="never").text("h1")
