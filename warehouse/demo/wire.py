"""Requests, replies, and the HTTP rules for a stored file."""

import hashlib
import json
import re
from dataclasses import dataclass, field
from datetime import UTC, date, datetime, time, timedelta
from email.utils import format_datetime

import httpx


@dataclass(frozen=True)
class Request:
    path: str  # below the service's own prefix
    query: dict[str, str]
    headers: httpx.Headers


@dataclass(frozen=True)
class Reply:
    status: int
    body: bytes = b""
    headers: dict[str, str] = field(default_factory=dict)


def typed(status: int, body: str, content_type: str) -> Reply:
    return Reply(status, body.encode(), {"Content-Type": content_type})


def as_json(content: object, status: int = 200) -> Reply:
    return typed(status, json.dumps(content, ensure_ascii=False, separators=(",", ":")), "application/json")


def html_error(status: int, title: str) -> Reply:
    return typed(status, f"<html><head><title>{title}</title></head><body>{title}</body></html>", "text/html")


def s3_error(status: int, code: str, message: str) -> Reply:
    error = f"<Error><Code>{code}</Code><Message>{message}</Message></Error>"
    return typed(status, f'<?xml version="1.0" encoding="UTF-8"?>\n{error}', "application/xml")


def stored(body: bytes, written: date, content_type: str, revision: int = 0) -> Reply:
    """A whole file as S3 gives it. Like a multipart upload's, its ETag is not the MD5 of the body."""
    moment = datetime.combine(written, time(), UTC) + timedelta(seconds=revision)
    headers = {
        "Content-Type": content_type,
        "ETag": f'"{hashlib.sha256(body).hexdigest()[:32]}-{revision + 1}"',
        "Last-Modified": format_datetime(moment, usegmt=True),
        "Accept-Ranges": "bytes",
    }
    return Reply(200, body, headers)


def apply_conditions(request: Request, file: Reply) -> Reply:
    """Honour If-None-Match, Range and If-Range. Any reply but a stored file passes unchanged."""
    if "ETag" not in file.headers:
        return file
    etag, size = file.headers["ETag"], len(file.body)
    if {etag, "*"} & {tag.strip() for tag in request.headers.get("If-None-Match", "").split(",")}:
        return Reply(304, headers=file.headers)
    wanted = re.fullmatch(r"bytes=(\d+)-(\d*)|bytes=-(\d+)", request.headers.get("Range", ""))
    if not wanted or request.headers.get("If-Range", etag) not in (etag, file.headers["Last-Modified"]):
        return file
    first = max(size - int(wanted[3]), 0) if wanted[3] else int(wanted[1])
    last = min(int(wanted[2] or size), size - 1)
    if first > last:
        return Reply(416, headers={"Content-Range": f"bytes */{size}"})
    return Reply(206, file.body[first : last + 1], file.headers | {"Content-Range": f"bytes {first}-{last}/{size}"})
