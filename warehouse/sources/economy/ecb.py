"""The dollar rate in the ECB's forms: SDMX CSV, the Data Portal's download, and eurofxref as CSV or XML."""

from collections.abc import Sequence
from xml.etree.ElementTree import Element

import polars as pl

from warehouse.errors import UnusableFile
from warehouse.reading.contents import Rows
from warehouse.reading.documents import text_series
from warehouse.reading.tables import TextTable, plain_name, require_columns
from warehouse.reading.values import blank_to_null, dates, numbers
from warehouse.sources.economy.contract import RATE_SERIES, RATES

_SDMX_COLUMNS = set(
    plain_name(
        "KEY,FREQ,CURRENCY,CURRENCY_DENOM,EXR_TYPE,EXR_SUFFIX,TIME_PERIOD,OBS_VALUE,OBS_STATUS,OBS_CONF,"
        "OBS_PRE_BREAK,OBS_COM,TIME_FORMAT,BREAKS,COLLECTION,COMPILING_ORG,DISS_ORG,DOM_SER_IDS,PUBL_ECB,"
        "PUBL_MU,PUBL_PUBLIC,UNIT_INDEX_BASE,COMPILATION,COVERAGE,DECIMALS,NAT_TITLE,SOURCE_AGENCY,SOURCE_PUB,"
        "TITLE,TITLE_COMPL,UNIT,UNIT_MULT"
    ).split(",")
)


def from_table(table: TextTable) -> Rows:
    columns = table.columns
    if "key" in columns or "obsvalue" in columns:
        require_columns(columns, ["TIME_PERIOD", "OBS_VALUE"])
        rows = table.read()
        if "key" not in columns:
            require_columns(columns, ["CURRENCY"])
        series, wanted = (rows["key"], f"EXR.{RATE_SERIES}") if "key" in columns else (rows["currency"], "USD")
        ours = series.str.to_uppercase() == wanted
        if not ours.any():
            raise UnusableFile(f"it holds the series {series[0]}, not {wanted}")
        new = [name for plain, name in columns.items() if plain not in _SDMX_COLUMNS]
        day, rate = (rows[name].set(~ours.fill_null(False), None) for name in ("timeperiod", "obsvalue"))
        return _rates(rows, day, rate, new, other_series=~ours)
    rate_column = next((name for name in columns if name == "usd" or RATE_SERIES.lower() in name), None)
    if rate_column is None:
        raise UnusableFile(f"the required column USD (or EXR.{RATE_SERIES}) is missing")
    rows = table.read()
    return _rates(rows, rows["date" if "date" in columns else "timeperiod"], rows[rate_column])


def from_xml(root: Element) -> Rows:
    days = root.findall(".//{*}Cube[@time]")
    rates = [next((rate.get("rate") for rate in day if rate.get("currency") == "USD"), None) for day in days]
    sent = pl.DataFrame([text_series("time", [day.get("time") for day in days]), text_series("USD", rates)])
    return _rates(sent, sent["time"], sent["USD"])


def _rates(
    sent: pl.DataFrame,
    day: pl.Series,
    rate: pl.Series,
    new_columns: Sequence[str] = (),
    other_series: pl.Series | None = None,
) -> Rows:
    # No rate is in the thousands, so a comma is a decimal comma whatever separates the cells.
    value = numbers(rate.str.replace(",", "."))
    frame = pl.DataFrame({"date": dates(day), "usd_per_eur": value, "text": blank_to_null(rate), "other": other_series})
    rejections = {
        "other_series": pl.col("other").cast(pl.Boolean),
        "unreadable_value": pl.col("usd_per_eur").is_null() & pl.col("text").is_not_null(),
        "missing_value": pl.col("text").is_null(),
    }
    return Rows(RATES, frame, sent, rejections, new_columns)
