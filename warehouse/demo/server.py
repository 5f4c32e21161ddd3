"""One local server that stands in for every public source."""

import json
import mimetypes
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self
from urllib.parse import parse_qs, unquote

import httpx

from warehouse.demo.faults import Fault, Status
from warehouse.demo.listener import Listener
from warehouse.demo.services import ecb, open_meteo, openaq, openaq_archive, tlc, world_bank
from warehouse.demo.wire import Reply, Request, apply_conditions, stored
from warehouse.demo.world import World


@dataclass(frozen=True)
class Served:
    method: str
    path: str  # with the query, as sent
    headers: httpx.Headers
    status: int


@dataclass
class _Planned:
    path_substring: str
    fault: Fault
    times: int | None


class StandIns:
    """Serves a world on 127.0.0.1 for the length of a `with` block."""

    api_key = "demo-openaq-key"

    def __init__(self, world: World) -> None:
        self.world = world
        self.requests: list[Served] = []
        self.max_page_size: int | None = None  # caps the World Bank's per_page
        self.openaq_per_minute = 60
        self._gate = openaq.Gate()
        self._published: dict[str, Reply | None] = {}
        self._revision = 0
        self._planned: list[_Planned] = []
        self._lock = threading.Lock()
        # prefix -> how the service answers, and what it says of a thing it does not have
        self._services: dict[str, tuple[Callable[[World, Request], Reply], Reply]] = {
            "/tlc": (tlc.answer, tlc.ABSENT),
            "/nyc": (tlc.answer_report, tlc.NO_PAGE),
            "/openaq/v3": (openaq.answer, openaq.ABSENT),
            "/openaq-archive": (openaq_archive.answer, openaq_archive.ABSENT),
            "/worldbank/v2": (self._world_bank, world_bank.ABSENT),
            "/ecb/service": (ecb.answer, ecb.ABSENT),
            "/open-meteo/v1": (open_meteo.answer, open_meteo.ABSENT),
        }

    def __enter__(self) -> Self:
        self._listener = Listener(self._respond)
        self.url = f"http://127.0.0.1:{self._listener.server_address[1]}"
        return self

    def __exit__(self, *exception: object) -> None:
        self._listener.stop()

    @property
    def peak_connections(self) -> int:
        """The most requests that were in flight at once. Set it to 0 to measure afresh."""
        return self._listener.peak

    @peak_connections.setter
    def peak_connections(self, peak: int) -> None:
        self._listener.peak = peak

    def environment(self) -> dict[str, str]:
        """The settings that point the warehouse here."""
        return {
            "WAREHOUSE_NYC_TAXI__BASE_URL": f"{self.url}/tlc",
            "WAREHOUSE_NYC_TAXI__REPORT_URL": f"{self.url}/nyc/data_reports_monthly.csv",
            "WAREHOUSE_AIR_QUALITY__API_URL": f"{self.url}/openaq/v3",
            "WAREHOUSE_AIR_QUALITY__ARCHIVE_URL": f"{self.url}/openaq-archive",
            "WAREHOUSE_AIR_QUALITY__LOCATION_IDS": json.dumps(self.world.station_ids),
            "WAREHOUSE_ECONOMY__WORLD_BANK_URL": f"{self.url}/worldbank/v2",
            "WAREHOUSE_ECONOMY__ECB_URL": f"{self.url}/ecb/service",
            "WAREHOUSE_WEATHER__ARCHIVE_URL": f"{self.url}/open-meteo/v1/archive",
        }

    def publish(self, path: str, body: bytes | None) -> None:
        """Serve `body` at `path` (such as /tlc/misc/taxi_zones.zip) whatever the query; None withdraws it."""
        if self._prefix(path) is None:
            raise ValueError(f"{path!r} must start with one of {', '.join(self._services)}.")
        content_type = mimetypes.guess_type(path)[0] or "application/octet-stream"
        self._revision += 1
        file = None if body is None else stored(body, self.world.today, content_type, self._revision)
        self._published[path] = file

    def fail(self, path_substring: str, fault: Fault, times: int | None = 1) -> None:
        """Spoil the next `times` requests (None: all) whose path or query holds the text. Faults queue up."""
        with self._lock:
            self._planned.append(_Planned(path_substring, fault, times))

    def heal(self) -> None:
        """Drop every planned fault. What was published stays."""
        with self._lock:
            self._planned.clear()

    def _respond(self, method: str, target: str, headers: httpx.Headers) -> tuple[Reply, Fault | None]:
        fault = self._next_fault(unquote(target))
        if isinstance(fault, Status):
            reply = Reply(fault.code, fault.body, dict(fault.headers))
        else:
            reply = self._route(target, headers)
        self.requests.append(Served(method, target, headers, reply.status))
        return reply, fault

    def _next_fault(self, target: str) -> Fault | None:
        with self._lock:
            for planned in self._planned:
                if planned.path_substring in target and planned.times != 0:
                    if planned.times is not None:
                        planned.times -= 1
                    return planned.fault
        return None

    def _route(self, target: str, headers: httpx.Headers) -> Reply:
        path, _, query = target.partition("?")
        path = unquote(path)
        if (prefix := self._prefix(path)) is None:
            return tlc.NO_PAGE
        parameters = {name: ",".join(values) for name, values in parse_qs(query).items()}
        request = Request(path.removeprefix(prefix), parameters, headers)
        service, absent = self._services[prefix]

        def answer() -> Reply:
            reply = self._published[path] if path in self._published else service(self.world, request)
            return apply_conditions(request, reply or absent)

        if service is openaq.answer:
            return self._gate.guard(request, self.api_key, self.openaq_per_minute, answer)
        return answer()

    def _prefix(self, path: str) -> str | None:
        return next((prefix for prefix in self._services if path.startswith(f"{prefix}/")), None)

    def _world_bank(self, world: World, request: Request) -> Reply:
        return world_bank.answer(world, request, self.max_page_size)
