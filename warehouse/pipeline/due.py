"""Which requests are to be sent."""

import time
from collections.abc import Iterable
from datetime import datetime
from typing import Literal

from warehouse.contracts import Table
from warehouse.fetching.requests import Request
from warehouse.sources import requests_of
from warehouse.storage.bronze import Bronze

# Each takes in those before it. `due`: also what its cadence says to read again; `unsettled`: all that the
# source may still revise.
Reach = Literal["missing", "due", "unsettled", "everything"]


def due_requests(bronze: Bronze, table: Table, months: Iterable[str], reach: Reach) -> dict[str, list[Request]]:
    """By partition."""
    replies = bronze.last_replies()
    # Receipts stand in where the journal was lost.
    asked = {
        name: (datetime.fromisoformat(files[0].at).timestamp(), "")
        for name, files in replies.items()
        if not files[0].problem
    }
    asked |= bronze.home.journal.asked(bronze.source.name)
    return {
        partition: [
            request
            for request in requests_of(bronze.source)(table, partition, bronze)
            if _is_due(request, *asked.get(request.id, (0, "")), table, reach)
        ]
        for partition in sorted({table.partition_of(month) for month in months})
    }


def _is_due(request: Request, asked: float, variant: str, table: Table, reach: Reach) -> bool:
    if not asked or variant != request.variant or reach == "everything":
        return True
    if reach == "missing" or (request.settles_at and asked >= request.settles_at.timestamp()):
        return False
    return reach == "unsettled" or time.time() - asked >= (request.every or table.cadence).total_seconds()
