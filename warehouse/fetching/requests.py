"""What a source's fetch.py hands over: the requests behind a partition, and how to send each."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from typing import TYPE_CHECKING

from warehouse.contracts import WHOLE, Table
from warehouse.storage.bronze import Bronze

if TYPE_CHECKING:
    from warehouse.fetching.client import Client


@dataclass(frozen=True)
class Reply:
    """The fields are those of its receipt."""

    path: Path
    name: str
    origin: str
    etag: str | None = None
    identity: str | None = None
    context: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    id: str
    # Gives every page of the reply, or none if the source has nothing new.
    send: Callable[["Client"], Sequence[Reply]]
    # The source no longer revises it after this, so an answer from later is final.
    settles_at: datetime | None = None
    # Instead of the table's cadence.
    every: timedelta | None = None
    # What to tell the user while there has never been an answer.
    if_absent: str | None = None
    part: str = WHOLE
    # Settings that change the answer. When they change it is asked again, and the new answer replaces the old.
    variant: str = ""


# The month is `all` for a table that is loaded whole.
Requests = Callable[[Table, str, Bronze], Iterable[Request]]
