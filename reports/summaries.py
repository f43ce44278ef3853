"""Each match's passes and completion by team, and over time."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from throughball.features.passes import counted
from throughball.features.quality import Quality
from throughball.reports.figures import BLUE, GREY, ORANGE
from throughball.reports.pages import Cell, Grid, number

COLUMNS = ["video", "start_s", "team", "kit", "in_play", "is_replay"]
_UNKNOWN = "Unknown"
_BIN_S = (5, 15, 30, 60, 120, 300, 600, 1800)


@dataclass(frozen=True)
class Bar:
    """In a chart that is 100 wide, from -1 to 1: one team above the axis and the other below."""

    x: float
    width: float
    y: float
    height: float
    colour: str
    opacity: float
    tip: str


@dataclass(frozen=True)
class Summary:
    grid: Grid
    bars: list[Bar]
    legend: dict[str, str]
    axis: str
    warnings: list[str]


def summaries(videos: pa.Table, passes: pa.Table, shots: pa.Table) -> list[Summary]:
    """A video of no known match stands alone. `passes` has `completed` besides the `COLUMNS`."""
    kicks = pd.concat(
        [counted(passes).to_pandas().assign(is_shot=False), counted(shots).to_pandas().assign(is_shot=True)]
    )
    kicks["team"] = kicks.team.fillna(kicks.kit.str.capitalize()).fillna(_UNKNOWN)
    kicks["completed"] = kicks.completed.astype(float)
    by_video, rows = kicks.groupby("video").indices, videos.to_pandas().sort_values("video")
    titles = ("Match " + rows.match_id).fillna(rows.video)
    return [
        _summary(str(title), own, kicks.iloc[[index for key in own.video for index in by_video.get(key, [])]])
        for title, own in rows.groupby(titles, sort=False)
    ]


def _summary(title: str, videos: pd.DataFrame, kicks: pd.DataFrame) -> Summary:
    counts, passes = kicks.team.value_counts(), kicks[~kicks.is_shot]
    teams = sorted(counts.index, key=lambda team: team == _UNKNOWN)
    rows: list[list[Cell | str]] = []
    for team in teams:
        outcomes = passes.completed[passes.team == team]
        rows.append(
            [
                team,
                str(len(outcomes)),
                number(100 * outcomes.mean(), ".0f"),
                str(outcomes.isna().sum()),
                str(counts[team] - len(outcomes)),
            ]
        )
    lengths = videos.set_index("video").duration_s.fillna(0)
    total_s, times_s = (
        max(lengths.sum(), 1.0),
        passes.start_s + passes.video.map(lengths.cumsum() - lengths).astype(float),
    )
    bin_s = next((size for size in _BIN_S if total_s / size <= 30), _BIN_S[-1])
    legend, edges = (
        dict(zip([team for team in teams if team != _UNKNOWN], (BLUE, ORANGE), strict=False)),
        np.arange(0, total_s + bin_s, bin_s),
    )
    tallies = [
        [np.histogram(times_s[(passes.team == team) & chosen], edges)[0] for chosen in (True, passes.completed == 1)]
        for team in legend
    ]
    most, width = max(int(np.max(tallies, initial=0)), 1), 100 / (len(edges) - 1)
    bars = [
        Bar(
            i * width,
            0.9 * width,
            0 if side else -n / most,
            n / most,
            legend.get(team, GREY),
            opacity,
            f"{team}: {every[i]} passes, {done[i]} completed",
        )
        for side, (team, (every, done)) in enumerate(zip(legend, tallies, strict=True))
        for opacity, values in ((0.35, every), (1.0, done))
        for i, n in enumerate(values.tolist())
        if n
    ]
    warnings = [
        row.error if row.status == "failed" else f"{row.video}: {Quality.of_row(row._asdict()).warning}"
        for row in videos.itertuples()
        if row.quality != "ok"
    ]
    header = ["Team", "Passes", "Completed (%)", "Outcome unknown", "Shots"]
    axis = f"{total_s / 60:.1f} minutes of video, {bin_s} s a bar; the tallest is {most} passes. Solid is completed."
    return Summary(Grid(title, header, rows, ", ".join(videos.video)), bars, legend, axis, warnings)
