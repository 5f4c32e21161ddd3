"""Runs dbt: parsed once per version of the project, and invoked once per build."""

import json
import os
import shutil
import sys
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from dagster_dbt import DagsterDbtTranslator, DbtCliInvocation
from dagster_dbt.compat import DBT_PYTHON_VERSION
from filelock import FileLock

from warehouse.errors import WarehouseError
from warehouse.storage.models import PROJECT, Graph, graph_of, load_graph, parsed_folder

_PARSED = "partial_parse.msgpack"


def manifest_path() -> Path:
    """Parses the project if this version of it has never been parsed. `make install` does that ahead."""
    folder = parsed_folder()
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_suffix(".lock")), tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            if not folder.exists():
                target = _invoke(Path(scratch), ["parse"], {}, "manifest.json")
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
    (folder / "target").mkdir()
    shutil.copy(manifest_path().with_name(_PARSED), folder / "target")
    target = _invoke(folder, arguments, variables, "run_results.json")
    return list(json.loads((target / "run_results.json").read_bytes())["results"])


def _invoke(folder: Path, arguments: Sequence[str], variables: Mapping[str, str], result: str) -> Path:
    """Below DbtCliResource, which would add five seconds of `dbt --version` and an adapter that nothing uses.

    The database's path is relative to `folder`: a path that changed would make dbt parse everything again.
    """
    target = folder / "target"
    environment = {
        # The user's own dbt settings are for other projects.
        **{name: value for name, value in os.environ.items() if not name.startswith("DBT_")},
        "DBT_PROJECT_DIR": str(PROJECT),
        "DBT_PROFILES_DIR": str(PROJECT),
        "DBT_TARGET_PATH": str(target),
        "DBT_LOG_PATH": str(target),
        "DBT_LOG_FORMAT": "json",
        "DBT_LOG_LEVEL": "error",
        "DBT_LOG_LEVEL_FILE": "none",
        "DBT_SEND_ANONYMOUS_USAGE_STATS": "false",
        "WAREHOUSE_GOLD_DATABASE": "warehouse.duckdb",
        **variables,
    }
    assert DBT_PYTHON_VERSION is not None
    invocation = DbtCliInvocation.run(
        args=[sys.executable, "-c", "from dbt.cli.main import cli; cli()", *arguments],
        env=environment,
        manifest={},
        dagster_dbt_translator=DagsterDbtTranslator(),
        project_dir=folder,
        target_path=target,
        raise_on_error=False,
        context=None,
        adapter=None,
        cli_version=DBT_PYTHON_VERSION,
    )
    try:
        output, _ = invocation.process.communicate()
    finally:
        invocation.process.kill()
    # 1 means that a model or a test failed, which the results explain.
    if invocation.process.returncode not in (0, 1) or not (target / result).exists():
        lines = output.decode(errors="replace").splitlines()
        messages = [json.loads(line)["info"]["msg"] if line.startswith('{"') else line for line in lines]
        raise WarehouseError(f"dbt ended with status {invocation.process.returncode}: {' '.join(messages)[-1000:]}")
    return target
