"""What the HTML reports share: self-contained pages, and tables of text."""

import math
import re
from dataclasses import dataclass, field

from jinja2 import Environment, PackageLoader, StrictUndefined


@dataclass(frozen=True)
class Cell:
    text: str
    small: str = ""


@dataclass(frozen=True)
class Grid:
    title: str
    header: list[str]
    rows: list[list[Cell | str]]
    note: str = ""
    differences: list[str] = field(default_factory=list)
    labels: int = 1
    """How many columns at the left hold text."""

    def markdown(self) -> str:
        def line(cells: list[Cell | str]) -> str:
            texts = (c if isinstance(c, str) else c.text + (f" ({c.small})" if c.small else "") for c in cells)
            return "| " + " | ".join(re.sub(r"[][|<>*`\\]", r"\\\g<0>", text) for text in texts) + " |"

        return "\n".join([line([*self.header]), "|---" * len(self.header) + "|", *map(line, self.rows)])


@dataclass(frozen=True)
class Page:
    html: str
    images: dict[str, bytes]
    """Its plots, as PNG, by caption."""
    grids: list[Grid]
    """The tables that are worth showing in Dagster too."""


def number(value: float, style: str) -> str:
    return "–" if math.isnan(value) else format(value, style)


def with_interval(value: float, low: float, high: float, style: str = ".1f") -> Cell:
    return Cell(number(value, style), f"{low:{style}}–{high:{style}}" if high > low else "")


def render(template: str, **values: object) -> str:
    environment = Environment(loader=PackageLoader("throughball.reports"), autoescape=True, undefined=StrictUndefined)
    return environment.get_template(template).render(**values)
