"""Invented zone polygons that tile rough outlines of the boroughs, and TLC's shapefile of them."""

import io
import zipfile
from functools import cache

import numpy as np
import pyproj
import shapefile
import shapely
from shapely.geometry.base import BaseGeometry

from warehouse.demo import zones
from warehouse.demo.clock import Floats

MIDTOWN = (-73.98, 40.757)
_STATE_PLANE = "EPSG:2263"  # New York Long Island, in US feet
_SQUEEZE = np.array([0.758, 1.0])  # a degree of longitude is shorter than one of latitude

# Each corner is longitude,latitude in thousandths of a degree from 74 W, 40 N.
_BROOKLYN_QUEENS_LINE = "39,738 60,735 76,718 103,684 131,694 143,660 143,648"
_OUTLINES = {
    "EWR": "-192,680 -176,668 -152,700 -162,709 -183,706",
    "Manhattan": "-16,701 -19,708 -12,730 -9,753 10,782 42,825 53,850 72,877 89,873 83,861 66,836 66,809 "
    "71,798 58,784 56,775 32,747 26,735 27,725 22,711 2,708",
    "Bronx": "76,881 89,915 141,901 161,905 176,890 215,878 206,855 185,853 186,830 205,809 168,811 "
    "160,817 150,806 130,809 115,801 100,804 84,797 70,809 70,835 87,859 94,876",
    "Brooklyn": f"{_BROOKLYN_QUEENS_LINE} 118,628 106,612 120,584 68,575 -11,572 -1,594 -34,607 -41,630 "
    "-22,655 -9,668 -19,678 2,702 29,705 36,720",
    "Queens": f"{_BROOKLYN_QUEENS_LINE} 178,650 212,622 232,626 232,610 180,589 62,553 62,542 170,574 "
    "261,594 254,634 274,652 273,722 299,739 298,752 246,782 222,796 178,800 146,790 146,766 126,782 "
    "108,779 92,790 64,777 42,749",
    "Staten Island": "-255,505 -245,548 -212,558 -200,598 -202,630 -182,645 -130,641 -80,649 -71,624 "
    "-53,601 -100,560 -135,529 -195,510 -245,497",
}
_AIRPORTS = {zones.JFK: (-73.785, 40.648), zones.LAGUARDIA: (-73.875, 40.774)}
_ISLANDS = ((-74.045, 40.69, 0.0015), (-74.04, 40.699, 0.002), (-74.019, 40.689, 0.0045))


@cache
def polygons() -> dict[int, BaseGeometry]:
    """Zones 1-263 in longitude and latitude."""
    shapes: dict[int, BaseGeometry] = {}
    for borough, ids in zones.BOROUGHS.items():
        corners = np.array([corner.split(",") for corner in _OUTLINES[borough].split()], dtype=float)
        drawn = [id for id in ids if id not in (57, *zones.ISLANDS)]
        cells = _tile(shapely.Polygon(corners / 1000 + (-74, 40)), len(drawn))
        for id in (id for id in drawn if id in _AIRPORTS):
            shapes[id] = cells.pop(int(shapely.distance(cells, shapely.Point(_AIRPORTS[id])).argmin()))
        # The busiest ids come first, and so land nearest to Midtown.
        cells.sort(key=lambda cell: cell.centroid.distance(shapely.Point(MIDTOWN)))
        shapes.update(zip((id for id in drawn if id not in _AIRPORTS), cells, strict=True))
    shapes[56], shapes[57] = _tile(shapes[56], 2)
    for id, (longitude, latitude, radius) in zip(zones.ISLANDS, _ISLANDS, strict=True):
        shapes[id] = shapely.Point(longitude, latitude).buffer(radius, quad_segs=2)
    return dict(sorted(shapes.items()))


@cache
def centres() -> Floats:
    """Longitude and latitude by zone id. Ids with no shape have 0, 0, as a failed GPS fix does."""
    points = np.zeros((zones.OUTSIDE + 1, 2))
    points[list(polygons())] = shapely.get_coordinates(shapely.point_on_surface(list(polygons().values())))
    return points


@cache
def shapefile_zip() -> bytes:
    to_feet = pyproj.Transformer.from_crs("EPSG:4326", _STATE_PLANE, always_xy=True)
    shp, shx, dbf = io.BytesIO(), io.BytesIO(), io.BytesIO()
    with shapefile.Writer(shp=shp, shx=shx, dbf=dbf, shapeType=shapefile.POLYGON) as writer:
        writer.field("OBJECTID", "N", 9)
        writer.field("Shape_Leng", "F", 19, 11)
        writer.field("Shape_Area", "F", 19, 11)
        writer.field("zone", "C", 254)
        writer.field("LocationID", "N", 4)
        writer.field("borough", "C", 254)
        for id, shape in polygons().items():
            parts = shapely.get_parts(shapely.orient_polygons(shape, exterior_cw=True))
            writer.poly([list(to_feet.itransform(part.exterior.coords)) for part in parts])
            # TLC's length and area are in degrees, although its coordinates are in feet.
            name, location_id = zones.zone_name(id), zones.TWIN_OF.get(id, id)
            writer.record(id, shape.length, shape.area, name, location_id, zones.BOROUGH_OF[id])
    files = {
        "prj": pyproj.CRS(_STATE_PLANE).to_wkt("WKT1_ESRI").encode(),
        # Bytes 1-3 hold the day of writing, which would change the checksum every day.
        "dbf": dbf.getvalue()[:1] + bytes([115, 9, 21]) + dbf.getvalue()[4:],
        "shp": shp.getvalue(),
        "shx": shx.getvalue(),
    }
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for suffix, body in files.items():
            archive.writestr(zipfile.ZipInfo(f"taxi_zones.{suffix}"), body, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _tile(outline: BaseGeometry, count: int) -> list[BaseGeometry]:
    """Cut an outline into cells of similar size: Voronoi cells around k-means centres."""
    if count == 1:
        return [outline]
    outline = shapely.transform(outline, lambda points: points * _SQUEEZE)
    points = np.random.default_rng(count).uniform(outline.bounds[:2], outline.bounds[2:], (count * 60, 2))
    points = points[shapely.contains_xy(outline, points[:, 0], points[:, 1])]
    seeds = points[:count]
    for _ in range(4):
        nearest = ((points[:, None] - seeds) ** 2).sum(axis=2).argmin(axis=1)
        seeds = np.array([points[nearest == cell].mean(axis=0) for cell in range(count)])
    cells = shapely.voronoi_polygons(shapely.MultiPoint(seeds), extend_to=outline).geoms
    return [shapely.transform(cell & outline, lambda points: points / _SQUEEZE) for cell in cells]
