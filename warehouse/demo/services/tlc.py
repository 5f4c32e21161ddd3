"""TLC's file host (CloudFront in front of S3), and the report on nyc.gov."""

import gzip
import re
import threading
from datetime import date
from functools import lru_cache

from warehouse.demo import clock, taxi_report, taxi_trips, zone_shapes, zones
from warehouse.demo.demand import FIRST_MONTH
from warehouse.demo.wire import Reply, Request, html_error, s3_error, stored
from warehouse.demo.world import TLC_LAG, World

# 403, not 404, because the bucket may not be listed.
ABSENT = s3_error(403, "AccessDenied", "Access Denied")
NO_PAGE = html_error(404, "Page Not Found")

_TRIP_FILE = re.compile(r"/trip-data/(yellow|green|fhv|fhvhv)_tripdata_(\d{4}-(?:0[1-9]|1[0-2]))\.parquet")
_ZONES_WRITTEN = date(2015, 9, 21)
# A large month takes much memory to make, and two requests for it should not both make it.
_one_at_a_time = threading.Lock()


def answer(world: World, request: Request) -> Reply:
    if request.path == "/misc/taxi_zones.zip":
        return stored(zone_shapes.shapefile_zip(), _ZONES_WRITTEN, "application/zip")
    if request.path == "/misc/taxi_zone_lookup.csv":
        file = stored(zones.lookup_csv(), _ZONES_WRITTEN, "text/csv")
        if "gzip" not in request.headers.get("Accept-Encoding", "") or "Range" in request.headers:
            return file
        packed = {"Content-Encoding": "gzip", "Transfer-Encoding": "chunked"}
        return Reply(200, gzip.compress(file.body, mtime=0), file.headers | packed)
    match = _TRIP_FILE.fullmatch(request.path)
    if not match or not FIRST_MONTH[match[1]] <= match[2] <= world.last_published_month:
        return ABSENT
    with _one_at_a_time:
        return _trip_file(world, match[1], match[2])


def answer_report(world: World, request: Request) -> Reply:
    if request.path != "/data_reports_monthly.csv":
        return NO_PAGE
    return stored(taxi_report.report_csv(world), _published_on(world.last_published_month), "text/csv")


@lru_cache(maxsize=64)
def _trip_file(world: World, service: str, month: str) -> Reply:
    return stored(taxi_trips.parquet_bytes(world, service, month), _published_on(month), "binary/octet-stream")


def _published_on(month: str) -> date:
    return clock.month_bounds(month)[1] + TLC_LAG
