"""Where runs execute: in this process, or in several side by side. `cluster.py` has the third way."""

from collections.abc import Iterator
from concurrent.futures import as_completed
from dataclasses import dataclass, field
from functools import cache, cached_property

import dagster as dg
from loky import BrokenProcessPool, ProcessPoolExecutor

from throughball.assets.materialise import StepFailure
from throughball.assets.names import partition_key
from throughball.orchestration.instance import HISTORY_ERRORS, open_instance, pool_connections
from throughball.orchestration.jobs import LiveSeason, asset_definitions, asset_keys, job_for, logging_from
from throughball.steps.plan import Work
from throughball.steps.season_run import own_failures


@dataclass
class LocalEngine:
    season: LiveSeason
    instance: dg.DagsterInstance
    most_runs: int = 1
    _jobs: dict[tuple[str, ...], dg.JobDefinition] = field(default_factory=dict, init=False)

    def __call__(self, works: list[Work]) -> Iterator[tuple[Work, list[str]]]:
        if (runs := min(self.most_runs, len(works))) <= 1:
            yield from ((work, self.execute(work)) for work in works)
            return
        # Unlike the standard library's pool, loky's doesn't run the caller's script again in each process.
        pool, season = ProcessPoolExecutor(runs), (self.season.folder, self.season.is_paper_preset, runs)
        try:
            futures = {pool.submit(_execute_apart, season, work): work for work in works}
            for future in as_completed(futures):
                # If the system kills one process, perhaps for memory, the rest is done here, one at a time.
                is_lost = isinstance(future.exception(), BrokenProcessPool)
                yield futures[future], self.execute(futures[future]) if is_lost else future.result()
        finally:
            pool.shutdown(kill_workers=True)

    def execute(self, work: Work) -> list[str]:
        """The run's errors. Bad input fails its own part alone; wrong settings or a lasting fault are raised."""
        try:
            self._job(work).execute_in_process(
                logging_from("CRITICAL"), self.instance, partition_key=partition_key(work)
            )
        except dg.DagsterExecutionInterruptedError as error:
            raise KeyboardInterrupt from error
        except Exception as error:
            cause = error.error if isinstance(error, StepFailure) else getattr(error, "user_exception", error)
            if isinstance(cause, HISTORY_ERRORS):
                raise cause from None
            with own_failures(work) as errors:
                raise cause from None
            return errors
        return []

    def _job(self, work: Work) -> dg.JobDefinition:
        """Most videos need the same steps, and a job keeps the snapshots that each of its runs would make again."""
        if work.outputs not in self._jobs:
            whole = self._definitions.resolve_job_def(job_for(work))
            self._jobs[work.outputs] = whole.get_subset(asset_selection=set(asset_keys(work)))
        return self._jobs[work.outputs]

    @cached_property
    def _definitions(self) -> dg.Definitions:
        return asset_definitions(self.season)


def _execute_apart(season: tuple[str, bool, int], work: Work) -> list[str]:
    return _own_engine(*season).execute(work)


@cache
def _own_engine(folder: str, is_paper_preset: bool, runs: int) -> LocalEngine:
    season = LiveSeason(folder=folder, is_paper_preset=is_paper_preset, runs=runs)
    pool_connections(instance := open_instance(season.look()))
    return LocalEngine(season, instance)
