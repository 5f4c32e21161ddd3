"""The dollar rate in the ECB's forms: SDMX as CSV, XML or JSON, the portals' downloads, and eurofxref."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from xml.etree.ElementTree import Element

import polars as pl

from warehouse.errors import EmptyFile, UnusableFile
from warehouse.reading.contents import Rows
from warehouse.reading.documents import text_series
from warehouse.reading.tables import TextTable, plain_name, require_columns
from warehouse.reading.values import dates, numbers, value_rules
from warehouse.sources.economy.contract import RATE_SERIES, RATES

_SDMX_COLUMNS = set(
    plain_name(
        "KEY,FREQ,CURRENCY,CURRENCY_DENOM,EXR_TYPE,EXR_SUFFIX,TIME_PERIOD,OBS_VALUE,OBS_STATUS,OBS_CONF,"
        "OBS_PRE_BREAK,OBS_COM,TIME_FORMAT,BREAKS,COLLECTION,COMPILING_ORG,DISS_ORG,DOM_SER_IDS,PUBL_ECB,"
        "PUBL_MU,PUBL_PUBLIC,UNIT_INDEX_BASE,COMPILATION,COVERAGE,DECIMALS,NAT_TITLE,SOURCE_AGENCY,SOURCE_PUB,"
        "TITLE,TITLE_COMPL,UNIT,UNIT_MULT"
    ).split(",")
)
_DIMENSIONS = ("FREQ", "CURRENCY", "CURRENCY_DENOM", "EXR_TYPE", "EXR_SUFFIX")
# The first cell of the header in a download from the portal's forerunner, which names its series above it.
OLD_PORTAL = "period\\unit:"
_Observation = tuple[str, Any, Any]  # series, day, rate


def from_table(table: TextTable) -> Rows:
    if OLD_PORTAL in table.columns:
        table = _named_by_series(table)
    day = table.first_of("DATE", "TIME_PERIOD")
    if day is None:
        raise UnusableFile("the required column TIME_PERIOD is missing")
    if table.first_of("KEY", "SERIES KEY", "OBS_VALUE"):
        require_columns(table.columns, ["OBS_VALUE"])
        new = [name for plain, name in table.columns.items() if plain not in (*_SDMX_COLUMNS, "date", "serieskey")]
        return _of_series(table.rows, _series(table), table[day], table["obsvalue"], new)
    rate = next((plain for plain in table.columns if plain == "usd" or plain_name(RATE_SERIES) in plain), None)
    if rate is None:
        raise UnusableFile(f"the required column USD (or EXR.{RATE_SERIES}) is missing")
    return _rates(table.rows, table[day], table[rate])


def from_eurofxref(root: Element) -> Rows:
    days = root.findall(".//{*}Cube[@time]")
    if not days:
        raise EmptyFile("it has no rates")
    rates = [next((rate.get("rate") for rate in day if rate.get("currency") == "USD"), None) for day in days]
    sent = pl.DataFrame([text_series("time", [day.get("time") for day in days]), text_series("USD", rates)])
    return _rates(sent, sent["time"], sent["USD"])


def from_sdmx_xml(root: Element) -> Rows:
    """The generic form has an element for each field, the compact form an attribute."""
    found = []
    for series in root.iterfind(".//{*}Series"):
        key = series.attrib | {v.get("id", ""): v.get("value", "") for v in series.iterfind("*/{*}Value")}
        name = ".".join(key.get(dimension, "") for dimension in _DIMENSIONS)
        for observation in series.iterfind("{*}Obs"):
            fields = observation.attrib | {field.tag.rpartition("}")[2]: field.get("value") for field in observation}
            day = fields.get("TIME_PERIOD") or fields.get("ObsDimension")
            found.append((name, day, fields.get("OBS_VALUE") or fields.get("ObsValue")))
    return _observed(found)


def from_sdmx_json(reply: dict[str, Any]) -> Rows:
    try:
        return _observed(list(_json_observations(reply)))
    except (LookupError, TypeError, ValueError, AttributeError):
        raise UnusableFile("it is SDMX JSON, but not of series by day; save it with format=csvdata") from None


def _json_observations(reply: dict[str, Any]) -> Iterator[_Observation]:
    """Keys are places in the lists of the reply's `structure`."""
    dimensions = reply["structure"]["dimensions"]
    days = dimensions["observation"][0]["values"]
    for data in reply["dataSets"]:
        for key, series in data["series"].items():
            places = zip(dimensions["series"], key.split(":"), strict=True)
            name = ".".join(dimension["values"][int(place)]["id"] for dimension, place in places)
            yield from ((name, days[int(place)]["id"], values[0]) for place, values in series["observations"].items())


def _observed(found: Sequence[_Observation]) -> Rows:
    if not found:
        raise EmptyFile("it is a reply without rates")
    columns = zip(("KEY", "TIME_PERIOD", "OBS_VALUE"), zip(*found, strict=True), strict=True)
    sent = pl.DataFrame([text_series(name, values) for name, values in columns])
    return _of_series(sent, *sent)


def _named_by_series(table: TextTable) -> TextTable:
    keys = next((cells for cells in table.above if any(cell.startswith("EXR.") for cell in cells[1:])), [""])
    others = (f"column {place + 1}" for place in range(len(keys), len(table.header)))
    return replace(table, header=["DATE", *keys[1:], *others])


def _series(table: TextTable) -> pl.Series:
    if key := table.first_of("KEY", "SERIES KEY"):
        return table[key]
    require_columns(table.columns, ["CURRENCY"])
    usual = zip(map(plain_name, _DIMENSIONS), RATE_SERIES.split("."), strict=True)
    parts = (pl.lit(table[plain] if plain in table.columns else value) for plain, value in usual)
    return pl.select(pl.concat_str(parts, separator=".")).to_series()


def _of_series(sent: pl.DataFrame, series: pl.Series, day: pl.Series, rate: pl.Series, new: Sequence[str] = ()) -> Rows:
    others = series.str.to_uppercase().str.strip_prefix("EXR.").ne_missing(RATE_SERIES)
    if others.all():
        raise UnusableFile(f"it holds the series {series[0]}, not EXR.{RATE_SERIES}")
    return _rates(sent, day.set(others, None), rate.set(others, None), new, others)


def _rates(
    sent: pl.DataFrame, day: pl.Series, rate: pl.Series, new: Sequence[str] = (), others: pl.Series | None = None
) -> Rows:
    # No rate is in the thousands, so a comma is a decimal comma whatever separates the cells.
    value = numbers(rate.str.replace(",", "."))
    frame = pl.DataFrame({"date": dates(day), "usd_per_eur": value, "text": rate, "other": others})
    rejections = {"other_series": pl.col("other").cast(pl.Boolean), **value_rules("usd_per_eur", "text")}
    return Rows(RATES, frame, sent, rejections, new)
