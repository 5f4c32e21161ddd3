"""TLC's small files: the zone lookup, the zone shapes and the monthly report."""

import io
import struct
import zipfile

import polars as pl

from warehouse.errors import UnusableFile
from warehouse.reading.contents import Rows
from warehouse.reading.raw import RawFile
from warehouse.reading.tables import TextTable, plain_name, require_columns
from warehouse.reading.values import dates, numbers
from warehouse.sources.nyc_taxi.contract import REPORT, SHAPES, ZONES

_SERVICES = {"yellow": "yellow", "green": "green", "fhv - high volume": "fhvhv"}
_SIMPLIFY_DEGREES = 0.0003  # about 30 m


def zones(table: TextTable) -> Rows:
    require_columns(table.columns, ["LocationID", "Borough", "Zone"])
    text = table.read()
    frame = text.rename({"zone": "zone_name", "servicezone": "service_zone"}, strict=False)
    new = [
        name for plain, name in table.columns.items() if plain not in ("locationid", "borough", "zone", "servicezone")
    ]
    return Rows(ZONES, frame.with_columns(zone_id=numbers(text["locationid"])), text, {}, new)


def report(table: TextTable) -> Rows:
    require_columns(
        table.columns,
        ["Month/Year", "License Class", "Trips Per Day", "Farebox Per Day", "Avg Minutes Per Trip"],
    )
    text = table.read()
    frame = text.select(
        month_start=dates(text["month/year"].str.replace(r"^(\d{4}-\d\d)$", "$1-01")).dt.month_start(),
        licence_class="licenseclass",
        service=pl.col("licenseclass").str.to_lowercase().replace_strict(_SERVICES, default=None),
        trips_per_day=numbers(text["tripsperday"], whole=True),
        farebox_per_day_usd=numbers(text["fareboxperday"], whole=True),
        minutes_per_trip=numbers(text["avgminutespertrip"], separator=";"),
    )
    return Rows(REPORT, frame, text, {})


def shapes(file: RawFile) -> Rows:
    import pyproj
    import shapefile
    import shapely

    with zipfile.ZipFile(file.content) as archive:
        members = {name.lower().rpartition(".")[2]: name for name in archive.namelist() if "__MACOSX" not in name}
        if missing := [ending for ending in ("dbf", "prj") if ending not in members]:
            raise UnusableFile(f"the shapefile lacks its .{missing[0]} file")
        parts = {ending: file.unpack(archive.open(members[ending])).read_bytes() for ending in ("shp", "dbf", "prj")}
    try:
        to_degrees = pyproj.Transformer.from_crs(parts["prj"].decode("latin-1"), "EPSG:4326", always_xy=True)
        reader = shapefile.Reader(shp=io.BytesIO(parts["shp"]), dbf=io.BytesIO(parts["dbf"]), encodingErrors="replace")
        records = [{plain_name(key): value for key, value in record.as_dict().items()} for record in reader.records()]
        outlines = [shapely.geometry.shape(shape) for shape in reader.shapes()]
    except (shapefile.ShapefileException, pyproj.exceptions.ProjError, struct.error, ValueError) as error:
        raise UnusableFile(f"its shapefile is damaged ({error})") from None
    require_columns(records[0] if records else (), ["LocationID"])
    ids = [record["locationid"] for record in records]
    rows = []
    for record, projected in zip(records, outlines, strict=True):
        outline = shapely.transform(projected, to_degrees.transform, interleaved=False)  # type: ignore[call-overload]
        rough = shapely.transform(outline.simplify(_SIMPLIFY_DEGREES), lambda points: points.round(5))
        # One edition gives zones 57, 104 and 105 their namesakes' ids; its OBJECTID has the right ones.
        repeated = ids.count(record["locationid"]) > 1 and record.get("objectid") not in (None, *ids)
        zone_id = record["objectid"] if repeated else record["locationid"]
        rows.append((zone_id, outline.centroid.y, outline.centroid.x, shapely.to_geojson(rough)))
    return Rows(SHAPES, pl.DataFrame(rows, [column.name for column in SHAPES.columns], orient="row"), records, {})
