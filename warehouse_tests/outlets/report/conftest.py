from contextlib import closing

import pytest
from playwright.sync_api import sync_playwright

from warehouse_tests.outlets.report.reader import CHROMIUM, Reader, launch


# Playwright keeps an event loop running while it is open, which other tests must not inherit.
@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright, closing(launch(playwright)) as browser:
        yield browser


@pytest.fixture(scope="module")
def demo(browser, demo_warehouse):
    with closing(Reader(browser, demo_warehouse.root / "report.html")) as reader:
        yield reader


@pytest.fixture(scope="module")
def real_files(browser, real_warehouse):
    with closing(Reader(browser, real_warehouse.root / "report.html")) as reader:
        yield reader
