"""The per-frame analyses. Each file here has one, as `ANALYSIS`, and all share a video's one decode."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import pyarrow as pa

from throughball.season_folder import SeasonFolder
from throughball.settings import Settings
from throughball.tables.table import Table

if TYPE_CHECKING:
    from throughball.features.video.frames import Arrays
    from throughball.features.video.one_decode import Analyser


@dataclass(frozen=True)
class FrameAnalysis:
    table: Table
    version: int
    """Raise it when a change to the code alters the table's numbers."""
    load: Callable[[Settings], "Analyser"]
    """Gives the function that is called on each frame. Import networks in here: few processes need them."""
    rows: Callable[[pa.Table, "Arrays"], pa.Table]
    """From `frames` and up to a minute of that function's arrays, with `frame` added, to the table's rows."""
    sources: Callable[[SeasonFolder], object] = lambda _: None
    """The settings and the hashes of the weights that it depends on."""
