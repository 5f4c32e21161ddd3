"""The ECB's data API, for the daily dollar reference rate."""

import csv
import io
import re

from warehouse.demo.economy import dollars_per_euro
from warehouse.demo.wire import Reply, Request, html_error, typed
from warehouse.demo.world import World

ABSENT = typed(404, "No results found.", "text/plain")

_HEADER = (
    "KEY,FREQ,CURRENCY,CURRENCY_DENOM,EXR_TYPE,EXR_SUFFIX,TIME_PERIOD,OBS_VALUE,OBS_STATUS,OBS_CONF,"
    "OBS_PRE_BREAK,OBS_COM,TIME_FORMAT,BREAKS,COLLECTION,COMPILING_ORG,DISS_ORG,DOM_SER_IDS,PUBL_ECB,PUBL_MU,"
    "PUBL_PUBLIC,UNIT_INDEX_BASE,COMPILATION,COVERAGE,DECIMALS,NAT_TITLE,SOURCE_AGENCY,SOURCE_PUB,TITLE,"
    "TITLE_COMPL,UNIT,UNIT_MULT"
)
_SERIES = {
    "KEY": "EXR.D.USD.EUR.SP00.A",
    "FREQ": "D",
    "CURRENCY": "USD",
    "CURRENCY_DENOM": "EUR",
    "EXR_TYPE": "SP00",
    "EXR_SUFFIX": "A",
    "OBS_CONF": "F",
    "TIME_FORMAT": "P1D",
    "COLLECTION": "A",
    "UNIT_INDEX_BASE": "99Q1=100",
    "DECIMALS": "4",
    "SOURCE_AGENCY": "4F0",
    "TITLE": "US dollar/Euro",
    "TITLE_COMPL": "ECB reference exchange rate, US dollar/Euro, 2.15 pm (C.E.T.)",
    "UNIT": "USD",
    "UNIT_MULT": "0",
}
_LAST_YEAR_WITH_HOLIDAY_ROWS = 2012


def answer(world: World, request: Request) -> Reply:
    query = request.query
    if request.path != "/data/EXR/D.USD.EUR.SP00.A":
        return ABSENT
    if query.get("format") != "csvdata" and "text/csv" not in request.headers.get("Accept", ""):
        return html_error(406, "Not Acceptable")
    start, end = query.get("startPeriod", "1999"), query.get("endPeriod", "9999")
    newest = query.get("lastNObservations", "0")
    if not newest.isdecimal() or not all(re.fullmatch(r"\d{4}(-\d\d){0,2}", bound) for bound in (start, end)):
        return html_error(400, "Bad Request")
    rows = [
        {**_SERIES, "TIME_PERIOD": day, "OBS_VALUE": rate, "OBS_STATUS": "A" if rate else "H"}
        for day, rate in dollars_per_euro(world)
        if start <= str(day) and str(day)[: len(end)] <= end
        if rate or day.year <= _LAST_YEAR_WITH_HOLIDAY_ROWS
    ]
    text = io.StringIO()
    # An empty range gives 200 with no bytes at all, not the documented 404.
    if rows:
        columns = _HEADER.split(",")[: 8 if query.get("detail") == "dataonly" else None]
        writer = csv.DictWriter(text, columns, extrasaction="ignore")
        writer.writeheader()
        writer.writerows(rows[-int(newest) :])
    return typed(200, text.getvalue(), "text/csv")
