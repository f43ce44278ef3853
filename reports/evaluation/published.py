"""The figures that Sorano, Carrara, Cintia, Falchi and Pappalardo published for PassNet, on their own matches."""

from throughball.reports.evaluation.tables import FRAME_METRICS
from throughball.reports.pages import Cell, Grid

CITATION = (
    "Sorano, Carrara, Cintia, Falchi and Pappalardo, "
    "“Automatic Pass Annotation from Soccer Video Streams Based on Object Detection and LSTM”"
)
# Scenario, test half; PassNet's F1 at 0.5 and 0.9; then PassNet's and ResBi's FRAME_METRICS at Youden's threshold.
_RESULTS = [
    ("Same", "Roma–Juventus 2H", (69.64, 65.20),
     (76.07, 70.21, 59.17, 86.32, 91.45, 71.09), (77.18, 70.50, 61.03, 83.45, 90.22, 74.13)),
    ("Same", "Sassuolo–Inter 2H", (40.60, 28.26),
     (63.74, 54.44, 38.96, 90.34, 94.78, 55.34), (67.88, 53.72, 41.04, 77.73, 90.21, 64.77)),
    ("Similar", "Roma–Lazio 1H", (61.70, 55.24),
     (73.13, 61.74, 49.26, 82.68, 91.89, 69.73), (72.32, 59.34, 48.25, 77.05, 89.65, 70.63)),
    ("Different", "Chievo–Juventus 1H", (23.17, 8.45),
     (63.33, 59.51, 48.43, 77.16, 82.02, 55.91), (59.82, 53.42, 44.88, 65.97, 75.58, 56.52)),
    ("Different", "Sassuolo–Inter 2H", (47.00, 34.62),
     (66.25, 53.91, 40.08, 82.34, 91.65, 61.17), (67.13, 54.08, 40.66, 80.71, 91.17, 62.85)),
    ("Mixed", "Chievo–Juventus 1H", (42.55, 27.22),
     (70.00, 63.73, 55.15, 75.48, 83.60, 67.06), (63.37, 58.17, 48.38, 72.95, 80.05, 58.23)),
]  # fmt: skip


def published() -> Grid:
    rows: list[list[Cell | str]] = []
    for scenario, half, fixed, passnet, resbi in _RESULTS:
        rows.append([scenario, half, "PassNet", *(f"{value:.2f}" for value in (*passnet, *fixed))])
        rows.append([scenario, half, "ResBi", *(f"{value:.2f}" for value in resbi), "", ""])
    note = (
        "From its Tables 2 to 5. PassNet's AUC: Same 0.87, Similar 0.84, Mixed 0.79, Different 0.72. "
        "Mean IRAR: about 0.50 at 1.5 s and 0.70 at 3 s."
    )
    header = ["Scenario", "Test half", "Model", *FRAME_METRICS, "F1 at 0.5", "F1 at 0.9"]
    return Grid("Frames (%), at Youden's threshold", header, rows, note, labels=3)
