"""`warehouse rollback`, `withdraw`, `accept` and `clean`."""

from typing import Annotated

import typer

from warehouse.cli.output import say

File = Annotated[str, typer.Argument(metavar="FILE", help="The start of its sha256, its path in bronze, or its name.")]
Reason = Annotated[str, typer.Option(help="Why; it is kept in the receipt.")]
_NEXT = "`warehouse build --offline`, or the running UI, rebuilds what it reaches."


def rollback(
    release: Annotated[int | None, typer.Argument(metavar="[RELEASE]", help="By default, the one before.")] = None,
) -> None:
    """Publish an earlier release again. Sensors leave it in place until you build.

    Example: warehouse rollback 3
    """
    from warehouse.cli.builder import Builder
    from warehouse.pipeline.decisions import roll_back
    from warehouse.storage.lake import existing_lake

    lake = existing_lake()
    say(f"Release {roll_back(lake, release).number} is published again.", "ok")
    with Builder(lake.home, []) as builder:
        builder.refresh_outlets()
    for problem in builder.problems:
        say(f"Problem: {problem}", "error")
    say("Sensors now publish nothing. Mend the cause (see `warehouse withdraw`), then run `warehouse build`.")
    raise typer.Exit(1 if builder.problems else 0)


def withdraw(file: File, reason: Reason = "") -> None:
    """Take a bronze file out of use without deleting it. The file before it comes back.

    Example: warehouse withdraw 1512a953bed5 --reason "half of the month is missing"
    """
    from warehouse.pipeline.decisions import decide
    from warehouse.storage.lake import existing_lake

    arrival = decide(existing_lake(), file, "withdrawn", reason)
    held = f", with its rows for {arrival.table} {', '.join(arrival.rows)}" if any(arrival.rows.values()) else ""
    say(f"{arrival} is withdrawn{held}. {_NEXT}")


def accept(file: File, reason: Reason = "") -> None:
    """Use a bronze file that was held back, withdrawn or found unreadable.

    Example: warehouse accept 1512a953bed5
    """
    from warehouse.pipeline.decisions import decide
    from warehouse.storage.lake import existing_lake

    say(f"{decide(existing_lake(), file, 'accepted', reason)} is accepted. {_NEXT}")


def clean() -> None:
    """Remove old releases, replaced silver files, leftovers and old logs. Bronze is never touched.

    Example: warehouse clean
    """
    from warehouse.orchestration.instance import open_instance
    from warehouse.orchestration.runs import forget_old_runs
    from warehouse.pipeline import cleanup
    from warehouse.storage.lake import existing_lake

    lake = existing_lake()
    cleaned = cleanup.clean(lake)
    runs = forget_old_runs(lake.home, open_instance(lake.home))
    say(f"Removed {cleaned.releases} releases, {cleaned.files} files and {runs} runs: {cleaned.size / 1e6:,.1f} MB.")
