"""Which months a build fetches."""

from contextlib import closing, suppress

from warehouse.errors import SourceError, WarehouseError
from warehouse.months import FIRST_MONTH, checked_month, current_month, months_between, shift
from warehouse.storage.home import Home

_MONTHS = 3
# How late TLC usually is, for when it cannot be asked.
_USUAL_LAG_MONTHS = 3


def asked_months(first: str | None, last: str | None) -> list[str] | None:
    """From --from and --to; None if neither was given."""
    if not first and not last:
        return None
    end = checked_month(last) if last else current_month()
    start = checked_month(first) if first else max(shift(end, 1 - _MONTHS), FIRST_MONTH)
    if start > end:
        raise WarehouseError(f"--from {start} is after --to {end}.")
    return months_between(start, end)


def default_months(home: Home, *, ask_tlc: bool) -> list[str]:
    """TLC's last three published months, and on to today for the sources that are quicker."""
    from warehouse.fetching.client import Client
    from warehouse.sources.nyc_taxi.fetch import newest_month

    newest = shift(current_month(), -_USUAL_LAG_MONTHS)
    if ask_tlc:
        # If it fails, so does the download, which says why.
        with home.scratch() as scratch, closing(Client(home, scratch)) as client, suppress(SourceError):
            newest = newest_month(client)
    return months_between(shift(newest, 1 - _MONTHS), current_month())
