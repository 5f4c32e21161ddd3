"""A report as a reader meets it: in Chromium, offline."""

import re
import shutil
from urllib.parse import urlencode

PAGES = ("mobility", "air", "weather", "correlation", "economy", "quality")
DESKTOP, PHONE = 1280, 390
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
_QUIET = ["--disable-background-networking", "--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]


def launch(playwright):
    return playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET)


class Reader:
    def __init__(self, browser, path):
        self.url = path.resolve().as_uri()
        self.page = browser.new_page(viewport={"width": DESKTOP, "height": 900}, offline=True)
        # Anything on the console, any error, and any request but for the file itself.
        self.complaints = []
        self.page.on("console", lambda message: self.complaints.append(message.text))
        self.page.on("pageerror", lambda error: self.complaints.append(error.stack))
        self.page.on("request", lambda sent: sent.url.startswith(self.url) or self.complaints.append(sent.url))

    def close(self):
        self.page.close()

    def show(self, page, width=DESKTOP, **choices):
        self.page.set_viewport_size({"width": width, "height": 900})
        self.page.goto(f"{self.url}#{urlencode({'page': page} | choices)}")
        return self.drawn()

    def drawn(self):
        address = self.page.evaluate("location.hash")
        self.page.wait_for_selector(f'main[data-drawn="{address}"]')
        assert self.complaints == []
        assert not re.search(r"NaN|undefined|\bnull\b|Infinity|\[object", self.text("main"))
        return self

    def text(self, selector):
        return self.page.inner_text(selector).replace("\xa0", " ")

    def texts(self, selector):
        return self.page.locator(selector).all_inner_texts()

    def figure(self, tile):
        return numbers(self.text(f"#{tile} strong"))[0]

    def traces(self, card):
        return self.page.eval_on_selector(
            f"#{card} .plot", "plot => plot.data.map(({x, y, z, locations}) => ({x, y, z, locations}))"
        )

    def values(self, card, trace=0):
        return [value for value in self.traces(card)[trace]["y"] if value is not None]


def numbers(text):
    return [float(found.replace(",", "")) for found in re.findall(r"-?\d[\d,]*\.?\d*", text.replace("\u2212", "-"))]
