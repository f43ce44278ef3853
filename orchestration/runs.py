"""Work as runs in the season's own Dagster instance, which is opened only if there is any."""

import random
import signal
import threading
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field

import dagster as dg

from throughball.assets import materialise
from throughball.assets.names import EXPERIMENT_PARTITIONS, partitions_of
from throughball.errors import MachineError
from throughball.orchestration.cluster import ClusterEngine
from throughball.orchestration.engines import LocalEngine
from throughball.orchestration.instance import (
    HISTORY_ERRORS,
    add_partitions,
    cluster_environment,
    discard_if_damaged,
    open_instance,
    pool_connections,
)
from throughball.orchestration.jobs import LiveSeason
from throughball.orchestration.liveness import fail_killed_runs
from throughball.plumbing.progress import Progress
from throughball.season_folder import SeasonFolder
from throughball.steps.experiment import scenario_and_model
from throughball.steps.plan import Work
from throughball.steps.season_run import Engine, Tell


@dataclass
class DagsterRuns:
    """An engine that outlives faults of Dagster's own databases. `cleanup` closes the instance."""

    season: SeasonFolder
    progress: Progress
    tell: Tell
    cleanup: ExitStack
    _open: tuple[dg.DagsterInstance, Engine] | None = field(default=None, init=False)

    def __call__(self, works: list[Work]) -> Iterator[tuple[Work, list[str]]]:
        waiting, pauses_s = list(works), list(materialise.RETRY_AFTER_S)
        is_experiment = partitions_of(works[0].outputs[0]) is EXPERIMENT_PARTITIONS
        while waiting:
            try:
                instance, engine = self._open = self._open or self._start()
                add_partitions(self.season, instance, [scenario_and_model(w.key)[0] for w in waiting if is_experiment])
                for work, errors in engine(list(waiting)):
                    waiting.remove(work)
                    yield work, errors
            except (*HISTORY_ERRORS, OSError) as error:
                self._open = None
                self.cleanup.close()
                if not pauses_s:
                    cause = str(getattr(error, "orig", error)).strip()
                    where = "cluster.database" if self.season.settings.cluster else self.season.state
                    raise MachineError(f"{where}: Dagster can't keep its run history: {cause}") from error
                pause_s = pauses_s.pop(0)
                if notice := discard_if_damaged(self.season, error):
                    self.tell("warning", notice)
                else:
                    time.sleep(pause_s)

    def _start(self) -> tuple[dg.DagsterInstance, Engine]:
        season = self.season
        self.cleanup.enter_context(_process_state_kept())
        self.cleanup.enter_context(cluster_environment(season))
        instance = self.cleanup.enter_context(open_instance(season))
        fail_killed_runs(season, instance, owns_instance=True)
        if season.settings.cluster:
            return instance, ClusterEngine(season, instance)
        self.cleanup.callback(pool_connections(instance).dispose)
        resource = LiveSeason(folder=str(season.root), is_paper_preset=season.preset == "paper", display=self.progress)
        return instance, LocalEngine(resource, instance, season.settings.inference.parallel_runs)


@contextmanager
def _process_state_kept() -> Iterator[None]:
    """Dagster leaves its own handler for SIGTERM behind, and draws from the caller's random numbers."""
    handler, randomness = signal.getsignal(signal.SIGTERM), random.getstate()
    try:
        yield
    finally:
        random.setstate(randomness)
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)
