"""Alerts, through Apprise to a webhook on loopback."""

import json
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from warehouse.outlets.alerts import raise_alerts, undelivered
from warehouse.outlets.health import incidents
from warehouse.storage.journal import CheckResult

FAILED = CheckResult("silver/nyc_taxi", "2024-01", "balance", "error", False, "41 received, <b>40</b> kept")


@pytest.fixture
def webhook(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            message = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            if server.status == 200:
                server.messages.append(message)
            self.send_response(server.status)
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.status, server.messages = 200, []
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        monkeypatch.setenv("WAREHOUSE_ALERTS__URLS", json.dumps([f"json://127.0.0.1:{server.server_port}/hook"]))
        yield server
        server.shutdown()


def record(warehouse, result):
    warehouse.lake.home.journal.record_checks(result.asset, result.partition, [result])


def test_once_per_incident_and_again_on_recovery(warehouse, webhook):
    for result in (FAILED, FAILED._replace(detail="other figures"), FAILED._replace(passed=True), FAILED):
        record(warehouse, result)
        raise_alerts(warehouse.lake)
        raise_alerts(warehouse.lake)

    title = "Check balance failed on silver/nyc_taxi, 2024-01"
    assert [message["title"] for message in webhook.messages] == [title, f"Recovered: {title}", title]
    assert webhook.messages[0]["message"].splitlines() == [
        FAILED.detail,
        "http://127.0.0.1:3000/assets/silver/nyc_taxi?view=checks&checkDetail=balance",
    ]
    assert next(warehouse.root.glob("state/logs/alerts-*.log")).read_text().count(title) == 3


def test_an_undelivered_alert_is_logged_and_tried_again(warehouse, webhook):
    record(warehouse, FAILED)
    webhook.status = 500
    assert len(raise_alerts(warehouse.lake)) == 1
    assert undelivered(warehouse.lake.home) == {"alerts.urls[0] (json)": 1}
    webhook.status = 200
    assert raise_alerts(warehouse.lake) == []
    assert len(webhook.messages) == 1 and undelivered(warehouse.lake.home) == {}


def test_many_incidents_share_messages(warehouse, webhook):
    for month in range(1, 13):
        record(warehouse, FAILED._replace(partition=f"2023-{month:02}"))
    raise_alerts(warehouse.lake)
    assert [message["title"] for message in webhook.messages] == ["10 warehouse alerts", "2 warehouse alerts"]


def test_time_alone_makes_assets_stale_and_old_data_is_told_apart(small, monkeypatch):
    titles = {incident.title for incident in incidents(small.lake)}
    assert "Check weather_is_current failed on gold/fact_weather_daily" in titles
    assert not [title for title in titles if "not fresh" in title]
    later = time.time() + 4 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    titles = {incident.title for incident in incidents(small.lake)}
    assert "silver/weather is not fresh" in titles and "silver/nyc_taxi is not fresh" not in titles


def test_each_runs_peak_memory_is_recorded_and_can_alert(small):
    assert all(peak > 50e6 for _, _, peak, _ in small.lake.home.journal.runs())
    assert not [incident for incident in incidents(small.lake) if incident.id.startswith("memory")]
    small.settings("[guards]\nmemory_alert_gb = 0.05")
    assert "A run of gold needed much memory" in {incident.title for incident in incidents(small.lake)}
