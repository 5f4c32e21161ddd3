"""Runs dbt: parsed once per version of the project, and invoked once per build.

It runs in this process, which dagster-dbt has already made import it. DbtCliResource would start it anew, ask
`dbt --version` over the network and parse again: some seven seconds, on a build that needs two.
"""

import json
import os
import tempfile
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dbt.adapters.duckdb.connections import DuckDBConnectionManager
from dbt.cli.main import dbtRunner
from dbt.contracts.graph.manifest import Manifest
from filelock import FileLock

from warehouse.errors import WarehouseError
from warehouse.storage.models import PROJECT, Graph, graph_of, load_graph, parsed_folder
from warehouse.storage.releases import DATABASE

# dbt keeps its state in globals.
_ONE_AT_A_TIME = threading.Lock()
_FLAGS = ["--log-level=none", "--log-level-file=none", "--no-send-anonymous-usage-stats", "--no-version-check"]


def manifest_path() -> Path:
    """Parses the project if this version of it has never been parsed. `make install` does that ahead."""
    folder = parsed_folder()
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.exists():
                _invoke(Path(scratch), ["parse"], {}, None)
                target = Path(scratch, "target")
                graph = graph_of(json.loads((target / "manifest.json").read_bytes()))
                (target / "graph.json").write_text(json.dumps([asdict(model) for model in graph.values()]))
                target.rename(folder)
    return folder / "manifest.json"


def parsed_graph() -> Graph:
    manifest_path()
    graph = load_graph()
    assert graph is not None
    return graph


def run_dbt(folder: Path, arguments: Sequence[str], variables: Mapping[str, str]) -> list[dict[str, Any]]:
    manifest = Manifest.from_msgpack(manifest_path().with_name("partial_parse.msgpack").read_bytes())
    manifest.build_flat_graph()
    results = _invoke(folder, [*arguments, "--no-write-json"], variables, manifest)
    return [
        {
            "unique_id": result.node.unique_id,
            "status": str(result.status),
            "message": result.message,
            "compiled_code": result.node.compiled_code,
        }
        for result in results
    ]


def _invoke(folder: Path, arguments: Sequence[str], variables: Mapping[str, str], manifest: Manifest | None) -> Any:
    paths = {"project-dir": PROJECT, "profiles-dir": PROJECT, "target-path": folder / "target", "log-path": folder}
    command = [*arguments, *_FLAGS, *(f"--{name}={path}" for name, path in paths.items())]
    with _ONE_AT_A_TIME, _environment({"WAREHOUSE_GOLD_DATABASE": str(folder / DATABASE), **variables}):
        try:
            outcome = dbtRunner(manifest).invoke(command)
        finally:
            DuckDBConnectionManager.close_all_connections()
    if isinstance(outcome.exception, Exception):
        raise WarehouseError(f"dbt failed: {outcome.exception}")
    if outcome.exception:
        raise outcome.exception  # an interruption
    return outcome.result


@contextmanager
def _environment(variables: Mapping[str, str]) -> Iterator[None]:
    """Without the user's own dbt settings, which are for other projects."""
    hidden = {name: os.environ.pop(name) for name in list(os.environ) if name.startswith("DBT_")}
    os.environ.update(variables)
    try:
        yield
    finally:
        for name in variables:
            del os.environ[name]
        os.environ.update(hidden)
