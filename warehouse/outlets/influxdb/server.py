"""Writes and deletes through InfluxDB's v2 API, one request at a time, and what each refusal means."""

from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime, timedelta

from influxdb_client.client.influxdb_client import InfluxDBClient
from influxdb_client.rest import ApiException
from influxdb_client.service.delete_service import DeleteService
from influxdb_client.service.write_service import WriteService
from tenacity import RetryCallState, Retrying, retry_if_exception, stop_after_attempt
from urllib3.exceptions import HTTPError, SSLError

from warehouse.errors import WarehouseError
from warehouse.outlets.influxdb.contract import InfluxSettings
from warehouse.settings import Guards

# The body, the status and the headers.
_Reply = tuple[object, int, object]
_LONGEST_WAIT_SECONDS = 300
_ADVICE = {
    # The client's status for a fault of TLS.
    0: "Check influxdb.url; for a private certificate, influxdb.ca_file must name its PEM file.",
    401: "Check influxdb.token.",
    403: "The token needs the right to write to the bucket.",
    404: "Check influxdb.url, org and bucket; the bucket must exist, and the server be 1.8 or later.",
    413: "Lower influxdb.batch_size.",
}


class Refused(WarehouseError):
    """The server is well, but will not do this one thing; other requests may still succeed."""


class Server:
    def __init__(self, settings: InfluxSettings, guards: Guards) -> None:
        self._settings, self._guards = settings, guards
        self._client = InfluxDBClient(
            settings.url,
            token=settings.token.get_secret_value(),
            org=settings.org,
            timeout=(guards.connect_seconds * 1000, guards.read_seconds * 1000),
            ssl_ca_cert=settings.ca_file or None,
        )

    def close(self) -> None:
        self._client.close()

    def write(self, lines: Sequence[str]) -> None:
        org, bucket, body = self._settings.org, self._settings.bucket, "\n".join(lines).encode()
        # Below the client's write_api, which hides the status.
        post: Callable[..., _Reply] = WriteService(self._client.api_client).post_write_with_http_info
        try:
            self._request(lambda: post(org, bucket, body, precision="s", content_type="text/plain; charset=utf-8"))
        except ApiException as error:
            # Both mean that some or all of the points were dropped.
            if error.status not in (400, 422):
                raise self._failure(error) from None
            advice = " Set influxdb.last_days below the bucket's retention." * ("retention" in _words(error))
            raise Refused(f"InfluxDB refused points ({error.status}: {_words(error)}).{advice}") from None

    def delete(self, measurement: str, tags: Mapping[str, str], first: int, last: int) -> None:
        predicate = " AND ".join(f'{name}="{value}"' for name, value in {"_measurement": measurement, **tags}.items())
        # A second past the last point is right whether or not the server includes the end.
        start, stop = datetime.fromtimestamp(first, UTC), datetime.fromtimestamp(last, UTC) + timedelta(seconds=1)
        asked = {"start": start.isoformat(), "stop": stop.isoformat(), "predicate": predicate}
        post: Callable[..., _Reply] = DeleteService(self._client.api_client).post_delete_with_http_info
        try:
            self._request(lambda: post(asked, bucket=self._settings.bucket, org=self._settings.org))
        except ApiException as error:
            if _can_pass(error) or error.status in (0, 401):
                raise self._failure(error) from None
            raise Refused(
                f"InfluxDB would not delete outdated points of {measurement} from {start:%Y-%m-%d} to {stop:%Y-%m-%d} "
                f"({error.status}: {_words(error)}). If this server cannot delete, set influxdb.delete to false."
            ) from None

    def _request(self, send: Callable[[], _Reply]) -> None:
        """Repeating either request does no harm."""
        attempts = stop_after_attempt(self._guards.attempts)
        retrying = Retrying(stop=attempts, wait=self._wait, retry=retry_if_exception(_can_pass), reraise=True)
        try:
            _, status, _ = retrying(send)
        except SSLError as error:
            raise WarehouseError(
                f"No secure connection to InfluxDB at {self._settings.url} ({error}). "
                "Check influxdb.url; for a private certificate, set influxdb.ca_file."
            ) from None
        except HTTPError as error:
            cause = error.__cause__ or error
            raise WarehouseError(f"InfluxDB at {self._settings.url} does not answer ({cause}).") from None
        if status != 204:
            raise WarehouseError(
                f"{self._settings.url} answered {status}, where InfluxDB says 204. Check influxdb.url."
            )

    def _wait(self, state: RetryCallState) -> float:
        backoff: float = self._guards.backoff_seconds * 2 ** (state.attempt_number - 1)
        return max(backoff, _asked_wait(state.outcome.exception() if state.outcome else None))

    def _failure(self, error: ApiException) -> WarehouseError:
        answer = f"InfluxDB at {self._settings.url} answered {error.status}: {_words(error)}."
        return WarehouseError(f"{answer} {_ADVICE.get(error.status, '')}".strip())


def _can_pass(error: BaseException) -> bool:
    if isinstance(error, ApiException):
        return error.status in (429, 500, 502, 503, 504) and _asked_wait(error) <= _LONGEST_WAIT_SECONDS
    return isinstance(error, HTTPError) and not isinstance(error, SSLError)


def _asked_wait(error: BaseException | None) -> int:
    seconds = str(getattr(error, "retry_after", ""))
    return int(seconds) if seconds.isdecimal() else 0


def _words(error: ApiException) -> str:
    message = error.message if error.response else error.reason
    text = message.decode(errors="replace") if isinstance(message, bytes) else str(message)
    return " ".join(text.split())[:300]
