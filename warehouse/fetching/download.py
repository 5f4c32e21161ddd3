"""Large files: streamed to disk, resumed after a fault, and checked against their declared size."""

import re
from pathlib import Path

import httpx

from warehouse.contracts import fingerprint
from warehouse.errors import SourceError
from warehouse.fetching.client import Answer, Client, excerpt, origin_of, refusal
from warehouse.fetching.requests import Reply


def download(client: Client, url: str, known_etag: str | None) -> list[Reply]:
    """Nothing if the file is not published, or is still the one with `known_etag`."""
    partial = client.home.state / "downloads" / fingerprint(url)
    version = partial.with_suffix(".etag")
    partial.parent.mkdir(parents=True, exist_ok=True)
    have = partial.stat().st_size if partial.exists() and version.exists() else 0
    headers = {"Accept-Encoding": "identity"}
    if have:
        headers |= {"Range": f"bytes={have}-", "If-Range": version.read_text()}
    elif known_etag:
        headers["If-None-Match"] = known_etag
    with client.stream(url, headers=headers) as response:
        etag = response.headers.get("etag")
        if response.status_code not in (200, 206):
            return _without_file(client.read(response), partial)
        if etag and etag == known_etag:
            return []
        _refuse_a_web_page(client, response)
        start, size = _extent(response)
        if response.status_code == 206 and (start != have or (have and etag and etag != version.read_text())):
            partial.unlink(missing_ok=True)
            raise SourceError(f"{origin_of(response)} changed while it was downloaded", can_pass=True)
        client.home.require_disk(2 * (size or 0), f"download {origin_of(response)}")
        version.unlink(missing_ok=True)
        with partial.open("ab" if start else "wb") as file:
            # A range counts the bytes as sent, and only a strong ETag vouches for those.
            if etag and not etag.startswith("W/") and "content-encoding" not in response.headers:
                version.write_text(etag)
            for chunk in response.iter_bytes():
                if client.stop.is_set():
                    raise SourceError("the download was stopped")
                file.write(chunk)
    if size is not None and partial.stat().st_size != size:
        raise SourceError(f"{origin_of(response)} was cut short of its {size:,} bytes", can_pass=True)
    version.unlink(missing_ok=True)
    return [Reply(partial.replace(client.spare_path()), url.rpartition("/")[2], origin_of(response), etag)]


def is_published(client: Client, url: str) -> bool:
    """By GET, because a HEAD has no body to tell "not yet" from a block."""
    with client.stream(url, headers={"Range": "bytes=0-3", "Accept-Encoding": "identity"}) as response:
        if response.status_code in (200, 206):
            _refuse_a_web_page(client, response)
            return True
        answer = client.read(response)
    if answer.is_absent_from_s3:
        return False
    raise refusal(answer)


def _refuse_a_web_page(client: Client, response: httpx.Response) -> None:
    if "html" in response.headers.get("content-type", ""):
        page = excerpt(client.read(response).body[:2000])
        raise SourceError(f"we are blocked: {origin_of(response)} sent a web page: {page}", can_pass=True)


def _without_file(answer: Answer, partial: Path) -> list[Reply]:
    if answer.status == 304 or answer.is_absent_from_s3:
        return []
    if answer.status == 416:
        partial.unlink(missing_ok=True)
        raise SourceError(f"{answer.origin} could not be resumed", can_pass=True)
    raise refusal(answer)


def _extent(response: httpx.Response) -> tuple[int, int | None]:
    """Where the body starts in the file, and the file's size if it is declared."""
    if ranged := re.fullmatch(r"bytes (\d+)-\d+/(\d+)", response.headers.get("content-range", "")):
        return int(ranged[1]), int(ranged[2])
    length = response.headers.get("content-length")
    return 0, int(length) if length and "content-encoding" not in response.headers else None
