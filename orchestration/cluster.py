"""Runs on Celery workers, through Dagster's Celery run launcher. A worker takes a whole run."""

import time
import warnings
from collections import Counter, deque
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, cast

import dagster as dg

from throughball.assets.names import partition_key
from throughball.errors import ThroughballError
from throughball.orchestration.jobs import asset_keys, job_for, logging_from
from throughball.orchestration.liveness import fail_killed_runs
from throughball.season_folder import SeasonFolder
from throughball.steps.plan import Work

_MOST_TRIES = 3
_POLL_S = 0.5
_COUNT_WORKERS_EVERY_S = 15
_MOST_WAIT_S = 60


@dataclass
class ClusterEngine:
    season: SeasonFolder
    instance: dg.DagsterInstance

    def __call__(self, works: list[Work]) -> Iterator[tuple[Work, list[str]]]:
        """As many runs at once as there are workers. A killed worker's run goes to another."""
        waiting, running, tries = deque(works), dict[str, Work](), Counter[Work]()
        workers, counted_at, seen_at = 0, 0.0, time.monotonic()
        while waiting or running:
            if not workers or time.monotonic() - counted_at > _COUNT_WORKERS_EVERY_S:
                workers, counted_at = self._workers(), time.monotonic()
                seen_at = counted_at if workers else seen_at
                if counted_at - seen_at > _MOST_WAIT_S:
                    raise ThroughballError(f"No worker answers; start one with `throughball worker {self.season.root}`")
            while waiting and len(running) < workers:
                running[self._launch(waiting[0])] = waiting[0]
                tries[waiting.popleft()] += 1
            time.sleep(_POLL_S)
            if fail_killed_runs(self.season, self.instance, owns_instance=True):
                workers = 0
            for run in self.instance.get_runs(dg.RunsFilter(run_ids=list(running))) if running else ():
                if run.is_finished:
                    work, error = running.pop(run.run_id), self._step_error(run)
                    if run.is_failure and not error and tries[work] < _MOST_TRIES:
                        waiting.appendleft(work)
                    else:
                        yield work, [] if run.is_success else [error or f"{work.name}: its run was killed or cancelled"]

    def _workers(self) -> int:
        launcher = cast(Any, self.instance.run_launcher)
        try:
            queues = launcher.celery.control.inspect(timeout=1).active_queues() or {}
        except Exception as error:  # kombu and redis raise types of their own
            raise ThroughballError(f"Can't reach cluster.broker: {error}") from error
        return sum(any(queue["name"] == launcher.default_queue for queue in own) for own in queues.values())

    def _launch(self, work: Work) -> str:
        keys, partition = asset_keys(work), partition_key(work)
        whole = dg.build_reconstructable_job("throughball.orchestration.definitions", "job_named", (job_for(work),))
        job = whole.get_subset(asset_selection=set(keys)).get_definition()
        run = self.instance.create_run_for_job(
            job,
            run_config=logging_from("INFO"),
            tags=dict(job.get_tags_for_partition_key(partition, keys)) if partition else None,
            asset_selection=frozenset(keys),
            job_code_origin=whole.get_python_origin(),
        )
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Task name .execute_job. is already")  # it is declared at each launch
            self.instance.launch_run(run.run_id, cast(Any, None))  # this launcher needs no workspace
        return run.run_id

    def _step_error(self, run: dg.DagsterRun) -> str | None:
        for entry in self.instance.all_logs(run.run_id, dg.DagsterEventType.STEP_FAILURE) if run.is_failure else ():
            failure = entry.get_dagster_event().step_failure_data
            if failure.user_failure_data:
                return failure.user_failure_data.description
            if failure.error:
                return (failure.error.cause or failure.error).message.partition(": ")[2].strip()
        return None
