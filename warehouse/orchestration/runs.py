"""Keeps Dagster's record of runs true, and carries its failures into the journal."""

import time
from collections.abc import Iterator
from datetime import UTC, datetime

import dagster as dg
from filelock import Timeout

from warehouse.orchestration.guards import RUN
from warehouse.storage.home import Home
from warehouse.storage.journal import Failure

_STATUS = dg.DagsterRunStatus
_ACTIVE = [_STATUS.QUEUED, _STATUS.NOT_STARTED, _STATUS.STARTING, _STATUS.STARTED, _STATUS.CANCELING]
# A run takes its lock just after it starts, and frees it just before it ends.
_GRACE_SECONDS = 20
CRASHED = "The step"
_LAST_SEEN = "last_run_seen"


def active_runs(home: Home, instance: dg.DagsterInstance) -> list[dg.DagsterRun]:
    """Runs whose process was killed are marked as failed here; they would block the sensors for ever."""
    active = []
    for record in instance.get_run_records(dg.RunsFilter(statuses=_ACTIVE)):
        run = record.dagster_run
        waiting = run.status in (_STATUS.QUEUED, _STATUS.STARTING)
        if waiting or _holds_its_lock(home, run) or time.time() - record.update_timestamp.timestamp() < _GRACE_SECONDS:
            active.append(run)
        else:
            instance.report_run_failed(run, "Its process ended without a word: it was killed, or the machine stopped.")
    return active


def note_failed_runs(home: Home, instance: dg.DagsterInstance) -> None:
    """For failures that no step explained. A step's ends when that step succeeds, a whole run's when any run does."""
    journal = home.journal
    with home.lock("failed-runs"):
        since = datetime.fromtimestamp(float(journal.note(_LAST_SEEN) or 0), UTC)
        ended = dg.RunsFilter(statuses=[_STATUS.SUCCESS, _STATUS.FAILURE], updated_after=since)
        for record in instance.get_run_records(ended, order_by="update_timestamp", ascending=True):
            run, failures = record.dagster_run, journal.failures()
            if any(failure.step.startswith(CRASHED) for failure in failures):
                for entry in instance.all_logs(run.run_id, of_type=dg.DagsterEventType.STEP_SUCCESS):
                    journal.record_success(f"{CRASHED} {entry.step_key}", "")
            if run.is_success:
                journal.record_success(RUN, "")
            elif (RUN, run.run_id) not in [(failure.step, failure.run_id) for failure in failures]:
                for step, cause in _unexplained(instance, run.run_id):
                    journal.record_failure(Failure(step, "", home.settings.redact(cause), run.run_id))
            journal.record_note(_LAST_SEEN, str(record.update_timestamp.timestamp()))


def _unexplained(instance: dg.DagsterInstance, run_id: str) -> Iterator[tuple[str, str]]:
    """A step that raised Failure has put its cause in the journal already."""
    steps = instance.all_logs(run_id, of_type=dg.DagsterEventType.STEP_FAILURE)
    for entry in steps or instance.all_logs(run_id, of_type=dg.DagsterEventType.RUN_FAILURE):
        event = entry.get_dagster_event()
        if not getattr(event.event_specific_data, "user_failure_data", None):
            error = getattr(event.event_specific_data, "error", None)
            while error and error.cause:
                error = error.cause
            yield (
                f"{CRASHED} {entry.step_key}" if entry.step_key else RUN,
                error.message.strip() if error else str(event.message),
            )


def forget_old_runs(home: Home, instance: dg.DagsterInstance) -> int:
    """Deleting a run also deletes its materializations, so those that are the latest of a partition stay."""
    before = datetime.fromtimestamp(time.time() - home.settings.guards.keep_log_days * 86_400, UTC)
    ended = [_STATUS.SUCCESS, _STATUS.FAILURE, _STATUS.CANCELED]
    old = set(instance.get_run_ids(dg.RunsFilter(statuses=ended, updated_before=before)))
    for key in instance.all_asset_keys() if old else ():
        latest = instance.get_latest_storage_id_by_partition(key, dg.DagsterEventType.ASSET_MATERIALIZATION)
        if latest:
            wanted = dg.AssetRecordsFilter(key, storage_ids=list(latest.values()))
            old -= {record.run_id for record in instance.fetch_materializations(wanted, len(latest)).records}
    for run_id in old:
        instance.delete_run(run_id)
        for path in (home.state / "dagster" / "history" / "runs").glob(f"{run_id}.db*"):
            path.unlink()
        (home.state / "locks" / "runs" / f"{run_id}.lock").unlink(missing_ok=True)
    return len(old)


def _holds_its_lock(home: Home, run: dg.DagsterRun) -> bool:
    try:
        with home.lock(f"runs/{run.run_id}").acquire(timeout=0):
            return False
    except Timeout:
        return True
