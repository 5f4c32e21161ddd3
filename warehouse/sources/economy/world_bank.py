"""GDP in the World Bank's forms: the API's JSON and XML, and the wide tables of its downloads and DataBank."""

import re
from collections.abc import Sequence
from typing import Any
from xml.etree.ElementTree import Element

import polars as pl

from warehouse.errors import EmptyFile, UnusableFile
from warehouse.reading.contents import Rows
from warehouse.reading.documents import require_keys, text_frame, text_series, unknown_keys
from warehouse.reading.tables import TextTable, plain_name
from warehouse.reading.values import blank_to_null, dates, numbers
from warehouse.sources.economy.contract import GDP, GDP_INDICATOR

_FIELDS = {
    "indicator": "indicator.id",
    "country_code": "countryiso3code",
    "country_name": "country.value",
    "year": "date",
    "text": "value",
}
_KNOWN_KEYS = {"indicator", "country", "countryiso3code", "date", "value", "unit", "obs_status", "decimal"}
# Regions and income groups. Rows do not mark them, and adding them to countries counts the world many times.
_AGGREGATES = re.findall(
    r"\w+",
    """AFE AFR AFW ARB BEA BEC BHI BLA BMN BSS CAA CEA CEB CEU CLA CME CSA CSS DEA DEC DLA DMN DNS DSA DSF DSS
    EAP EAR EAS ECA ECS EMU EUU FCS FXS HIC HPC IBB IBD IBT IDA IDB IDX INX LAC LCN LDC LIC LMC LMY LTE MDE MEA
    MIC MNA NAC NAF NRS NXS OED OSS PRE PSS PST RRS SAS SSA SSF SST SXZ TEA TEC TLA TMN TSA TSS UMC WLD XZN""",
)


def envelope(reply: Any) -> tuple[dict[str, Any], list[Any]]:
    """The paging figures and the rows. Errors come with HTTP 200, as a list of one message."""
    if not isinstance(reply, list) or not all(isinstance(first, dict) for first in reply[:1]):
        raise UnusableFile("it is not a reply of the World Bank's API")
    if reply and "message" in reply[0]:
        raise UnusableFile(f"it is an error reply: {reply[0]['message']}")
    if not reply or "pages" not in reply[0]:
        return {}, reply  # the rows alone, as people often save them
    if len(reply) != 2 or not isinstance(reply[1], list | None):
        raise UnusableFile("it is cut short: its rows are missing")
    return reply[0], reply[1] or []


def from_json(reply: Any) -> Rows:
    meta, records = envelope(reply)
    if not records:
        raise EmptyFile("it is a reply without rows")
    if isinstance(records[0], dict) and "iso2Code" in records[0]:
        raise UnusableFile("it is the list of countries, not their GDP")
    require_keys(records, *_FIELDS.values())
    if str(meta.get("pages")) == "1" and str(meta.get("total")) != str(len(records)):
        raise UnusableFile(f"it is cut short: it has {len(records)} of {meta.get('total')} rows")
    return _gdp(text_frame(records, _FIELDS), records, meta.get("lastupdated"), new=unknown_keys(records, _KNOWN_KEYS))


def from_xml(root: Element) -> Rows:
    if root.tag.endswith("error"):
        raise UnusableFile(f"it is an error reply: {' '.join(root.itertext()).strip()}")
    if records := root.findall(".//record"):  # the download
        fields = [{field.get("name"): field for field in record} for record in records]
        places = [
            ("Item", "key"), ("Country or Area", "key"), ("Country or Area", None), ("Year", None), ("Value", None),
        ]  # fmt: skip
    else:  # the API
        fields = [{field.tag.rpartition("}")[2]: field for field in record} for record in root.findall("{*}data")]
        places = [
            ("indicator", "id"),
            ("countryiso3code", None),
            ("country", None),
            ("date", None),
            ("value", None),
        ]
    if not fields or any(tag not in record for record in fields for tag, _ in places):
        raise UnusableFile("it is XML, but neither the ECB's eurofxref nor a World Bank indicator")
    frame = pl.DataFrame(
        text_series(name, [record[tag].get(key) if key else record[tag].text for record in fields])
        for name, (tag, key) in zip(_FIELDS, places, strict=True)
    )
    return _gdp(frame, frame, root.get("lastupdated"))


def from_table(table: TextTable) -> Rows:
    years = {name: name[:4] for name in table.columns if re.fullmatch(r"\d{4}(\[yr\d{4}\])?", name)}
    indicator = next((name for name in ("indicatorcode", "seriescode") if name in table.columns), None)
    if not years or not indicator:
        raise UnusableFile(f"the required column {'Indicator Code' if years else 'for each year'} is missing")
    sent = table.read()
    rows = sent.with_row_index("source_row", 1).filter(pl.col("countrycode").is_not_null())
    frame = rows.unpivot(list(years), index=[name for name in rows.columns if name not in years]).select(
        "source_row",
        indicator=indicator,
        country_code="countrycode",
        country_name="countryname" if "countryname" in rows.columns else pl.lit(None),
        year=pl.col("variable").replace_strict(years),
        text="value",
    )
    updated = (cells[1] for cells in table.above if len(cells) > 1 and plain_name(cells[0]) == "lastupdateddate")
    return _gdp(frame.sort("source_row", "year"), sent, next(updated, None), table.separator)


def _gdp(
    frame: pl.DataFrame, sent: pl.DataFrame | list[Any], revised: Any, separator: str = ",", new: Sequence[str] = ()
) -> Rows:
    if not frame.is_empty() and not (frame["indicator"] == GDP_INDICATOR).any():
        raise UnusableFile(f"it holds the indicator {frame['indicator'][0]}, not GDP ({GDP_INDICATOR})")
    frame = frame.with_columns(
        text=blank_to_null(frame["text"]),
        gdp_usd=numbers(frame["text"].alias("value"), separator=separator),
        year=numbers(frame["year"]),
        is_aggregate=pl.col("country_code").is_in(_AGGREGATES),
        revised_on=pl.lit(dates(text_series("lastupdated", [revised]))[0], pl.Date),
    )
    rejections = {
        "other_indicator": pl.col("indicator") != GDP_INDICATOR,
        "unreadable_value": pl.col("gdp_usd").is_null() & pl.col("text").is_not_null(),
        "missing_value": pl.col("text").is_null(),
    }
    return Rows(GDP, frame, sent, rejections, new)
