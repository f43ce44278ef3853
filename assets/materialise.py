"""Doing a piece of work inside a Dagster run, and telling Dagster what came of it."""

from collections.abc import Iterator
from contextlib import contextmanager

import dagster as dg

from throughball.assets.facts import FACTS
from throughball.assets.names import asset_key
from throughball.errors import InputError, PartlyFailedError, ThroughballError, is_machine_fault, machine_error
from throughball.plumbing.progress import Progress
from throughball.reports.figures import markdown_image
from throughball.season_folder import SeasonFolder
from throughball.steps import events
from throughball.steps.ball_parts import BallSet, BallVideo
from throughball.steps.catalogue import MADE_BY, TABLES
from throughball.steps.pages import PAGES, PageStep
from throughball.steps.part import Part
from throughball.steps.plan import EVENTS_WORK, Work
from throughball.steps.update import update
from throughball.tables.event_schemas import EVENTS
from throughball.tables.table import Table

RETRY_AFTER_S = (2, 10, 50)
Result = dg.MaterializeResult[None]


def materialise(season: SeasonFolder, work: Work, progress: Progress) -> Iterator[Result]:
    """Bring the work's outputs up to date, with a result for each. One that was fresh has `recomputed = false`."""
    if work == EVENTS_WORK:
        yield _events(season)
    elif page := PAGES.get(work.outputs[0]):
        yield _page(season, page)
    elif (kind := MADE_BY[TABLES[work.outputs[0]]].kind) in (BallSet, BallVideo) and not season.has_ball_files():
        yield from (_nothing(name, "The season has no ball folder.") for name in work.outputs)
    elif kind is BallVideo:
        yield _ball_videos(season, TABLES[work.outputs[0]], progress)
    else:
        part: Part = BallSet(season, progress=progress) if kind is BallSet else kind(season, work.key, progress)
        for table, recomputed in update(part, [TABLES[name] for name in work.outputs]):
            yield _table(part, table, recomputed=recomputed)


@contextmanager
def failures_for_dagster(context: dg.OpExecutionContext | dg.AssetExecutionContext) -> Iterator[None]:
    """A fault of the machine is tried again. An error of ours is shown by its message, without its chain of causes."""
    try:
        yield
    except Exception as error:
        if is_machine_fault(error) and context.retry_number < len(RETRY_AFTER_S):
            raise dg.RetryRequested(len(RETRY_AFTER_S), RETRY_AFTER_S[context.retry_number]) from error
        own = machine_error(error) if is_machine_fault(error) else error
        if not isinstance(own, ThroughballError):
            raise
        context.log.error(str(own))
        raise StepFailure(own) from None


class StepFailure(dg.Failure):
    def __init__(self, error: ThroughballError) -> None:
        super().__init__(str(error), allow_retries=False)
        self.error = error


def _nothing(name: str, note: str) -> Result:
    return dg.MaterializeResult(asset_key=asset_key(name), metadata={"note": note})


def _table(part: Part, table: Table, *, recomputed: bool) -> Result:
    rows = part.read(table, None if table in FACTS else [table.columns[0].name])
    metadata = {
        "dagster/row_count": len(rows),
        "path": dg.MetadataValue.path(str(part.season.store.path(table, part.key))),
        "recomputed": recomputed,
        **(FACTS[table](rows) if table in FACTS else {}),
    }
    version = dg.DataVersion(str(part.stored_fingerprint(table)))
    return dg.MaterializeResult(asset_key=asset_key(table.name), metadata=metadata, data_version=version)


def _events(season: SeasonFolder) -> Result:
    recomputed = events.refresh(season)
    rows = season.store.read_all(EVENTS, ["match_id", "kind"])
    metadata = {"dagster/row_count": len(rows), "files": len(season.store.keys(EVENTS)), "recomputed": recomputed}
    return dg.MaterializeResult(
        asset_key=asset_key(EVENTS.name),
        metadata=metadata | FACTS[EVENTS](rows),
        data_version=dg.DataVersion(season.events_fingerprint),
    )


def _ball_videos(season: SeasonFolder, table: Table, progress: Progress) -> Result:
    """Each video fails alone."""
    errors, recomputed = [], False
    for key in season.ball_videos:
        try:
            for updated in update(BallVideo(season, key, progress), [table]):
                recomputed |= updated.recomputed
        except InputError as error:
            errors.append(str(error))
    if errors:
        raise PartlyFailedError(errors)
    rows = season.store.read_all(table)
    metadata = {"dagster/row_count": len(rows), "recomputed": recomputed, **FACTS[table](rows)}
    return dg.MaterializeResult(asset_key=asset_key(table.name), metadata=metadata)


def _page(season: SeasonFolder, page: PageStep) -> Result:
    """A page's plots and tables are in the UI too."""
    if page.sources(season) is None:
        return _nothing(page.name, "There is nothing to show yet.")
    made = page.write(season)
    shown = {grid.title: grid.markdown() for grid in made.grids}
    shown |= {name: markdown_image(image) for name, image in made.images.items()}
    metadata = {name: dg.MetadataValue.md(text) for name, text in shown.items()}
    path = dg.MetadataValue.path(str(page.file(season)))
    return dg.MaterializeResult(asset_key=asset_key(page.name), metadata={"path": path, **metadata})
