"""Prints the report's size, and its times to write and to draw. An empty FOLDER first gets five generated years.

python -m warehouse_tests.outlets.report.measure FOLDER
"""

import os
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

from warehouse.demo.server import StandIns
from warehouse.demo.world import World
from warehouse.outlets.report.write import write
from warehouse_tests.outlets.report.reader import PAGES, Reader, launch
from warehouse_tests.support import Warehouse

SERVICES = ("yellow", "green", "fhv", "fhvhv")
STATIONS = (384, 625, 626, 628, 631, 648, 664, 665, 666, 857, 1122)
REPEATS = 5
# Milliseconds from navigation to the frame after the last chart, by the page's own clock.
WHEN_PAINTED = """window.painted = new Promise((resolve) => new MutationObserver(
    () => requestAnimationFrame(() => setTimeout(() => resolve(performance.now())))
).observe(document, {subtree: true, attributeFilter: ["data-drawn"]}))"""


def build(warehouse):
    warehouse.settings(f"generated_data = true\n[nyc_taxi]\nservices = {list(SERVICES)}\n")
    with StandIns(World(trips_per_month=dict.fromkeys(SERVICES, 50_000), station_ids=STATIONS)) as stand_ins:
        stand_ins.openaq_per_minute = 10_000
        os.environ.update(
            stand_ins.environment(),
            WAREHOUSE_AIR_QUALITY__API_KEY=stand_ins.api_key,
            WAREHOUSE_AIR_QUALITY__REQUESTS_PER_MINUTE="10000",
            WAREHOUSE_AIR_QUALITY__REQUESTS_PER_HOUR="100000",
            NO_PROXY="127.0.0.1",
        )
        print(warehouse.run("build", "--from", "2021-01", "--to", "2025-12").stdout)


def seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def measure(warehouse):
    lake, path = warehouse.lake, warehouse.root / "report.html"
    release = lake.releases.published()
    with closing(lake.open_release(release)) as db:
        writing = median(seconds(lambda: write(lake, release, db)) for _ in range(REPEATS))
    print(f"{path.stat().st_size / 1e6:.1f} MB, written in {writing:.2f} s")
    with sync_playwright() as playwright, closing(launch(playwright)) as browser:

        def opening(page):
            with closing(Reader(browser, path)) as reader:
                reader.page.add_init_script(WHEN_PAINTED)
                return reader.show(page).page.evaluate("window.painted") / 1000

        for page in PAGES:
            print(f"{page}: drawn in {median(opening(page) for _ in range(REPEATS)):.2f} s")


if __name__ == "__main__":
    home = Warehouse(Path(sys.argv[1]))
    if not (home.root / "gold").exists():
        build(home)
    measure(home)
