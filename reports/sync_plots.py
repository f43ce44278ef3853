"""Plots of how well a video's events, passes and labels agree."""

from typing import TYPE_CHECKING, Any

import numpy as np

from throughball.reports.figures import BLUE, GREEN, GREY, ORANGE, new_figure, png

if TYPE_CHECKING:
    import pandas as pd

_SOURCES = {"annotated": GREEN, "detected": BLUE, "clock": ORANGE}
_MINUTES = "Video time (minutes)"


def matched(events: "pd.DataFrame") -> bytes:
    groups = {name: (events.start_s[events.source == name], colour) for name, colour in _SOURCES.items()}
    groups["no pass found"] = groups.pop("clock")
    return _stacked(groups, "Pass events")


def label_shares(frames: "pd.DataFrame") -> bytes:
    known, is_pass = frames["mask"], frames.label == 1
    parts = {"pass": (known & is_pass, BLUE), "no pass": (known & ~is_pass, GREEN), "unknown": (~known, GREY)}
    return _stacked({name: (frames.time_s[rows], colour) for name, (rows, colour) in parts.items()}, "Frames")


def residuals(events: "pd.DataFrame") -> bytes:
    figure, (over_time, spread) = new_figure(7.5, 2.8, ncols=2, sharey=True, width_ratios=[4, 1])
    for source, rows in events.groupby("source"):
        over_time.scatter(rows.start_s / 60, rows.residual_s, 12, _SOURCES[source], label=source)
    reach_s = max(1.5, events.residual_s.abs().max()) * 1.05
    over_time.axhline(0, color=GREY, zorder=0)
    over_time.set(xlabel=_MINUTES, ylabel="Pass minus event (s)", ylim=(-reach_s, reach_s))
    spread.hist(events.residual_s, np.linspace(-reach_s, reach_s, 22), orientation="horizontal", color=GREY)
    spread.set(xlabel="Events")
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    return png(figure)


def _stacked(groups: dict[str, tuple[Any, str]], unit: str) -> bytes:
    figure, axes = new_figure(7.5, 2.8)
    minutes = [times_s.to_numpy() / 60 for times_s, _ in groups.values()]
    bins = int(np.clip(np.ptp(np.concatenate(minutes)) * 6, 6, 45))
    axes.hist(
        minutes, bins, stacked=True, rwidth=0.9, color=[colour for _, colour in groups.values()], label=list(groups)
    )
    axes.set(xlabel=_MINUTES, ylabel=unit)
    axes.yaxis.get_major_locator().set_params(integer=True)
    figure.legend(loc="outside upper center", ncols=3, frameon=False)
    return png(figure)
