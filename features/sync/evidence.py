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
"""How far the kernels reach each way."""
_TIMING_ERRORS = ((0.8, 0.45), (0.2, 0.95))
"""A provider's timing error as a mixture of normal distributions: each one's weight, and its deviation in seconds."""
_SPELL_S = 5.0
"""The deviation that blurs events into spells of play."""
_BACKGROUND_PER_S = 0.004
"""Kicks are never impossible, however far they are from an event."""
_MOST_CONFIDENCE = 0.9
"""Even a sure pass may be a replay, or one that the provider missed."""
_LEAST_OVERLAP = 5
"""An offset's noise counts as that of at least this many events, or a tiny overlap could score high."""
_PEAK_HALF_WIDTH_STEPS = 7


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
        """Return each kick's log likelihood ratio at an offset. Offsets of shape (n, 1) give (n, kicks)."""
        grid, ratio = self._ratio
        real = np.minimum(kicks.confidence, _MOST_CONFIDENCE)
        return np.log(real * np.interp(kicks.times_s - offset_s, grid, ratio, 1, 1) + 1 - real)

    @cached_property
    def _ratio(self) -> tuple[Floats, Floats]:
        """A grid of period times, and how much likelier a kick is at each than elsewhere in the same spell."""
        origin_s = self.first_s - _REACH_S
        train = spikes(self.passes_s - origin_s, _FINE_STEP_S, self.last_s + _REACH_S - origin_s)
        fine, wide = (np.convolve(train, kernel, "same") + _BACKGROUND_PER_S for kernel in _kernels(_FINE_STEP_S))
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
        self._floor = _LEAST_OVERLAP * float((signal**2).mean())

    def peaks(self, period: Period, most: int) -> list[tuple[float, float]]:
        """Return the `most` offsets that fit a period best, each as its z score and its seconds, best first."""
        train = spikes(period.passes_s - period.first_s, STEP_S, period.last_s - period.first_s).astype(np.float32)
        total, energy = fft.irfft(self._spectra * fft.rfft(train, self._size).conj(), self._size)
        scores, found = total / np.sqrt(np.maximum(energy, 0) + self._floor), []
        for _ in range(most):
            lag = int(scores.argmax())
            lag_s = (lag if lag * STEP_S <= self._length_s else lag - self._size) * STEP_S
            found.append((float(scores[lag]), self._origin_s + lag_s - period.first_s))
            scores[np.arange(lag - _PEAK_HALF_WIDTH_STEPS, lag + _PEAK_HALF_WIDTH_STEPS + 1) % self._size] = -np.inf
        return found


def spikes(times_s: Floats, step_s: float, length_s: float, weights: Floats | None = None) -> Floats:
    """Return a signal with a sample every `step_s`, which holds the number, or the weight, of the times near it."""
    bins = np.rint(times_s / step_s).astype(int)
    return np.bincount(bins, weights, int(length_s / step_s) + 2).astype(float)


def _kernels(step_s: float) -> tuple[Floats, Floats]:
    """Return two densities per second: of a provider's timing error, and of a spell of play."""
    lags_s = np.arange(-round(_REACH_S / step_s), round(_REACH_S / step_s) + 1) * step_s

    def normal(sigma_s: float) -> Floats:
        return np.asarray(np.exp(-((lags_s / sigma_s) ** 2) / 2) / (sigma_s * np.sqrt(2 * np.pi)))

    timing = np.sum([weight * normal(sigma_s) for weight, sigma_s in _TIMING_ERRORS], axis=0)
    return timing, normal(_SPELL_S)
