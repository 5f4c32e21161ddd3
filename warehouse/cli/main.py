"""The entry point, and the list of commands."""

import errno
import sqlite3
import sys

import typer

from warehouse.cli import build, decide, demo, explain, look, ui
from warehouse.errors import WarehouseError

app = typer.Typer(
    help="A data warehouse in which every number can be traced to the bytes it came from. "
    "Its folder is $WAREHOUSE_HOME, or ./data.",
    epilog="Example: warehouse build --from 2024-01 --to 2024-03",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for command in (
    demo.demo,
    build.build,
    ui.ui,
    look.query,
    look.status,
    look.quality,
    explain.trace,
    explain.releases,
    explain.diff,
    explain.verify,
    decide.rollback,
    decide.withdraw,
    decide.accept,
    decide.clean,
):
    app.command()(command)


def main() -> None:
    try:
        app()
    except (WarehouseError, OSError, sqlite3.OperationalError) as error:
        from warehouse.cli.output import say

        is_full = getattr(error, "errno", None) == errno.ENOSPC or "disk is full" in str(error)
        say(f"{error}. Free some space and run the command again." if is_full else str(error), "error", stderr=True)
        sys.exit(1)
