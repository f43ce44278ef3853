"""`frames`, `embeddings` and `detections`: one step, so that a video is decoded once.

Assets import `models` when they run: every Dagster process loads the definitions, and few need a network.
"""

import shutil
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from throughball.assets.feature_settings import detector_settings, embedding_settings
from throughball.assets.recipe import Recipe
from throughball.assets.table_asset import table_assets
from throughball.assets.video import Video
from throughball.plumbing.files import local_copy
from throughball.plumbing.progress import Progress
from throughball.settings import Settings
from throughball.tables.frame_schemas import DETECTIONS, EMBEDDINGS, FRAMES
from throughball.tables.store import fingerprint
from throughball.tables.table import Table

if TYPE_CHECKING:
    from throughball.models.perception import Perception

_DECODER_VERSION = 1


def _pictures(video: Video) -> object:
    return video.content_hash(), _DECODER_VERSION, video.season.settings.passes.wide_only


@lru_cache(maxsize=1)
def _perception(settings_json: str, tables: tuple[Table, ...], weights: str) -> "Perception":
    """Kept for the next video, as loading and compiling the networks takes half a second."""
    from throughball.models.detector.interface import load_detector
    from throughball.models.perception import Perception
    from throughball.models.resnet18 import Embedder

    settings = Settings.model_validate_json(settings_json)
    detector, embedder = (
        load_detector(settings) if DETECTIONS in tables else None,
        Embedder(settings) if EMBEDDINGS in tables else None,
    )
    return Perception(settings.inference.cores, detector, embedder, settings.passes.wide_only)


def _decode(video: Video, tables: list[Table], progress: Progress) -> dict[Table, pa.Table]:
    weights = fingerprint(detector_settings(video.season), embedding_settings(video.season))
    perception = _perception(video.season.settings.model_dump_json(), tuple(tables), weights)
    saved = video.season.state / "checkpoints" / fingerprint(video.season.preset, video.key)
    stamp = fingerprint([recipe.fingerprint(video) for recipe in decoded.recipes if recipe.table in tables])
    with local_copy(video.season.video_file(video.key)) as path:
        made = perception.tables(path, video.key, progress, saved / stamp)
    shutil.rmtree(saved, ignore_errors=True)
    return made


def _frame_facts(rows: pa.Table) -> dict[str, Any]:
    last = rows[-1:].to_pylist()[0]
    return {
        "duration_s": round(last["until_s"], 2),
        "picture": f"{last['width_px']}×{last['height_px']}",
        "camera_shots": last["camera_shot"] + 1,
        **{
            f"share_{x['values']}": round(x["counts"] / len(rows), 3) for x in pc.value_counts(rows["view"]).to_pylist()
        },
    }


def _detection_facts(rows: pa.Table) -> dict[str, Any]:
    balls = len(rows.filter(pc.field("kind") == "ball"))
    return {"ball_candidates": balls, "players": len(rows) - balls}


decoded = table_assets(
    "decode",
    "video",
    (
        Recipe(Video, FRAMES, 1, inputs=_pictures),
        Recipe(Video, EMBEDDINGS, 1, inputs=lambda video: (_pictures(video), embedding_settings(video.season))),
        Recipe(Video, DETECTIONS, 1, inputs=lambda video: (_pictures(video), detector_settings(video.season))),
    ),
    _decode,
    {FRAMES: _frame_facts, DETECTIONS: _detection_facts},
    pool="decode",
)
