"""The paper's Tables 1 and 2, with what it leaves out."""

from typing import Any

import pandas as pd

from throughball.features.ball.occlusion import KINDS
from throughball.reports.pages import Cell, Grid, number, with_interval

TITLES = {
    "haar": "Wavelet Haar", "db3": "Wavelet DB3", "brisk": "BRISK", "sift": "SIFT", "pca": "PCA",
    "two_step": "Two-step", "network": "Network",
}  # fmt: skip
CITATION = "Mazzeo, Spagnolo and Distante, “BRISK Local Descriptors for Heavily Occluded Ball Recognition”"
# Table 1's TP, FN, TN, FP and rate; then Table 2's balls found of 200.
_PUBLISHED = {
    "haar": (1890, 95, 1654, 336, 89.16, 114),
    "db3": (1870, 117, 1700, 287, 89.81, 90),
    "brisk": (1027, 930, 1749, 269, 69.83, 157),
    "sift": (992, 992, 1702, 289, 67.77, 148),
    "pca": (1595, 383, 1430, 567, 76.10, 69),
}


def grids(comparison: pd.DataFrame) -> list[Grid]:
    made = [
        _whole(comparison, "all", "Table 1. The whole test set"),
        _hidden(comparison, "occluded", "Table 2. Occluded balls"),
        _hidden(comparison, "half_hidden", "Balls that are 40 to 60% hidden"),
        _whole(comparison, "real", "Real patches only"),
        _by_kind(comparison),
    ]
    return [grid for grid in made if grid.rows]


def published() -> Grid:
    rows: list[list[Cell | str]] = [
        [TITLES[name], *map(str, own[:4]), f"{own[4]:.2f}", f"{own[5] / 2:.1f}"] for name, own in _PUBLISHED.items()
    ]
    header = ["Descriptor", "TP", "FN", "TN", "FP", "Detection rate (%)", "Occluded balls found (%)"]
    return Grid("Its Tables 1 and 2", header, rows, "3,975 patches, of which 200 are occluded balls.")


def _rate(row: Any, name: str) -> Cell:
    return with_interval(*(100 * getattr(row, name + end) for end in ("", "_low", "_high")))


def _sizes(rows: pd.DataFrame) -> str:
    return f"{rows.balls.iloc[0]} balls and {rows.non_balls.iloc[0]} non-balls." if len(rows) else ""


def _whole(comparison: pd.DataFrame, subset: str, title: str) -> Grid:
    own = comparison[comparison.subset == subset]
    rows: list[list[Cell | str]] = [
        [
            TITLES[r.recogniser],
            *(f"{count:.0f}" for count in (r.tp, r.fn, r.tn, r.fp)),
            *(_rate(r, name) for name in ("detection_rate", "balanced_accuracy", "false_positive_rate")),
            number(r.no_keypoints, ".0f"),
            f"{r.ms_per_patch:.2f}",
        ]
        for r in own.itertuples()
    ]
    header = ["Recogniser", "TP", "FN", "TN", "FP", "Detection rate (%)", "Balanced accuracy (%)"]
    return Grid(title, [*header, "False positives (%)", "No keypoints", "ms a patch"], rows, _sizes(own))


def _hidden(comparison: pd.DataFrame, subset: str, title: str) -> Grid:
    own = comparison[comparison.subset == subset]
    rows: list[list[Cell | str]] = [
        [TITLES[r.recogniser], f"{r.tp:.0f}", f"{r.fn:.0f}", _rate(r, "recall"), _rate(r, "false_positive_rate")]
        for r in own.itertuples()
    ]
    note = f"{_sizes(own)} Always saying “ball” would find them all, so non-balls get the same occluders."
    return Grid(title, ["Recogniser", "TP", "FN", "Balls found (%)", "False positives (%)"], rows, note)


def _by_kind(comparison: pd.DataFrame) -> Grid:
    own = comparison[(comparison.subset == "part") & comparison.occlusion.notna()]
    order = {kind: rank for rank, kind in enumerate(("none", "real", *KINDS))}
    rows: list[list[Cell | str]] = []
    for (_, level), group in own.groupby([own.occlusion.map(order), own.occlusion_level.fillna(-1)]):
        cells = [
            Cell(number(100 * r.recall, ".0f"), number(100 * r.false_positive_rate, ".1f")) for r in group.itertuples()
        ]
        rows.append([group.occlusion.iloc[0], "all" if level < 0 else f"{level:.0%}", str(group.balls.iloc[0]), *cells])
    header = ["Occlusion", "Level", "Balls", *(TITLES[name] for name in own.recogniser.unique())]
    return Grid(
        "Balls found (%) by kind and level of occlusion",
        header,
        rows,
        "False positives (%) are in small print.",
        labels=2,
    )
