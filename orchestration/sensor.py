"""The sensor: it notices new and changed files once they have stopped changing, and launches what they outdate."""

import time
from collections import Counter
from dataclasses import dataclass, field

import dagster as dg
import msgspec

from throughball.assets import event_files
from throughball.assets.names import PREFIX, Workplace, partition_keys
from throughball.assets.video import Video
from throughball.errors import UsageError
from throughball.features.video.discover import visible_files
from throughball.orchestration import plan
from throughball.orchestration.liveness import fail_killed_runs
from throughball.orchestration.plan import Work, work_for
from throughball.plumbing.files import signature
from throughball.season_folder import VERSION, SeasonFolder
from throughball.tables.store import fingerprint

NAME = f"{PREFIX}_watch_folders"
INTERVAL_S = 10
MOST_RUNS_A_TICK = 50
_MOST_PLANNING_S = 20  # Dagster ends a tick after 60 s
_RETRY_AFTER_S = (30, 300, 1800)
_EVENTS = ""  # the events folder's name in the cursor; no video has it as its key
_ACTIVE = [dg.DagsterRunStatus.QUEUED, dg.DagsterRunStatus.STARTING, dg.DagsterRunStatus.STARTED]


@dataclass
class Cursor:
    seen: dict[str, str] = field(default_factory=dict)
    """What each video's files looked like at the last tick."""
    handled: dict[str, str] = field(default_factory=dict)
    """What they and the rest of the season looked like when it was last brought up to date."""
    kills: dict[str, tuple[int, float]] = field(default_factory=dict)
    """How often its run has been killed, and when to try again."""


def _run_request(work: Work) -> dg.RunRequest:
    # No run key: Dagster would count one as spent even if its run failed.
    return dg.RunRequest(job_name=work.job, partition_key=work.partition, asset_selection=work.asset_keys)


def _active_videos(instance: dg.DagsterInstance) -> Counter[str]:
    return Counter(
        run.tags.get("dagster/partition", _EVENTS)
        for run in instance.get_runs(dg.RunsFilter(statuses=_ACTIVE))
        if run.job_name in (plan.VIDEO_JOB, plan.EVENTS_JOB)
    )


def tick(workplace: Workplace, context: dg.SensorEvaluationContext) -> dg.SensorResult:
    try:
        season = workplace.season(hashes_large_files=False)
        looks = {key: fingerprint(Video(season, key).file_signatures())[:10] for key in season.videos}
    except UsageError as error:  # the settings are wrong, or the videos' disk isn't mounted
        return dg.SensorResult(skip_reason=str(error))
    looks[_EVENTS] = fingerprint([(path.name, signature(path)) for path in visible_files(season.events_folder)])[:10]
    cursor = msgspec.json.decode(context.cursor or "{}", type=Cursor)
    for run in fail_killed_runs(season, context.instance, owns_instance=workplace.owns_instance):
        key = run.tags.get("dagster/partition", _EVENTS)
        if (kills := cursor.kills.get(key, (0, 0))[0]) < len(_RETRY_AFTER_S):
            cursor.kills[key] = kills + 1, time.time() + _RETRY_AFTER_S[kills]
            cursor.handled.pop(key, None)
    if looks.keys() != cursor.seen.keys():
        plan.retire_removed_videos(season)
    around = fingerprint(VERSION, season.settings, season.events_fingerprint)
    wanted = {key: fingerprint(look, around)[:10] for key, look in looks.items() if cursor.seen.get(key) == look}
    due = [
        key
        for key, stamp in wanted.items()
        if cursor.handled.get(key) != stamp and cursor.kills.get(key, (0, 0))[1] < time.time()
    ]
    works, active, started = list[Work](), _active_videos(context.instance) if due else Counter(), time.monotonic()
    for key in sorted(due):
        if len(works) < MOST_RUNS_A_TICK and time.monotonic() - started < _MOST_PLANNING_S and not active[key]:
            works += _work_for(season, key)
            cursor.handled[key] = wanted[key]
    kills_left = {key: entry for key, entry in cursor.kills.items() if key in looks and entry[1] > time.time() - 86400}
    return dg.SensorResult(
        run_requests=[_run_request(work) for work in works],
        cursor=msgspec.json.encode(
            Cursor(looks, {k: v for k, v in cursor.handled.items() if k in looks}, kills_left)
        ).decode(),
        dynamic_partitions_requests=_partition_requests(season, context.instance),
    )


def _work_for(season: SeasonFolder, key: str) -> list[Work]:
    if key == _EVENTS:
        return [Work(plan.EVENTS_JOB, "events", None, ("events",))] if event_files.is_stale(season) else []
    return [] if (video := Video(season, key)).standing_failure() else work_for([video])


def _partition_requests(
    season: SeasonFolder, instance: dg.DagsterInstance
) -> list[dg.AddDynamicPartitionsRequest | dg.DeleteDynamicPartitionsRequest]:
    requests: list[dg.AddDynamicPartitionsRequest | dg.DeleteDynamicPartitionsRequest] = []
    for partitions, keys in partition_keys(season).items():
        known = set(instance.get_dynamic_partitions(str(partitions.name)))
        if new := [key for key in keys if key not in known]:
            requests.append(partitions.build_add_request(new))
        if keys and (gone := sorted(known - set(keys))):
            requests.append(partitions.build_delete_request(gone))
    return requests
