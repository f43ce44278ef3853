"""One video at a glance: its views, where the ball was seen, and its passes and shots."""

import cv2
import numpy as np
import pyarrow as pa

from throughball.features.passes import counted
from throughball.reports.figures import BLUE, GREEN, GREY, ORANGE
from throughball.tables.table import numbers

_WIDTH, _LABEL_WIDTH, _ROW_HEIGHT, _GAP = 640, 100, 18, 6
_FONT, _INK = cv2.FONT_HERSHEY_SIMPLEX, (48, 36, 28)


def timeline(frames: pa.Table, ball_track: pa.Table, passes: pa.Table, shots: pa.Table) -> bytes:
    """A PNG with a strip for each. Every video gets one, so it is drawn as pixels, in a millisecond."""
    duration_s = max(float(frames["until_s"][-1].as_py()), 0.1)
    strips = {
        "wide view": (_shares(frames["view"].to_numpy() == "wide"), GREEN),
        "ball seen": (_shares(ball_track["state"].to_numpy() == "seen"), GREY),
        "passes": (_marks(counted(passes), duration_s), BLUE),
        "shots": (_marks(counted(shots), duration_s), ORANGE),
    }
    step = _ROW_HEIGHT + _GAP
    picture = np.full(((len(strips) + 1) * step, _LABEL_WIDTH + _WIDTH + _GAP, 3), 255, np.uint8)
    for row, (label, (strength, colour)) in enumerate(strips.items()):
        top, background, full = _GAP + row * step, 242, np.array(list(bytes.fromhex(colour[1:]))[::-1])
        picture[top : top + _ROW_HEIGHT, _LABEL_WIDTH:-_GAP] = background + strength[:, None] * (full - background)
        cv2.putText(picture, label, (_GAP, top + 13), _FONT, 0.45, _INK, 1, cv2.LINE_AA)
    for share in np.linspace(0, 1, 5):
        minutes, seconds = divmod(round(share * duration_s), 60)
        text = f"{minutes}:{seconds:02}"
        left = _LABEL_WIDTH + round(share * (_WIDTH - cv2.getTextSize(text, _FONT, 0.45, 1)[0][0]))
        cv2.putText(picture, text, (left, len(picture) - _GAP), _FONT, 0.45, _INK, 1, cv2.LINE_AA)
    return cv2.imencode(".png", picture)[1].tobytes()


def _shares(flags: np.ndarray) -> np.ndarray:
    """(width,): the share of the frames in each column that are flagged."""
    return np.asarray(cv2.resize(flags.astype(np.float32)[None], (_WIDTH, 1), interpolation=cv2.INTER_AREA)[0])


def _marks(kicks: pa.Table, duration_s: float) -> np.ndarray:
    """(width,): 1 in the columns from each kick to its end."""
    marks, starts_s = np.zeros(_WIDTH), numbers(kicks, "start_s")
    for start_s, end_s in zip(starts_s, np.fmax(numbers(kicks, "end_s"), starts_s), strict=True):
        first, last = (min(int(seconds / duration_s * _WIDTH), _WIDTH - 1) for seconds in (start_s, end_s))
        marks[first : max(last - 1, first + 1)] = 1
    return marks
