"""One look for every plot, and how a plot gets into a page."""

import base64
import io
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from matplotlib.figure import Figure

BLUE, ORANGE, GREEN, GREY = "#0072b2", "#d55e00", "#009e73", "#b5b5b5"  # told apart with any colour vision


def new_figure(width: float, height: float, **grid: Any) -> tuple["Figure", Any]:
    """A figure and its axes. Matplotlib is imported here, since most runs draw nothing."""
    from matplotlib.figure import Figure

    figure = Figure((width, height), dpi=90, layout="constrained")
    axes = figure.subplots(**grid)
    for each in figure.axes:
        each.spines[["top", "right"]].set_visible(False)
    return figure, axes


def png(figure: "Figure") -> bytes:
    buffer = io.BytesIO()
    figure.savefig(buffer, format="png")
    return buffer.getvalue()


def data_url(image: bytes) -> str:
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


def markdown_image(image: bytes) -> str:
    return f"![plot]({data_url(image)})"
