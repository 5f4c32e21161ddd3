import re

from warehouse.storage.views import connect


def test_unit_tests_pass(empty):
    assert {node["status"] for node in empty.of_type("unit_test").values()} == {"pass"}


def test_empty_silver_builds_and_says_what_is_missing(empty):
    warnings = {name for name, node in empty.of_type("test").items() if node["status"] != "pass"}
    assert warnings == {"gdp_is_loaded", "zones_have_names"}


def test_declared_columns_are_the_built_ones(clean):
    with connect(clean.database) as connection:
        for name, model in clean.of_type("model").items():
            built = [row[:2] for row in connection.execute(f"describe gold.{name}").fetchall()]
            assert built == [(column["name"], column["data_type"].upper()) for column in model["columns"].values()]


def test_everything_is_described(clean):
    for name, node in clean.nodes.items():
        assert node["description"], name
        assert all(column["description"] for column in node["columns"].values()), name


def test_every_check_has_a_plain_name_and_one_model(clean):
    checks = clean.of_type("test")
    assert all(re.fullmatch(r"\w{1,40}", name) for name in checks)
    checked = {check["attached_node"] for check in checks.values()}
    assert checked == {model["unique_id"] for model in clean.of_type("model").values()}


def test_gold_holds_no_views(clean):
    with connect(clean.database) as connection:
        assert connection.execute("from duckdb_views() where schema_name = 'gold'").fetchall() == []


def test_large_facts_descend_from_nothing_that_reaches_every_month(clean):
    def ancestors(name):
        inputs = clean.nodes[name]["depends_on"]["nodes"] if name in clean.nodes else []
        parents = {parent.rpartition(".")[2] for parent in inputs}
        return parents.union(*map(ancestors, parents))

    undated = {"dim_date", "dim_zone", "dim_station", "ledger", "taxi_zones", "taxi_zone_shapes", "world_gdp"}
    for name, model in clean.of_type("model").items():
        if model["config"]["materialized"] == "by_month":
            assert not ancestors(name) & undated, name
