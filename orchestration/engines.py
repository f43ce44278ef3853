"""Where runs execute: in this process, or in several side by side. `cluster.py` has the third way."""

import multiprocessing
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from dataclasses import dataclass, replace
from functools import cache, cached_property

import dagster as dg

from throughball.assets.names import Workplace
from throughball.errors import InputError, ThroughballError, is_machine_fault
from throughball.orchestration.instance import open_instance
from throughball.orchestration.jobs import asset_definitions
from throughball.orchestration.plan import Work

Engine = Callable[[list[Work]], Iterator[tuple[Work, str | None]]]
"""Gives each piece of work as it ends, with its error if it failed."""
_QUIET = {"loggers": {"console": {"config": {"log_level": "CRITICAL"}}}}


@dataclass
class LocalEngine:
    workplace: Workplace
    instance: dg.DagsterInstance
    most_runs: int = 1

    def __call__(self, works: list[Work]) -> Iterator[tuple[Work, str | None]]:
        if (runs := min(self.most_runs, len(works))) <= 1:
            yield from ((work, self.execute(work)) for work in works)
            return
        shared = replace(self.workplace, display=None, runs=runs)
        with ProcessPoolExecutor(runs, multiprocessing.get_context("spawn")) as pool:
            futures = {pool.submit(_execute_apart, shared, work): work for work in works}
            try:
                for future in as_completed(futures):
                    # If the system kills one process, perhaps for memory, the rest is done here, one at a time.
                    is_lost = isinstance(future.exception(), BrokenProcessPool)
                    yield futures[future], self.execute(futures[future]) if is_lost else future.result()
            finally:
                pool.shutdown(cancel_futures=True)

    def execute(self, work: Work) -> str | None:
        """Bad input fails its own part alone. Wrong settings or a lasting fault would fail all, and are raised."""
        try:
            self._job(work).execute_in_process(_QUIET, self.instance, partition_key=work.partition)
        except dg.DagsterExecutionInterruptedError as error:
            raise KeyboardInterrupt from error
        except InputError as error:
            return str(error)
        except Exception as error:
            cause = error.__cause__ if isinstance(error, dg.RetryRequested) and error.__cause__ else error
            if isinstance(cause, ThroughballError) or is_machine_fault(cause):
                raise cause from None
            return f"{work.key}: unexpected {error!r}; `throughball ui` has the run's traceback"
        return None

    def _job(self, work: Work) -> dg.JobDefinition:
        """Most videos need the same steps, and a job keeps the snapshots that each of its runs would make again."""
        if (work.job, work.assets) not in self._jobs:
            whole = self._definitions.resolve_job_def(work.job)
            self._jobs[work.job, work.assets] = whole.get_subset(asset_selection=set(work.asset_keys))
        return self._jobs[work.job, work.assets]

    @cached_property
    def _definitions(self) -> dg.Definitions:
        return asset_definitions(self.workplace)

    @cached_property
    def _jobs(self) -> dict[tuple[str, tuple[str, ...]], dg.JobDefinition]:
        return {}


def _execute_apart(workplace: Workplace, work: Work) -> str | None:
    return _own_engine(workplace).execute(work)


@cache
def _own_engine(workplace: Workplace) -> LocalEngine:
    return LocalEngine(workplace, open_instance(workplace.season()))
