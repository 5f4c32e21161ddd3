"""What a build says when it ends."""

import time
from dataclasses import asdict

from warehouse.cli.builder import Builder
from warehouse.cli.output import mark_generated, print_incidents, say, show_table
from warehouse.contracts import WHOLE
from warehouse.months import describe
from warehouse.outlets.health import incidents
from warehouse.storage.builds import ledger_of, totals

_WARNINGS_SHOWN = 6


def print_summary(builder: Builder) -> None:
    lake, rows = builder.lake, []
    for name, builds in lake.builds().items():
        if built := [build for build in builds if build.id not in builder.builds_before]:
            months = describe(build.partition for build in built) if built[0].partition != WHOLE else WHOLE
            rows.append({"silver": name, "built": months} | totals(ledger_of(built)))
    if rows:
        mark_generated(lake.home)
        show_table(rows)
        say()
    for note in dict.fromkeys(builder.notes):
        say(f"Note: {note}", "note")
    checks = [incident for incident in incidents(lake) if incident.id.startswith("check")]
    print_incidents([asdict(i) for i in checks if not any(i.detail in p for p in builder.problems)], _WARNINGS_SHOWN)
    for problem in dict.fromkeys(builder.problems):
        say(f"Problem: {problem}", "error")
    if any("cannot connect" in problem for problem in builder.problems):
        say("Without internet, try `warehouse demo`, or `warehouse build --offline` on files in the inbox.")

    release, seconds = lake.releases.current(), time.monotonic() - builder.started_at
    if release is None:
        say(f"Nothing is published yet. Files that you have go in {lake.home.inbox}/<source>/.")
    elif release != builder.release_before:
        say(f"Published release {release.number} in {seconds:.1f} s: {lake.home.gold}/current/warehouse.duckdb", "ok")
    else:
        say(
            f"Release {release.number} stays published."
            if builder.problems
            else f"Release {release.number} is up to date."
        )
