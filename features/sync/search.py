"""Find which match a video shows, in which stretches, and at which offsets."""

import math
from collections import defaultdict
from dataclasses import dataclass, replace
from itertools import groupby

import numpy as np

from throughball.features.geometry.scene import Floats
from throughball.features.sync.evidence import Correlator, Kicks, Period

MIN_EVIDENCE = 4.0
"""Above what chance gives; benchmarks/sync.py measures how often a wrong match gets there."""
MIN_KICKS = 8
_SHORTLIST = 5
_WINDOW_KICKS = 50
_ENTRY_COST = 7.0
_EXTENSION_COST = 5.0
_EDGE_SUPPORT = 1.5


@dataclass(frozen=True)
class Stretch:
    period: Period
    offset_s: float
    start_s: float
    end_s: float
    source: str = "detected"
    evidence: float | None = None

    @classmethod
    def whole(cls, period: Period, offset_s: float, duration_s: float, source: str = "detected") -> "Stretch":
        """As much of the period as the video has room for."""
        start_s, end_s = period.span_s
        return cls(period, offset_s, max(start_s + offset_s, 0), min(end_s + offset_s, duration_s), source)


@dataclass(frozen=True)
class Verdict:
    stretches: list[Stretch]
    note: str = ""
    """Why there are none."""


def search(kicks: Kicks, duration_s: float, periods: list[Period]) -> Verdict:
    periods = [period for period in periods if len(period.passes_s)]
    if not periods:
        return Verdict([], "there are no events to sync with")
    if len(kicks) < MIN_KICKS:
        return Verdict([], f"the video has {len(kicks)} detected passes, too few to sync")
    by_match = defaultdict(list)
    for period in periods:
        by_match[period.match_id].append(period)
    all_passes = sum(len(period.passes_s) for period in periods)
    found = {match: _stretches(kicks, duration_s, by_match[match], all_passes) for match in _shortlist(kicks, periods)}
    strength = {
        match: max((s.evidence or 0 for s in stretches), default=-math.inf) for match, stretches in found.items()
    }
    best, *others = sorted(strength, key=lambda match: -strength[match])
    if strength[best] < MIN_EVIDENCE:
        return Verdict(
            [], f"the evidence is too weak: none of {len(by_match)} matches fits the {len(kicks)} detected passes"
        )
    if others and strength[others[0]] >= max(MIN_EVIDENCE, strength[best] / 2):
        return Verdict([], f"matches {best} and {others[0]} both fit; name one in the settings")
    # Once the match is known, its other stretches compete only with its own events.
    relief = math.log(all_passes / sum(len(period.passes_s) for period in by_match[best]))
    return Verdict([stretch for stretch in found[best] if (stretch.evidence or 0) + relief >= MIN_EVIDENCE])


def _longest_s(periods: list[Period]) -> float:
    return max(period.last_s - period.first_s for period in periods)


def _shortlist(kicks: Kicks, periods: list[Period]) -> list[str]:
    correlator = Correlator(kicks, _longest_s(periods))
    ranked = sorted(periods, key=lambda period: -correlator.peaks(period, 1)[0][0])
    return list(dict.fromkeys(period.match_id for period in ranked))[:_SHORTLIST]


def _proposals(kicks: Kicks, periods: list[Period]) -> list[tuple[Period, float]]:
    """Offsets that suit the whole video or a few minutes of it; a cut or a drifting clock needs several."""
    starts = range(0, len(kicks) - _WINDOW_KICKS // 2, _WINDOW_KICKS // 2) if len(kicks) > _WINDOW_KICKS else ()
    proposals: list[tuple[Period, float]] = []
    for part in [kicks, *(kicks[start : start + _WINDOW_KICKS] for start in starts)]:
        correlator = Correlator(part, _longest_s(periods))
        peaks = [(*peak, period) for period in periods for peak in correlator.peaks(period, 4)]
        for _, offset_s, period in sorted(peaks, key=lambda peak: -peak[0])[: 6 if part is kicks else 2]:
            if not any(known is period and abs(known_s - offset_s) < 0.5 for known, known_s in proposals):
                proposals.append((period, offset_s))
    return proposals


def _stretches(kicks: Kicks, duration_s: float, periods: list[Period], all_passes: int) -> list[Stretch]:
    proposals = _proposals(kicks, periods)
    states = _best_states(np.array([period.support(kicks, offset_s) for period, offset_s in proposals]))
    cores, first = [], 0
    for state, run in groupby(states):
        stop = first + len(list(run))
        if state >= 0:
            cores.append(_core(kicks[first:stop], *proposals[state], duration_s))
        first = stop
    stretches: list[Stretch] = []
    for index, core in enumerate(cores):
        room = stretches[-1].end_s if stretches else 0, cores[index + 1].start_s if cores[index + 1 :] else duration_s
        stretches.append(_extended(core, kicks, duration_s, room, all_passes))
    return stretches


def _best_states(support: Floats) -> list[int]:
    """Viterbi over the proposals, (proposals, kicks); -1 is footage that shows none of them."""
    support = np.vstack([support, np.zeros(support.shape[1])])
    entry = np.r_[np.full(len(support) - 1, _ENTRY_COST), 0]
    total, switched, leaders = -entry, [], []
    for column in support.T:
        leaders.append(int(total.argmax()))
        switched.append(total.max() - entry > total)
        total = np.maximum(total, total.max() - entry) + column
    state, states = int(total.argmax()), []
    for leader, switch in zip(leaders[::-1], switched[::-1], strict=True):
        states.append(state if state < len(support) - 1 else -1)
        state = leader if switch[state] else state
    return states[::-1]


def _core(kicks: Kicks, period: Period, offset_s: float, duration_s: float) -> Stretch:
    """The offset to a hundredth of a second, and the stretch without its edges, where a cut's place is unsure."""
    offsets_s = offset_s + np.arange(-0.6, 0.61, 0.01)
    offset_s = round(float(offsets_s[period.support(kicks, offsets_s[:, None]).sum(axis=1).argmax()]), 2)
    support = period.support(kicks, offset_s)
    first, from_last = (int(np.argmax(np.cumsum(way) >= _EDGE_SUPPORT)) for way in (support, support[::-1]))
    whole = Stretch.whole(period, offset_s, duration_s)
    start_s, end_s = kicks.times_s[first] - 0.1, kicks.times_s[-1 - from_last] + 0.1
    return replace(whole, start_s=max(float(start_s), whole.start_s), end_s=min(float(end_s), whole.end_s))


def _extended(core: Stretch, kicks: Kicks, duration_s: float, room_s: tuple[float, float], all_passes: int) -> Stretch:
    """Take each end out to the period's or the video's own, if little there speaks against it; then weigh it."""
    support, events_s = core.period.support(kicks, core.offset_s), core.period.passes_s + core.offset_s
    whole = Stretch.whole(core.period, core.offset_s, duration_s)

    def agreement(start_s: float, end_s: float) -> float:
        inside = (kicks.times_s >= start_s) & (kicks.times_s <= end_s)
        unseen = ((events_s >= start_s) & (events_s <= end_s)).sum() - inside.sum()
        return float(support[inside].sum() - 0.3 * max(unseen, 0))

    opens = whole.start_s >= room_s[0] and agreement(whole.start_s, core.start_s) > -_EXTENSION_COST
    closes = whole.end_s <= room_s[1] and agreement(core.end_s, whole.end_s) > -_EXTENSION_COST
    start_s, end_s = whole.start_s if opens else core.start_s, whole.end_s if closes else core.end_s
    # A search over n events finds about log n by chance, and more for each end that it was free to choose.
    chance = math.log(all_passes) + ((not opens) + (not closes)) * math.log(len(kicks)) / 2
    evidence = support[(kicks.times_s >= start_s) & (kicks.times_s <= end_s)].sum() - chance
    return replace(core, start_s=start_s, end_s=end_s, evidence=float(evidence))
