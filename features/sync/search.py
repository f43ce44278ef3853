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
"""How many matches are examined in full."""
_WINDOW_KICKS = 50
_PEAKS_PER_PERIOD, _PROPOSALS_PER_VIDEO, _PROPOSALS_PER_WINDOW = 4, 6, 2
_SAME_OFFSET_S = 0.5
_REFINEMENTS_S = np.arange(-0.6, 0.61, 0.01)
_KICK_MARGIN_S = 0.1
# These are log likelihood ratios, as evidence is.
_ENTRY_COST = 7.0
"""Of starting a stretch, so that chance doesn't split a video into many."""
_EXTENSION_COST = 5.0
"""How much may speak against footage that is added to reach a period's or the video's end."""
_EDGE_SUPPORT = 1.5
"""The kicks that give this much support at each end of a stretch are left off, as a cut may lie among them."""
_UNSEEN_EVENT_COST = 0.3


@dataclass(frozen=True)
class Stretch:
    """A part of a video that shows one period without a cut. There, video time is period time plus `offset_s`."""

    period: Period
    offset_s: float
    start_s: float
    end_s: float
    source: str = "detected"
    evidence: float | None = None

    @classmethod
    def whole(cls, period: Period, offset_s: float, duration_s: float, source: str = "detected") -> "Stretch":
        """Return as much of a period as a video of this length shows at this offset."""
        start_s, end_s = period.span_s
        return cls(period, offset_s, max(start_s + offset_s, 0), min(end_s + offset_s, duration_s), source)


@dataclass(frozen=True)
class SyncResult:
    """The stretches that were found in a video."""

    stretches: list[Stretch]
    note: str = ""
    """Why there are none, if there are none."""


def search(kicks: Kicks, duration_s: float, periods: list[Period]) -> SyncResult:
    """Find the one match among `periods` that a video's kicks fit, and the stretches in which they do."""
    periods = [period for period in periods if len(period.passes_s)]
    if not periods:
        return SyncResult([], "there are no events to sync with")
    if len(kicks) < MIN_KICKS:
        return SyncResult([], f"the video has {len(kicks)} detected passes, too few to sync")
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
        return SyncResult(
            [], f"the evidence is too weak: none of {len(by_match)} matches fits the {len(kicks)} detected passes"
        )
    if others and strength[others[0]] >= max(MIN_EVIDENCE, strength[best] / 2):
        return SyncResult([], f"matches {best} and {others[0]} both fit; name one in the settings")
    # Once the match is known, its other stretches compete only with its own events.
    relief = math.log(all_passes / sum(len(period.passes_s) for period in by_match[best]))
    return SyncResult([stretch for stretch in found[best] if (stretch.evidence or 0) + relief >= MIN_EVIDENCE])


def _longest_s(periods: list[Period]) -> float:
    return max(period.last_s - period.first_s for period in periods)


def _shortlist(kicks: Kicks, periods: list[Period]) -> list[str]:
    """Return the ids of the matches whose passes correlate best with the kicks."""
    correlator = Correlator(kicks, _longest_s(periods))
    ranked = sorted(periods, key=lambda period: -correlator.peaks(period, 1)[0][0])
    return list(dict.fromkeys(period.match_id for period in ranked))[:_SHORTLIST]


def _proposals(kicks: Kicks, periods: list[Period]) -> list[tuple[Period, float]]:
    """Return periods and offsets that suit the whole video or a few minutes of it. A cut needs several."""
    starts = range(0, len(kicks) - _WINDOW_KICKS // 2, _WINDOW_KICKS // 2) if len(kicks) > _WINDOW_KICKS else ()
    proposals: list[tuple[Period, float]] = []
    for part in [kicks, *(kicks[start : start + _WINDOW_KICKS] for start in starts)]:
        correlator = Correlator(part, _longest_s(periods))
        peaks = [(*peak, period) for period in periods for peak in correlator.peaks(period, _PEAKS_PER_PERIOD)]
        most = _PROPOSALS_PER_VIDEO if part is kicks else _PROPOSALS_PER_WINDOW
        for _, offset_s, period in sorted(peaks, key=lambda peak: -peak[0])[:most]:
            if not any(known is period and abs(known_s - offset_s) < _SAME_OFFSET_S for known, known_s in proposals):
                proposals.append((period, offset_s))
    return proposals


def _stretches(kicks: Kicks, duration_s: float, periods: list[Period], all_passes: int) -> list[Stretch]:
    """Split a video among one match's periods. `all_passes` counts those of every match that was searched."""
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
    """Return each kick's proposal on the best (Viterbi) path, or -1 for none. `support` is (proposals, kicks)."""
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
    """Return the sure part of the stretch that these kicks span, with its offset to a hundredth of a second."""
    offsets_s = offset_s + _REFINEMENTS_S
    offset_s = round(float(offsets_s[period.support(kicks, offsets_s[:, None]).sum(axis=1).argmax()]), 2)
    support = period.support(kicks, offset_s)
    first, from_last = (int(np.argmax(np.cumsum(way) >= _EDGE_SUPPORT)) for way in (support, support[::-1]))
    whole = Stretch.whole(period, offset_s, duration_s)
    start_s, end_s = kicks.times_s[first] - _KICK_MARGIN_S, kicks.times_s[-1 - from_last] + _KICK_MARGIN_S
    return replace(whole, start_s=max(float(start_s), whole.start_s), end_s=min(float(end_s), whole.end_s))


def _extended(core: Stretch, kicks: Kicks, duration_s: float, room_s: tuple[float, float], all_passes: int) -> Stretch:
    """Return a core with its evidence, and with each end taken out to the period's or the video's own.

    An end moves only within `room_s`, the time that its neighbours leave, and if little there speaks against it.
    """
    support, events_s = core.period.support(kicks, core.offset_s), core.period.passes_s + core.offset_s
    whole = Stretch.whole(core.period, core.offset_s, duration_s)

    def agreement(start_s: float, end_s: float) -> float:
        inside = (kicks.times_s >= start_s) & (kicks.times_s <= end_s)
        unseen = ((events_s >= start_s) & (events_s <= end_s)).sum() - inside.sum()
        return float(support[inside].sum() - _UNSEEN_EVENT_COST * max(unseen, 0))

    opens = whole.start_s >= room_s[0] and agreement(whole.start_s, core.start_s) > -_EXTENSION_COST
    closes = whole.end_s <= room_s[1] and agreement(core.end_s, whole.end_s) > -_EXTENSION_COST
    start_s, end_s = whole.start_s if opens else core.start_s, whole.end_s if closes else core.end_s
    # A search over n events finds about log n by chance, and more for each end that it was free to choose.
    chance = math.log(all_passes) + ((not opens) + (not closes)) * math.log(len(kicks)) / 2
    evidence = support[(kicks.times_s >= start_s) & (kicks.times_s <= end_s)].sum() - chance
    return replace(core, start_s=start_s, end_s=end_s, evidence=float(evidence))
