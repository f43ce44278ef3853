"""The ball recognition report."""

import pyarrow as pa
import pyarrow.compute as pc

from throughball.reports.ball import tables
from throughball.reports.ball.plots import plots
from throughball.reports.figures import data_url
from throughball.reports.pages import Page, render


def render_page(comparison: pa.Table, patches: pa.Table, verdicts: pa.Table, **heading: str) -> Page:
    figures = comparison.to_pandas()
    grids, images = tables.grids(figures), plots(figures, patches, verdicts)
    labelled = patches.filter(pc.field("label").is_valid())
    recordings = {
        split: labelled.filter(pc.field("split") == split)["recording"].unique().to_pylist()
        for split in ("train", "test")
    }
    html = render(
        "ball.html",
        **heading,
        **recordings,
        grids=grids,
        plots={caption: data_url(image) for caption, image in images.items()},
        published=tables.published(),
        citation=tables.CITATION,
    )
    return Page(html, images, grids)
