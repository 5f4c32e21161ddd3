"""The dbt project's graph, read from a small cached file so that planning needs no dbt."""

import hashlib
import json
import os
from dataclasses import dataclass
from functools import cache
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Any

from warehouse.contracts import fingerprint

_PACKAGE = Path(__file__).parents[1]
# Inside the package in a wheel, beside it in a checkout.
PROJECT = _PACKAGE / "dbt_project" if (_PACKAGE / "dbt_project").exists() else _PACKAGE.parent / "dbt_project"


@dataclass(frozen=True)
class Model:
    name: str
    materialized: str
    # Models, and silver tables.
    inputs: list[str]
    code: str
    date_column: str | None
    # How far a change in an input's month spreads: the first and last month reached, counted from it.
    reach: dict[str, list[int]]
    settings: list[str]
    # The severity and description of each test, by its name.
    tests: dict[str, list[str]]

    @property
    def is_table(self) -> bool:
        return self.materialized != "ephemeral"

    @property
    def is_by_month(self) -> bool:
        return self.materialized == "by_month"


Graph = dict[str, Model]


@cache
def parsed_folder() -> Path:
    """Where this exact project's manifest is cached, outside both the package and the home."""
    digest = hashlib.sha256(str(PROJECT).encode() + Path(__file__).read_bytes())
    for path in sorted(PROJECT.rglob("*")):
        if path.suffix in (".sql", ".yml", ".md") and not {"target", "logs"} & set(path.relative_to(PROJECT).parts):
            digest.update(path.name.encode() + path.read_bytes())
    caches = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return caches / "open-warehouse" / digest.hexdigest()[:16]


def load_graph() -> Graph | None:
    """Inputs come before what reads them. None until the project has been parsed."""
    path = parsed_folder() / "graph.json"
    return {fields["name"]: Model(**fields) for fields in json.loads(path.read_text())} if path.exists() else None


def graph_of(manifest: dict[str, Any]) -> Graph:
    nodes = [node for node in manifest["nodes"].values() if node["resource_type"] == "model"]
    models = {}
    for node in nodes:
        meta = node["config"].get("meta") or {}
        materialized = node["config"]["materialized"]
        models[node["name"]] = Model(
            name=node["name"],
            materialized=materialized,
            inputs=sorted(parent.rpartition(".")[2] for parent in node["depends_on"]["nodes"]),
            code=fingerprint(node["raw_code"], materialized, _macros(manifest, node)),
            date_column=meta.get("date_column"),
            reach=meta.get("reach", {}),
            settings=meta.get("settings", []),
            tests={
                test["name"]: [test["config"]["severity"].lower(), test["description"]]
                for test in manifest["nodes"].values()
                if test.get("attached_node") == node["unique_id"]
            },
        )
    order = TopologicalSorter({name: models[name].inputs for name in sorted(models)}).static_order()
    return {name: models[name] for name in order if name in models}


def silver_behind(graph: Graph, name: str) -> set[str]:
    if name not in graph:
        return {name}
    return {table for parent in graph[name].inputs for table in silver_behind(graph, parent)}


def _macros(manifest: dict[str, Any], node: dict[str, Any]) -> list[str]:
    """The text of the project's own macros that a model calls, directly or not."""
    found: dict[str, str] = {}
    waiting = list(node["depends_on"]["macros"])
    while waiting:
        macro = manifest["macros"].get(waiting.pop())
        if macro and macro["package_name"] == node["package_name"] and macro["name"] not in found:
            found[macro["name"]] = macro["macro_sql"]
            waiting += macro["depends_on"]["macros"]
    return sorted(found.values())
