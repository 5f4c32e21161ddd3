"""`warehouse demo`."""

import os
import shlex
import shutil
import sys
from pathlib import Path
from typing import Annotated

import typer

from warehouse.errors import WarehouseError

_SETTINGS = """generated_data = true

[ui]
# Real figures must never mix with generated ones.
fetch = false
"""


def demo(
    folder: Annotated[Path, typer.Option("--home", help="The demo's own home.")] = Path("data/demo"),
) -> None:
    """Build a whole warehouse from generated data, without internet.

    The data is served on this machine in each source's own format, and goes through the real clients.

    Example: warehouse demo --home /tmp/demo
    """
    from warehouse.cli.build_summary import print_summary
    from warehouse.cli.builder import Builder
    from warehouse.cli.output import say
    from warehouse.demo.server import StandIns
    from warehouse.demo.world import World
    from warehouse.months import current_month, months_between, shift
    from warehouse.settings import FILE_NAME
    from warehouse.storage.home import Home

    # The user's own settings could hold real keys and alert channels.
    for name in [name for name in os.environ if name.upper().startswith("WAREHOUSE_")]:
        del os.environ[name]
    if folder.exists() and any(folder.iterdir()) and not Home(folder).settings.generated_data:
        raise WarehouseError(f"{folder} holds something other than a demo. Choose an empty folder with --home.")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / FILE_NAME).write_text(_SETTINGS)

    world = World()
    with StandIns(world) as stand_ins:
        stand_ins.openaq_per_minute = 10_000
        os.environ.update(
            stand_ins.environment(),
            WAREHOUSE_AIR_QUALITY__API_KEY=stand_ins.api_key,
            WAREHOUSE_AIR_QUALITY__REQUESTS_PER_MINUTE=str(stand_ins.openaq_per_minute),
            NO_PROXY="127.0.0.1",
            no_proxy="127.0.0.1",
        )
        home = Home(folder).create()
        with Builder(home, home.settings.enabled_sources()) as builder:
            # TLC changed its types between these two months; the later ones add two columns.
            builder.fetch(["2023-01", "2023-02"], "missing")
            builder.fetch(months_between(shift(world.last_published_month, -12), current_month()), "unsettled")
            builder.transform(None)
    print_summary(builder)
    program = (
        "warehouse"
        if shutil.which("warehouse")
        else shlex.quote(os.path.relpath(Path(sys.executable).with_name("warehouse")))
    )
    prefix = f"WAREHOUSE_HOME={shlex.quote(str(folder))} {program}"
    say("\nAll of it is generated data. Next, ask it something, or open the Dagster UI:", "title")
    say(f'  {prefix} query "select service, sum(trip_count) as trips from gold.fact_taxi_daily group by all"')
    say(f"  {prefix} ui")
    say(f"The report is {home.root / 'report.html'}", "title")
    raise typer.Exit(1 if builder.problems else 0)
