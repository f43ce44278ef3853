"""The sensor: it notices new and changed files once they have stopped changing, and launches what they outdate.

Nothing counts as handled because a run was launched for it, only because nothing is left to do. So a run that was
killed, interrupted or stopped by a fault is launched again, whoever marked it failed.
"""

import time
from dataclasses import dataclass, field

import dagster as dg
import msgspec

from throughball.assets.names import PREFIX, SCENARIO_PARTITIONS, VIDEO_PARTITIONS, partition_key
from throughball.features.video.discover import visible_files
from throughball.orchestration.jobs import EVENTS_JOB, REPORT_JOB, VIDEO_JOB, asset_keys, job_for, logging_from
from throughball.orchestration.liveness import fail_killed_runs
from throughball.plumbing.files import signature
from throughball.season_folder import VERSION, SeasonFolder
from throughball.steps import events, plan
from throughball.steps.pages import REPORT
from throughball.steps.plan import Work, work_for
from throughball.steps.scenarios import scenarios
from throughball.steps.season_run import check_season, unused_input
from throughball.steps.video import Video
from throughball.tables.store import fingerprint

NAME = f"{PREFIX}_watch_folders"
JOBS = (EVENTS_JOB, VIDEO_JOB, REPORT_JOB)
INTERVAL_S = 10
MOST_RUNS_A_TICK = 50
RELAUNCH_AFTER_S = (0, 30, 300, 1800)
_MOST_PLANNING_S = 20  # Dagster ends a tick after 60 s
_EVENTS, _REPORT = "/events", "/report"  # their names in the cursor; no video's key has a slash
_SUBJECT = f"{PREFIX}/subject"
_ACTIVE = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


@dataclass
class Launches:
    """The runs so far for one state of a subject's files."""

    stamp: str
    count: int = 0
    next_at: float | None = None
    """When to launch again. None until the last run is seen to have left work undone."""


@dataclass
class Cursor:
    seen: dict[str, str] = field(default_factory=dict)
    """What each subject's files looked like at the last tick. A subject is a video, the events or the report."""
    handled: dict[str, str] = field(default_factory=dict)
    """What they and the rest of the season looked like when nothing was left to do."""
    launches: dict[str, Launches] = field(default_factory=dict)


def tick(season: SeasonFolder, context: dg.SensorEvaluationContext, *, owns_instance: bool) -> dg.SensorResult:
    """Wrong settings and missing folders are raised, so that the tick shows as failed."""
    check_season(season)
    instance, cursor = context.instance, msgspec.json.decode(context.cursor or "{}", type=Cursor)
    fail_killed_runs(season, instance, owns_instance=owns_instance)
    looks = {key: _short(Video(season, key).file_signatures()) for key in season.videos}
    looks[_EVENTS] = _short([(path.name, signature(path)) for path in visible_files(season.events_folder)])
    if looks.keys() != cursor.seen.keys():
        plan.retire_removed_videos(season)
    around = fingerprint(VERSION, season.settings, season.events_fingerprint)
    settled = {subject: _short(look, around) for subject, look in looks.items() if cursor.seen.get(subject) == look}
    active = _active_subjects(instance)
    requests, started = list[dg.RunRequest](), time.monotonic()
    for subject in sorted(settled.keys() - active, key=lambda subject: (subject != _EVENTS, subject)):
        if len(requests) < MOST_RUNS_A_TICK and time.monotonic() - started < _MOST_PLANNING_S:
            requests += _requests(season, instance, cursor, subject, settled[subject])
    partitions = _partition_requests(instance, VIDEO_PARTITIONS, [*season.videos, *plan.unlisted_videos(season)])
    if not requests and not active and cursor.handled.get(_REPORT) != (stamp := _report_stamp(instance, cursor, looks)):
        requests += _requests(season, instance, cursor, _REPORT, stamp)
        partitions += _partition_requests(instance, SCENARIO_PARTITIONS, list(scenarios(season)))
    else:
        partitions += _partition_requests(instance, SCENARIO_PARTITIONS, list(season.settings.scenarios))
    cursor.seen = looks
    cursor.handled = {name: stamp for name, stamp in cursor.handled.items() if name in looks or name == _REPORT}
    cursor.launches = {name: own for name, own in cursor.launches.items() if name in looks or name == _REPORT}
    return dg.SensorResult(
        run_requests=requests,
        skip_reason=None if requests else "; ".join(_notices(season)) or "Nothing new to do",
        cursor=msgspec.json.encode(cursor).decode(),
        dynamic_partitions_requests=partitions,
    )


def _short(*inputs: object) -> str:
    return fingerprint(*inputs)[:10]


def _report_stamp(instance: dg.DagsterInstance, cursor: Cursor, looks: dict[str, str]) -> str:
    """It changes with the files, with what has been handled, and with any run but the report's own."""
    other_runs = instance.get_runs_count() - instance.get_runs_count(dg.RunsFilter(job_name=REPORT_JOB))
    return _short(looks, [cursor.handled.get(subject) for subject in looks], other_runs)


def _notices(season: SeasonFolder) -> list[str]:
    return [*dict.fromkeys(filter(None, plan.unlisted_videos(season).values())), *unused_input(season)]


def _active_subjects(instance: dg.DagsterInstance) -> set[str]:
    """Those that a run is working on, whoever launched it. A run that is about no video stands for the events."""
    return {
        run.tags.get(_SUBJECT) or run.tags.get("dagster/partition") or _EVENTS
        for run in instance.get_runs(dg.RunsFilter(statuses=_ACTIVE))
        if run.job_name.startswith(PREFIX) or any(key.path[0] == PREFIX for key in run.asset_selection or ())
    }


def _requests(
    season: SeasonFolder, instance: dg.DagsterInstance, cursor: Cursor, subject: str, stamp: str
) -> list[dg.RunRequest]:
    """The runs that are due for a subject that has none under way. The cursor is brought up to date."""
    if cursor.handled.get(subject) == stamp:
        return []
    launches = cursor.launches.get(subject)
    launches = launches if launches and launches.stamp == stamp else Launches(stamp)
    if time.time() < (launches.next_at or 0):
        return []
    works = _work_for(season, subject)
    if not works or launches.count > len(RELAUNCH_AFTER_S) or (launches.count and _was_cancelled(instance, subject)):
        cursor.handled[subject] = stamp  # what is given up here is left to the nightly job
        cursor.launches.pop(subject, None)
        return []
    cursor.launches[subject] = launches
    if launches.count and launches.next_at is None and (pause_s := RELAUNCH_AFTER_S[launches.count - 1]):
        launches.next_at = time.time() + pause_s
        return []
    launches.count, launches.next_at = launches.count + 1, None
    # No run key: Dagster would count one as spent even if its run failed.
    return [
        dg.RunRequest(
            job_name=job_for(work),
            partition_key=partition_key(work),
            asset_selection=asset_keys(work),
            run_config=logging_from("INFO"),
            tags={_SUBJECT: subject},
        )
        for work in works
    ]


def _work_for(season: SeasonFolder, subject: str) -> list[Work]:
    if subject == _EVENTS:
        return [plan.EVENTS_WORK] if events.is_stale(season) else []
    if subject == _REPORT:
        return [Work((REPORT.name,))] if REPORT.is_stale(season) else []
    return [] if (video := Video(season, subject)).standing_failure() else work_for([video])


def _was_cancelled(instance: dg.DagsterInstance, subject: str) -> bool:
    """Whether a person has stopped its last run in the UI."""
    last = instance.get_runs(dg.RunsFilter(tags={_SUBJECT: subject}), limit=1)
    return bool(last) and last[0].status in (dg.DagsterRunStatus.CANCELING, dg.DagsterRunStatus.CANCELED)


def _partition_requests(
    instance: dg.DagsterInstance, partitions: dg.DynamicPartitionsDefinition, keys: list[str]
) -> list[dg.AddDynamicPartitionsRequest | dg.DeleteDynamicPartitionsRequest]:
    """The requests that leave exactly these keys, unless there are none."""
    requests: list[dg.AddDynamicPartitionsRequest | dg.DeleteDynamicPartitionsRequest] = []
    known = set(instance.get_dynamic_partitions(str(partitions.name)))
    if new := [key for key in keys if key not in known]:
        requests.append(partitions.build_add_request(new))
    if keys and (gone := sorted(known - set(keys))):
        requests.append(partitions.build_delete_request(gone))
    return requests
