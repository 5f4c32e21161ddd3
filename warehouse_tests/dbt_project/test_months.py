"""Rebuilding the planned months gives what a full build gives, and touches no other month."""

import pytest

from warehouse.storage.views import connect

FEBRUARY = [["2024-02-01", "2024-03-01"]]
AROUND_FEBRUARY = [["2024-01-01", "2024-02-01"], ["2024-02-01", "2024-04-01"]]
CHANGE_FEBRUARY = """
    delete from silver.nyc_taxi where month(pickup_at) = 2 and service = 'green';
    update silver.nyc_taxi set total_usd = total_usd * 2 where month(pickup_at) = 2;
    delete from silver.weather where month(date) = 2;
    update silver.openaq set value = value * 3 where month(date) = 2;
    update silver.openaq set sensor_id = 9, series = 'sensor 9' where date = '2024-02-10' and sensor_id = 1
"""
HIDE_OTHER_MONTHS = """
    delete from silver.nyc_taxi where month(pickup_at) <> 2;
    delete from silver.weather where month(date) <> 2;
    delete from silver.openaq where month(date) <> 2
"""


def by_month(built):
    return [name for name, node in built.of_type("model").items() if node["config"]["materialized"] == "by_month"]


def rows(built, table):
    with connect(built.database) as connection:
        return connection.execute(f"from gold.{table} order by all").fetchall()


@pytest.fixture(scope="module")
def whole(build, clean):
    return build(CHANGE_FEBRUARY, after=clean)


@pytest.fixture(scope="module")
def planned(build, clean):
    months = dict.fromkeys(by_month(clean), FEBRUARY) | {"fact_air_quality_daily": AROUND_FEBRUARY}
    return build(f"{CHANGE_FEBRUARY}; {HIDE_OTHER_MONTHS}", after=clean, plan={"months": months})


def test_planned_months_give_what_a_full_build_gives(planned, whole):
    for table in whole.of_type("model"):
        assert rows(planned, table) == rows(whole, table), table


def test_a_month_that_silver_has_emptied_leaves_gold(planned):
    assert {row[0].month for row in rows(planned, "fact_weather_daily")} == {1, 3}


def test_windows_read_past_the_planned_months(build, whole):
    months = {name: [] for name in by_month(whole)} | {"fact_air_quality_daily": FEBRUARY}
    again = build(after=whole, plan={"months": months})
    assert rows(again, "fact_air_quality_daily") == rows(whole, "fact_air_quality_daily")


def test_a_new_plan_is_no_reason_to_parse_again(planned, clean):
    for name, node in planned.nodes.items():
        assert node["created_at"] == clean.nodes[name]["created_at"], name


def test_checks_of_large_facts_read_the_planned_months_alone(planned):
    large = {f"model.warehouse.{name}" for name in by_month(planned)}
    for name, check in planned.of_type("test").items():
        if check["attached_node"] in large:
            sql = check["compiled_code"]
            reads = sum(sql.count(table) for table in ('"fact_', '"audit_', '"nyc_taxi"', '"openaq"', '"weather"'))
            assert sql.count(">= date '2024-02-01'") >= reads > 0, name
