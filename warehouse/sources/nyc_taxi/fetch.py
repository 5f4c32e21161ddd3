"""TLC's files. It re-publishes without notice, so no month is ever final."""

from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from warehouse.contracts import Table
from warehouse.errors import SourceError
from warehouse.fetching.client import Client
from warehouse.fetching.download import download, is_published
from warehouse.fetching.requests import Reply, Request
from warehouse.months import current_month, shift
from warehouse.sources.nyc_taxi.contract import REPORT, SHAPES, TRIPS, ZONES, TaxiSettings
from warehouse.storage.bronze import Bronze
from warehouse.storage.receipts import verdicts

_RECENT_MONTHS = 6
_LONGEST_LAG_MONTHS = 12


def requests(table: Table, month: str, bronze: Bronze) -> Iterator[Request]:
    settings = bronze.home.settings.of(TaxiSettings)
    if table is TRIPS:
        recent = month >= shift(current_month(), -_RECENT_MONTHS)
        for service, first_month in settings.first_months.items():
            if first_month <= month < current_month():
                name = f"{service} {month}"
                yield Request(
                    name,
                    partial(_send, bronze, name, _trips_url(settings, service, month)),
                    every=timedelta(hours=settings.watch_hours) if recent else None,
                    if_absent=f"{name} is not yet published",
                    part=service,
                )
        return
    base = settings.base_url.rstrip("/")
    urls = {
        ZONES: f"{base}/misc/taxi_zone_lookup.csv",
        SHAPES: f"{base}/misc/taxi_zones.zip",
        REPORT: settings.report_url,
    }
    if urls[table]:
        yield Request(
            table.name,
            partial(_send, bronze, table.name, urls[table]),
            if_absent=f"{table.name} was not found",
        )


def newest_month(client: Client) -> str:
    """The last month for which any configured service is published."""
    settings = client.home.settings.of(TaxiSettings)
    for lag in range(1, _LONGEST_LAG_MONTHS + 1):
        month = shift(current_month(), -lag)
        if any(is_published(client, _trips_url(settings, service, month)) for service in settings.services):
            return month
    raise SourceError(f"none of the last {_LONGEST_LAG_MONTHS} months is published: check nyc_taxi.base_url")


def _trips_url(settings: TaxiSettings, service: str, month: str) -> str:
    return f"{settings.base_url.rstrip('/')}/trip-data/{service}_tripdata_{month}.parquet"


def _send(bronze: Bronze, request: str, url: str, client: Client) -> list[Reply]:
    # A file that was refused or proved unreadable may have been damaged on its way, so its ETag is not trusted.
    damaged = {sha256 for sha256, decision in verdicts(bronze.batches()).items() if decision.verdict == "unreadable"}
    known = [f.etag for f in bronze.last_replies().get(request, []) if bronze.is_sound(f) and f.sha256 not in damaged]
    return download(client, url, known[0] if known else None)
