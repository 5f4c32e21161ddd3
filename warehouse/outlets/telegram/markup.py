"""Turns lines of plain text into Telegram messages. Text is split first and escaped last, so no cut breaks markup."""

import html
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple

# Telegram's limit is 4096, counted here in UTF-16 units and with the markup, to be safe either way.
LIMIT = 4096
# Escaping makes at most five units of one letter, so such a piece always fits.
_PIECE = 700


class Line(NamedTuple):
    text: str = ""
    style: Literal["", "b", "i", "code"] = ""


def messages(lines: Sequence[Line], heading: Sequence[Line] = ()) -> list[str]:
    """In HTML. Each starts with the heading, and ends between paragraphs where it can."""
    head = [piece for line in heading for piece in _pieces(line)]
    room = LIMIT - _size(head)
    parts: list[list[str]] = [[]]
    for piece in (piece for line in lines for piece in _pieces(line)):
        if _size([*parts[-1], piece]) > room:
            full = parts.pop()
            gaps = [n for n, text in enumerate(full) if not text and _size([*full[n:], piece]) <= room]
            cut = gaps[-1] if gaps else len(full)
            parts += [full[:cut], full[cut + 1 :]]
        parts[-1].append(piece)
    return ["\n".join(head + part).strip() for part in parts if any(part)]


def _pieces(line: Line) -> Iterator[str]:
    text = "".join(letter if letter.isprintable() else " " for letter in line.text).strip()
    for start in range(0, len(text) or 1, _PIECE):
        piece = html.escape(text[start : start + _PIECE], quote=False)
        yield f"<{line.style}>{piece}</{line.style}>" if line.style and piece else piece


def _size(pieces: Sequence[str]) -> int:
    return sum(len(piece.encode("utf-16-le")) // 2 + 1 for piece in pieces)
