import dagster as dg
import pytest

from warehouse.orchestration.graph import definitions_for
from warehouse.orchestration.instance import open_instance
from warehouse.orchestration.partitions import MONTHS, range_tags
from warehouse.outlets import outlets
from warehouse.storage.home import Home
from warehouse_tests import samples

TRIPS = [dg.AssetKey([layer, "nyc_taxi"]) for layer in ("bronze", "silver")]


@pytest.fixture(scope="module")
def graph(tmp_path_factory):
    definitions = definitions_for(Home(tmp_path_factory.mktemp("home")))
    dg.Definitions.validate_loadable(definitions)
    return definitions.resolve_asset_graph()


def run(warehouse, months, assets=(), checks=None):
    """As a person would from the UI."""
    home = warehouse.lake.home
    job = definitions_for(home).resolve_job_def("warehouse")
    job = job.get_subset(asset_selection=set(assets), asset_check_selection=checks)
    return job.execute_in_process(instance=open_instance(home), tags=range_tags(months), raise_on_error=False)


def test_every_table_is_a_described_partitioned_asset_with_a_policy_a_schema_and_checks(graph):
    not_tables = {outlet.asset for outlet in outlets()}
    for node in graph.asset_nodes:
        assert node.key.path[0] in ("bronze", "silver", "gold") and node.is_materializable, node.key
        assert node.description and node.partitions_def == MONTHS and node.check_keys, node.key
        assert node.to_asset_spec().freshness_policy, node.key
        if node.key.to_user_string() not in not_tables:
            assert all(column.description for column in node.metadata["dagster/column_schema"].columns), node.key


def test_freshness_follows_each_sources_cadence(graph):
    def days(*key):
        return graph.get(dg.AssetKey(key)).to_asset_spec().freshness_policy.fail_window.days

    assert days("gold", "fact_weather_daily") == days("silver", "weather") < 7 < 31 < days("silver", "nyc_taxi")


def test_the_graph_is_connected(graph):
    reached, waiting = set(), [TRIPS[0]]
    while waiting:
        if (key := waiting.pop()) not in reached:
            reached.add(key)
            waiting += [*graph.get(key).parent_keys, *graph.get(key).child_keys]
    assert reached == graph.get_all_asset_keys()


def test_a_range_run_reports_each_month_by_itself(small):
    small.settings("[ui]\nfetch = false")
    samples.drop_green(small, "2024-03", rows=50, robot_driver=True)
    small.take_inbox()
    (small.root / small.value("select source_file from ledger where part = 'green' and partition = '2024-02'")).unlink()

    result = run(small, ["2024-01", "2024-03"], TRIPS)

    assert not result.success
    built = result.asset_materializations_for_node("silver_nyc_taxi")
    assert [(m.partition, m.metadata["dagster/partition_row_count"].value) for m in built] == [
        ("2024-01", 40),
        ("2024-03", 50),
    ]
    on_columns = {
        e.partition: e.passed for e in result.get_asset_check_evaluations() if e.check_name == "known_columns"
    }
    assert on_columns == {"2024-01": True, "2024-02": True, "2024-03": False}
    assert small.value("select count(*) from silver.nyc_taxi where month(pickup_at) = 2") == 40


def test_one_gold_model_picked_by_hand_publishes_a_whole_release(small):
    small.drop("weather", "more.csv", samples.weather("2024-03-01", 24))
    small.load()
    result = run(small, ["2024-01"], [dg.AssetKey(["gold", "fact_taxi_hourly"])])
    built = {(m.asset_key.path[1], m.partition) for m in result.asset_materializations_for_node("gold")}
    assert result.success and small.lake.releases.published().number == 2
    assert {("fact_taxi_hourly", "2024-01"), ("fact_taxi_daily", "2024-01"), ("fact_weather_daily", "2024-03")} <= built
    assert ("fact_taxi_hourly", "2024-02") not in built


def test_checks_run_alone_on_what_is_stored(small):
    samples.green_trips("2024-01", rows=3).write_parquet(next(small.root.glob("silver/nyc_taxi/*2024-01/*/*kept/*")))
    checks = {
        dg.AssetCheckKey(TRIPS[1], "balance"),
        dg.AssetCheckKey(dg.AssetKey(["gold", "dim_gdp"]), "gdp_is_loaded"),
        dg.AssetCheckKey(dg.AssetKey(["gold", "dim_fx"]), "ecb_fx_is_current"),
    }
    result = run(small, ["2024-01"], checks=checks)
    assert checks <= {e.asset_check_key for e in result.get_asset_check_evaluations() if not e.passed}
    assert not result.get_asset_materialization_events() and small.lake.releases.published().number == 1

    small.run("build", "--offline")
    assert small.json("quality")["passed"] and small.json("verify")["faults"] == []
