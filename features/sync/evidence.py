"""How strongly a video's kicks and a provider's events agree on an offset.

The measure is a log likelihood ratio of fine timing: kicks that fall right on events, against kicks that merely
fall in the same busy seconds. Any two matches have busy and quiet spells, so those earn nothing.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import fft

from throughball.features.geometry.scene import Floats

STEP_S = 0.2
MARGIN_S = 3.0
"""A period is taken to run from this long before its first event to this long after its last."""
_FINE_STEP_S = 0.05
_REACH_S = 15.0


@dataclass(frozen=True)
class Kicks:
    """The moments at which a video seems to show a pass, in time order, and the chance that each is one."""

    times_s: Floats
    confidence: Floats

    def __len__(self) -> int:
        return len(self.times_s)

    def __getitem__(self, part: slice) -> "Kicks":
        return Kicks(self.times_s[part], self.confidence[part])


@dataclass(frozen=True, eq=False)
class Period:
    """One period of a match: when the provider has its passes, and its first and last event of any kind."""

    match_id: str
    number: int
    passes_s: Floats
    first_s: float
    last_s: float

    @property
    def span_s(self) -> tuple[float, float]:
        return self.first_s - MARGIN_S, self.last_s + MARGIN_S

    def support(self, kicks: Kicks, offset_s: float | Floats) -> Floats:
        """Each kick's log likelihood ratio. Offsets of shape (n, 1) give (n, kicks)."""
        grid, ratio = self._ratio
        real = np.minimum(kicks.confidence, 0.9)  # even a sure pass may be a replay, or one that the provider missed
        return np.log(real * np.interp(kicks.times_s - offset_s, grid, ratio, 1, 1) + 1 - real)

    @cached_property
    def _ratio(self) -> tuple[Floats, Floats]:
        origin_s = self.first_s - _REACH_S
        train = spikes(self.passes_s - origin_s, _FINE_STEP_S, self.last_s + _REACH_S - origin_s)
        fine, wide = (np.convolve(train, kernel, "same") + 0.004 for kernel in _kernels(_FINE_STEP_S))
        return origin_s + np.arange(len(train)) * _FINE_STEP_S, fine / wide


class Correlator:
    """Cross-correlates one set of kicks with any number of periods."""

    def __init__(self, kicks: Kicks, longest_period_s: float) -> None:
        self._origin_s = kicks.times_s[0] - _REACH_S
        self._length_s = kicks.times_s[-1] + _REACH_S - self._origin_s
        fine, wide = _kernels(STEP_S)
        train = spikes(kicks.times_s - self._origin_s, STEP_S, self._length_s, kicks.confidence)
        signal = np.convolve(train, fine - wide, "same").astype(np.float32)
        self._size = fft.next_fast_len(len(signal) + int(longest_period_s / STEP_S) + 2, real=True)
        self._spectra = fft.rfft(np.stack([signal, signal**2]), self._size)
        self._floor = 5 * float((signal**2).mean())

    def peaks(self, period: Period, most: int) -> list[tuple[float, float]]:
        """The best (z score, offset), best first."""
        train = spikes(period.passes_s - period.first_s, STEP_S, period.last_s - period.first_s).astype(np.float32)
        total, energy = fft.irfft(self._spectra * fft.rfft(train, self._size).conj(), self._size)
        scores, found = total / np.sqrt(np.maximum(energy, 0) + self._floor), []
        for _ in range(most):
            lag = int(scores.argmax())
            lag_s = (lag if lag * STEP_S <= self._length_s else lag - self._size) * STEP_S
            found.append((float(scores[lag]), self._origin_s + lag_s - period.first_s))
            scores[np.arange(lag - 7, lag + 8) % self._size] = -np.inf
        return found


def spikes(times_s: Floats, step_s: float, length_s: float, weights: Floats | None = None) -> Floats:
    bins = np.rint(times_s / step_s).astype(int)
    return np.bincount(bins, weights, int(length_s / step_s) + 2).astype(float)


def _kernels(step_s: float) -> tuple[Floats, Floats]:
    """Densities per second: of a provider's timing error, and of a spell of play."""
    lags_s = np.arange(-round(_REACH_S / step_s), round(_REACH_S / step_s) + 1) * step_s

    def normal(sigma_s: float) -> Floats:
        return np.asarray(np.exp(-((lags_s / sigma_s) ** 2) / 2) / (sigma_s * np.sqrt(2 * np.pi)))

    return 0.8 * normal(0.45) + 0.2 * normal(0.95), normal(5.0)
