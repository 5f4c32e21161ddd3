"""What must be deleted and written to turn the points that were sent into those of a release."""

from collections.abc import Mapping
from dataclasses import dataclass

from warehouse.outlets.influxdb.points import Row

# By time: the fields that the server may hold, and the hash of their values, or None where that is in doubt.
Sent = dict[int, tuple[int, int | None]]
# A delete is slow and a write is cheap, so outdated points this close share one delete.
_JOIN_SECONDS = 31 * 86_400


@dataclass(frozen=True)
class Changes:
    # Points that are gone or have lost a field. A write cannot mend them, since it only adds and replaces fields.
    outdated: list[int]
    # The first and last time of each delete.
    spans: list[tuple[int, int]]
    writes: list[int]


def changes(sent: Sent, rows: Mapping[int, Row], since: int, *, rewrite: bool, delete: bool) -> Changes:
    outdated = sorted(
        second
        for second, (filled, _) in sent.items()
        if second >= since and (second not in rows or filled & ~rows[second].filled)
    )
    spans: list[tuple[int, int]] = []
    for second in outdated if delete else ():
        joins = spans and second - spans[-1][1] <= _JOIN_SECONDS
        spans.append((spans.pop()[0] if joins else second, second))
    writes = sorted(
        second
        for second, row in rows.items()
        if rewrite
        or second not in sent
        or sent[second][1] != row.digest
        or any(first <= second <= last for first, last in spans)
    )
    return Changes(outdated, spans, writes)


def while_sending(sent: Sent, rows: Mapping[int, Row], todo: Changes) -> Sent:
    """True wherever the work stops: each point it touches may be old, new or absent."""
    doubtful: Sent = {second: (sent[second][0], None) for second in todo.outdated}
    for second in todo.writes:
        doubtful[second] = (sent.get(second, (0, None))[0] | rows[second].filled, None)
    return sent | doubtful


def after_sending(sent: Sent, rows: Mapping[int, Row], todo: Changes) -> Sent:
    deleted = set(todo.outdated if todo.spans else ())
    held = {second: point for second, point in sent.items() if second not in deleted}
    for second in todo.writes:
        held[second] = (held.get(second, (0, None))[0] | rows[second].filled, rows[second].digest)
    return held
