"""`frames` and the tables of the per-frame analyses: one step, so that a video is decoded once."""

import importlib
import pkgutil
import shutil
from collections.abc import Callable
from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.plumbing.files import local_copy
from throughball.season_folder import SeasonFolder
from throughball.steps import analyses
from throughball.steps.analyses import FrameAnalysis
from throughball.steps.part import Tables
from throughball.steps.step import Step
from throughball.steps.video import Video
from throughball.tables.frame_schemas import FRAMES
from throughball.tables.store import fingerprint
from throughball.tables.table import Table

if TYPE_CHECKING:
    from throughball.features.video.one_decode import Analyser

DECODER_VERSION = 3
"""Raise it when the sampled pictures change, or `frames` does."""
ANALYSES: list[FrameAnalysis] = [
    importlib.import_module(f"{analyses.__name__}.{module.name}").ANALYSIS
    for module in pkgutil.iter_modules(analyses.__path__)
]
_loaded: dict[Table, tuple[str, "Analyser"]] = {}


def _analyser(analysis: FrameAnalysis, season: SeasonFolder) -> "Analyser":
    """The last one is kept for the next video, as loading and compiling a network takes half a second."""
    stamp = fingerprint(analysis.sources(season), season.settings)
    if analysis.table not in _loaded or _loaded[analysis.table][0] != stamp:
        _loaded[analysis.table] = stamp, analysis.load(season.settings)
    return _loaded[analysis.table][1]


def _decode(video: Video, wanted: list[Table]) -> Tables:
    from throughball.features.video.decode import Decoder
    from throughball.features.video.one_decode import analyse_video

    season, chosen = video.season, [analysis for analysis in ANALYSES if analysis.table in wanted]
    cores, wide_only = season.settings.inference.cores, season.settings.passes.wide_only
    saved = season.state / "checkpoints" / fingerprint(season.preset, video.key)
    checkpoints = saved / fingerprint(*decode.fingerprints(video, wanted).values())
    with local_copy(video.file()) as path:
        decoder = Decoder(path, cores)
        analysers = {analysis.table.name: _analyser(analysis, season) for analysis in chosen}
        frames, found = analyse_video(
            decoder, video.key, analysers, cores, video.progress, checkpoints, wide_only=wide_only
        )
    shutil.rmtree(saved, ignore_errors=True)
    # A batch at a time, so that the video's largest arrays are never copied.
    return {FRAMES: frames} | {
        analysis.table: pa.concat_tables(analysis.rows(frames, batch) for batch in found[analysis.table.name])
        for analysis in chosen
    }


def _sources_of(analysis: FrameAnalysis) -> Callable[[Video], object]:
    return lambda video: (analysis.version, analysis.sources(video.season))


decode: Step[Video] = Step(
    "decode",
    Video,
    (FRAMES, *(analysis.table for analysis in ANALYSES)),
    DECODER_VERSION,
    _decode,
    sources=lambda video: (video.content_hash(), video.season.settings.passes.wide_only),
    sources_by_output={analysis.table: _sources_of(analysis) for analysis in ANALYSES},
    built_on={analysis.table: (FRAMES,) for analysis in ANALYSES},
    other_inputs=("videos",),
)
