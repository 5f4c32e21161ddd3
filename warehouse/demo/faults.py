"""Ways for a reply to go wrong, for `StandIns.fail`."""

from collections.abc import Mapping
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Status:
    """Answer with this instead: a block, a rate limit, a server error, or an error page sent as 200."""

    code: int
    body: bytes = b""
    headers: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class CutShort:
    """Declare the full length, send this share of the body, and close the connection."""

    fraction: float = 0.5


@dataclass(frozen=True)
class Truncated:
    """Send a well-formed reply that holds only this share of the body."""

    fraction: float = 0.5


@dataclass(frozen=True)
class Stall:
    """Say nothing for this long, then answer as usual."""

    seconds: float


Fault = Status | CutShort | Truncated | Stall
