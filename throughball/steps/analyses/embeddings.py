"""`embeddings`: PassNet's feature extraction, for each frame."""

from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.features.geometry.frame_tables import per_frame
from throughball.settings import Settings
from throughball.steps.analyses import FrameAnalysis
from throughball.steps.feature_settings import embedding_settings
from throughball.tables.frame_schemas import EMBEDDINGS

if TYPE_CHECKING:
    from throughball.features.video.frames import Arrays
    from throughball.features.video.one_decode import Analyser


def _load(settings: Settings) -> "Analyser":
    from throughball.models.resnet18 import Embedder

    embedder = Embedder(settings)
    return lambda frame: {"embedding": embedder(frame.pyramid)[None]}


def _rows(frames: pa.Table, found: "Arrays") -> pa.Table:
    return EMBEDDINGS.build(**per_frame(frames.take(found["frame"])), embedding=found["embedding"])


ANALYSIS = FrameAnalysis(EMBEDDINGS, 1, _load, _rows, embedding_settings)
