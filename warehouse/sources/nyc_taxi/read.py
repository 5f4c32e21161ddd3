"""Tells TLC's files apart."""

from collections.abc import Collection

from warehouse.errors import UnusableFile
from warehouse.reading.contents import Contents
from warehouse.reading.raw import RawFile
from warehouse.reading.tables import find_table
from warehouse.settings import Settings
from warehouse.sources.nyc_taxi import reference
from warehouse.sources.nyc_taxi.contract import TaxiSettings
from warehouse.sources.nyc_taxi.layouts import KNOWN
from warehouse.sources.nyc_taxi.trips import TripFile

_LOOKUP = {"locationid", "borough", "zone", "servicezone"}
_REPORT = {"month/year", "licenseclass", "tripsperday"}


def parse(file: RawFile, settings: Settings) -> Contents:
    if file.form == "parquet":
        return TripFile(file, settings.of(TaxiSettings))
    if file.form == "shapefile":
        return reference.shapes(file)
    if file.form != "table":
        raise UnusableFile(f"it is {file.form}; TLC's Parquet, CSV and zipped shapefiles are read")
    table = find_table(file, _is_header, "the columns of TLC's trips, zone lookup or monthly report")
    if len(KNOWN & table.columns.keys()) > 1:
        return TripFile(file, settings.of(TaxiSettings), table)
    return reference.report(table) if _REPORT & table.columns.keys() else reference.zones(table)


def _is_header(names: Collection[str]) -> bool:
    return any(len(known.intersection(names)) > 1 for known in (KNOWN, _LOOKUP, _REPORT))
