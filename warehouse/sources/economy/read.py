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
        reply = file.json()
        is_sdmx = isinstance(reply, dict) and "dataSets" in reply
        return ecb.from_sdmx_json(reply) if is_sdmx else world_bank.from_json(reply)
    if file.form == "xml":
        root = xml_root(file)
        if root.find(".//{*}DataSet") is not None:
            return ecb.from_sdmx_xml(root)
        return ecb.from_eurofxref(root) if root.tag.endswith("Envelope") else world_bank.from_xml(root)
    if file.form != "table":
        raise UnusableFile(f"it is {file.form}; the ECB's and the World Bank's CSV, JSON, XML and Excel files are read")
    table = find_table(file, _is_header, "a date and a dollar rate, or country codes and years")
    return world_bank.from_table(table) if table.first_of(*world_bank.COUNTRY_CODE) else ecb.from_table(table)


def _is_header(names: Collection[str]) -> bool:
    marks = ("date", "timeperiod", "obsvalue", ecb.OLD_PORTAL, *world_bank.COUNTRY_CODE)
    return len(names) > 1 and any(mark in names for mark in marks)
