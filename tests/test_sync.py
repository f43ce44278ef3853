import numpy as np
import pandas as pd
import pytest

from benchmarks.sync import noisy_kicks, real_halves, trial
from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations, Mark
from throughball.features.sync.clock import match_clock
from throughball.features.sync.evidence import Kicks
from throughball.features.sync.periods import periods_table
from throughball.settings import VideoFacts
from throughball.tables.event_schemas import EVENTS
from throughball.tables.table import note_of

HALF_S = 1500
NO_KICKS = Kicks(np.empty(0), np.empty(0))


@pytest.fixture(scope="module")
def events():
    """Three matches with spells of passing and stoppages."""
    rng, rows = np.random.default_rng(0), []
    for match in "ABC":
        for period in (1, 2):
            times = np.cumsum(0.8 + rng.exponential(2.5, 500) + 25 * (rng.random(500) < 0.07))
            rows += [(match, period, t, f"{match}{period}-{i}", "pass") for i, t in enumerate(times[times < HALF_S])]
    return EVENTS.from_frame(pd.DataFrame(rows, columns=["match_id", "period", "period_s", "event_id", "kind"]))


def times(events, match, period):
    return events.to_pandas().query("match_id == @match and period == @period").period_s.to_numpy()


def sync(events, shown_s, duration_s, marks=(), **facts):
    kicks = NO_KICKS if shown_s is None else noisy_kicks(shown_s, duration_s, np.random.default_rng(1))
    return periods_table("v", kicks, duration_s, events, Annotations(list(marks)), VideoFacts(**facts))


def found(rows):
    return [(row["match_id"], row["period"], pytest.approx(row["offset_s"], abs=0.2)) for row in rows.to_pylist()]


def tagged(events, match, period, offset_s, chosen):
    return [
        Mark(f"f.csv, row {i}", "pass", times(events, match, period)[i] + offset_s, None, f"{match}{period}-{i}")
        for i in chosen
    ]


def test_a_whole_match_with_a_pre_match_show_and_half_time(events):
    highlights = times(events, "C", 1)[:20] + 100
    rows = sync(events, np.r_[highlights, times(events, "B", 1) + 900, times(events, "B", 2) + 3300], 5200)
    assert found(rows) == [("B", 1, 900), ("B", 2, 3300)]
    clock = match_clock(rows.to_pandas(), [500, 1000, 2800, 3400, 5100])
    assert clock["in_play"].tolist() == [False, True, False, True, False]
    assert clock["period_s"][[1, 3]] == pytest.approx([100, 100], abs=0.2)


def test_a_mistyped_match_is_named_with_the_nearest_ids(events):
    ids = {"A": "2576322", "B": "5154199", "C": "2576136"}
    season = EVENTS.from_frame(events.to_pandas().replace({"match_id": ids}))
    message = "the match '2576332' that the settings name; the nearest ids are 2576322, 2576136"
    assert message in note_of(sync(season, None, HALF_S, match="2576332"))
    with pytest.raises(InputError, match=message):
        sync(season, None, HALF_S, match="2576332", periods=[{"period": 1}])


def test_a_stretch_cut_out(events):
    played = times(events, "A", 2)
    rows = sync(events, np.r_[played[played < 600] + 20, played[played > 790] - 170], 1340)
    assert found(rows) == [("A", 2, 20), ("A", 2, -170)]
    assert rows["end_s"][0].as_py() <= rows["start_s"][1].as_py()
    assert [rows["end_s"][0].as_py(), rows["start_s"][1].as_py()] == pytest.approx([620, 620], abs=45)


def test_a_drifting_clock_is_followed(events):
    rows = sync(events, times(events, "A", 1) * 1.002 + 10, 1520).to_pandas()
    true_offset_s = 10 + (rows.start_s + rows.end_s) / 2 * 0.002
    assert (rows.offset_s - true_offset_s).abs().max() < 0.5
    assert (rows.end_s - rows.start_s).sum() > 1300


def test_weak_evidence_is_a_refusal_with_its_reason(events):
    rows = sync(events, np.cumsum(np.random.default_rng(5).exponential(4, 400)), 1500)
    assert len(rows) == 0
    assert "too weak" in note_of(rows)


def test_two_matches_that_both_fit_are_not_guessed_between(events):
    frame = events.to_pandas()
    both = EVENTS.from_frame(pd.concat([frame, frame.query("match_id == 'A'").assign(match_id="A2")]))
    assert "both fit" in note_of(sync(both, times(events, "A", 1), HALF_S))
    assert found(sync(both, times(events, "A", 1), HALF_S, match="A2")) == [("A2", 1, 0)]


def test_the_settings_override_the_search(events):
    rows = sync(events, times(events, "A", 1), HALF_S, match="B", periods=[{"period": 2, "offset_s": 12.5}])
    assert found(rows) == [("B", 2, 12.5)]
    assert rows["source"].to_pylist() == ["settings"]
    with pytest.raises(InputError, match="no period 3 of match B"):
        sync(events, None, HALF_S, match="B", periods=[{"period": 3, "offset_s": 0}])


def test_a_few_tagged_events_place_a_video_in_which_nothing_is_detected(events):
    marks = (
        tagged(events, "C", 2, 40, [3, 20, 60])
        + tagged(events, "C", 2, 55, [61])
        + tagged(events, "C", 2, 40, [90, 99])
    )
    rows = sync(events, None, 1600, marks)
    assert found(rows) == [("C", 2, 40)]
    assert rows["reaches_start"].to_pylist() == rows["reaches_end"].to_pylist() == [True]


def test_tags_override_the_offset_but_not_a_later_cut(events):
    played = times(events, "A", 1)
    rows = sync(
        events,
        np.r_[played[played < 700] + 20, played[played > 800] - 80],
        1430,
        tagged(events, "A", 1, 20.4, range(12)),
    )
    assert found(rows) == [("A", 1, 20.4), ("A", 1, -80)]
    assert rows["source"].to_pylist() == ["annotated", "detected"]


def test_a_file_for_another_match_is_reported_with_its_row(events):
    with pytest.raises(InputError, match=r"f\.csv, row 4: event B1-4 belongs to match B, but the video shows match A"):
        sync(events, times(events, "A", 1), HALF_S, tagged(events, "B", 1, 0, [4, 9]))


def test_every_real_half_is_found_from_noisy_kicks(real_data):
    halves = real_halves(real_data)
    outcomes, errors_s, refused_when_absent = zip(*(trial(halves, seed) for seed in range(len(halves))), strict=True)
    assert set(outcomes) == {"right"}
    assert max(errors_s) <= 0.2
    assert all(refused_when_absent)
