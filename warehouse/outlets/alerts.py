"""Tells each incident once, and again when it ends. What a channel did not take is tried again next time."""

import logging
from collections.abc import Sequence

from warehouse.contracts import fingerprint
from warehouse.months import now
from warehouse.outlets.health import incidents
from warehouse.storage.home import Home
from warehouse.storage.journal import Alert
from warehouse.storage.lake import Lake

# A backfill can raise hundreds at once; they go out together, this many a message.
_ALERTS_PER_MESSAGE = 10
_MESSAGES_PER_TURN = 5


def raise_alerts(lake: Lake) -> list[str]:
    """Gives the lines that it wrote to the alert log."""
    home, settings = lake.home, lake.home.settings
    channels = _channels(home)
    ui_url = settings.alerts.ui_url.rstrip("/") or f"http://127.0.0.1:{settings.ui.port}"
    mark = "[generated data] " if settings.generated_data else ""
    with home.lock("alerts"):
        current = {incident.id: incident for incident in incidents(lake)}
        known = {alert.incident: alert for alert in home.journal.open_alerts()}
        news = [
            (key, False, mark + incident.subject, f"{incident.detail}\n{ui_url}{incident.path}")
            for key, incident in current.items()
            if key not in known
        ]
        news += [
            (key, True, f"Recovered: {alert.title}", alert.body.rpartition("\n")[2])
            for key, alert in known.items()
            if key not in current
        ]
        lines = [" ".join(f"{title}: {body}".split()) for _, _, title, body in news]
        _log(home, lines)
        home.journal.record_alerts(news, list(channels))
        for channel, url in channels.items():
            _deliver(home, channel, url)
    return lines


def undelivered(home: Home) -> dict[str, int]:
    """How many alerts wait for each channel, which is named by its place and kind, never by its URL."""
    waiting = {
        f"alerts.urls[{place}] ({url.partition('://')[0] if '://' in url else 'not a URL'})": len(
            home.journal.undelivered(channel)
        )
        for place, (channel, url) in enumerate(_channels(home).items())
    }
    return {name: count for name, count in waiting.items() if count}


def _channels(home: Home) -> dict[str, str]:
    return {fingerprint(url.get_secret_value()): url.get_secret_value() for url in home.settings.alerts.urls}


def _log(home: Home, lines: Sequence[str]) -> None:
    if lines:
        path = home.state / "logs" / f"alerts-{now():%Y-%m-%d}.log"
        path.parent.mkdir(exist_ok=True)
        with path.open("a", encoding="utf-8") as log:
            log.writelines(f"{now():%Y-%m-%dT%H:%M:%SZ} {line}\n" for line in lines)


def _deliver(home: Home, channel: str, url: str) -> None:
    waiting = home.journal.undelivered(channel)[: _ALERTS_PER_MESSAGE * _MESSAGES_PER_TURN]
    for start in range(0, len(waiting), _ALERTS_PER_MESSAGE):
        batch = waiting[start : start + _ALERTS_PER_MESSAGE]
        if not _send(url, batch):
            return
        home.journal.record_delivery(batch, channel)


def _send(url: str, batch: Sequence[Alert]) -> bool:
    import apprise

    # Its messages quote the URL, token and all.
    logging.getLogger("apprise").disabled = True
    sender = apprise.Apprise()
    title = batch[0].title if len(batch) == 1 else f"{len(batch)} warehouse alerts"
    body = batch[0].body if len(batch) == 1 else "\n\n".join(f"{alert.title}\n{alert.body}" for alert in batch)
    kind = apprise.NotifyType.SUCCESS if all(alert.is_recovery for alert in batch) else apprise.NotifyType.FAILURE
    # Services cut a long message short unless they are told to split it.
    whole = url if "overflow=" in url else f"{url}{'&' if '?' in url else '?'}overflow=split"
    return sender.add(whole) and bool(sender.notify(body, title, kind, body_format=apprise.NotifyFormat.TEXT))
