"""Tells the two publishers' files apart."""

from collections.abc import Collection

from warehouse.errors import UnusableFile
from warehouse.reading.contents import Rows
from warehouse.reading.documents import xml_root
from warehouse.reading.raw import RawFile
from warehouse.reading.tables import find_table
from warehouse.settings import Settings
from warehouse.sources.economy import ecb, world_bank


def parse(file: RawFile, settings: Settings) -> Rows:
    if file.form == "json":
        return world_bank.from_json(file.json())
    if file.form == "xml":
        root = xml_root(file)
        return ecb.from_xml(root) if root.tag.endswith("Envelope") else world_bank.from_xml(root)
    if file.form != "table":
        raise UnusableFile(f"it is {file.form}; the ECB's and the World Bank's CSV, JSON, XML and Excel files are read")
    table = find_table(file, _is_header, "a date and a dollar rate, or country codes and years")
    return world_bank.from_table(table) if "countrycode" in table.columns else ecb.from_table(table)


def _is_header(names: Collection[str]) -> bool:
    return len(names) > 1 and any(name in names for name in ("date", "timeperiod", "obsvalue", "countrycode"))
