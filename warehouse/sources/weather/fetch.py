"""Open-Meteo's archive, a month at a time."""

import hashlib
import re
from collections.abc import Iterator
from datetime import timedelta
from functools import partial

from warehouse.contracts import Table
from warehouse.fetching.client import Client
from warehouse.fetching.requests import Reply, Request
from warehouse.months import first_day, midnight, now, shift
from warehouse.sources.weather.contract import VARIABLES, WeatherSettings
from warehouse.storage.bronze import Bronze

# Reanalysis replaces the first figures about five days late.
_REVISED_FOR = timedelta(days=10)
# The free limits are 600 calls a minute and 5,000 an hour, and a month counts as one.
_ALLOWANCE = {60: 600, 3600: 5000}


def requests(table: Table, month: str, bronze: Bronze) -> Iterator[Request]:
    settings = bronze.home.settings.of(WeatherSettings)
    yield Request(
        f"hours of {month}",
        partial(_send, settings, month),
        settles_at=midnight(first_day(shift(month, 1))) + _REVISED_FOR,
        variant=f"{settings.latitude},{settings.longitude}",
    )


def _send(settings: WeatherSettings, month: str, client: Client) -> list[Reply]:
    params: dict[str, str | int | float] = {
        "latitude": settings.latitude,
        "longitude": settings.longitude,
        "start_date": str(first_day(month)),
        # New York's month ends some hours into the next month of GMT.
        "end_date": str(min(first_day(shift(month, 1)), now().date())),
        "hourly": ",".join(VARIABLES),
        # For any other zone, the API applies today's offset to all dates.
        "timezone": "GMT",
    }
    if settings.api_key:
        params["apikey"] = settings.api_key.get_secret_value()
    client.pace.wait(_ALLOWANCE)
    answer = client.get(settings.archive_url, params)
    identity = hashlib.sha256(re.sub(rb'"generationtime_ms":[^,}]*', b"", answer.body)).hexdigest()
    return [client.reply(answer, f"weather-{month}.json", identity=identity, month=month)]
