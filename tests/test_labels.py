"""Alignment, labels, corrected passes and disagreements, on half a minute built by hand."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reviewing import PER_FRAME, VIDEO_FRAMES, context, findings

from throughball.features.labels.alignment import align, alignment_table
from throughball.features.labels.annotations import Annotations, Mark
from throughball.features.labels.corrections import passes_table, result_rows, shots_table
from throughball.features.labels.disagreements import disagreements_table
from throughball.features.labels.pass_vector import labels_table
from throughball.features.passes import ball_at
from throughball.settings import VideoFacts
from throughball.tables.track_schemas import BALL_TRACK, BASE_SCORES

TRACK = BALL_TRACK.build(**PER_FRAME, camera_shot=0, x_px=PER_FRAME["time_s"] * 10, y_px=5.0, confidence=0.9)


def mark(start_s, end_s=None, kind="pass", event_id=None):
    return Mark("row", kind, start_s, end_s, event_id)


def label(detected=(), events=None, marks=(), reviewed=(), restarts=True, unknown_restarts=(), shots=()):
    found, notes = findings(detected, events, shots), Annotations(list(marks), list(reviewed), list(unknown_restarts))
    kicks, periods = align(found, notes), found.periods
    aligned = alignment_table(found, kicks).to_pandas()
    rows = result_rows(found, kicks, context, VideoFacts(), restarts=restarts)
    passes = passes_table(rows).to_pandas()
    labels = labels_table(VIDEO_FRAMES, periods, aligned, notes, found.passes, restarts=restarts).to_pandas()
    doubts = disagreements_table("v", periods, aligned, passes, notes, TRACK, BASE_SCORES.build(**PER_FRAME, kick=0.0))
    return SimpleNamespace(
        aligned=aligned,
        passes=passes,
        shots=shots_table(rows).to_pandas(),
        labels=labels,
        doubts=[(row["kind"], row["time_s"], row["annotated"]) for row in doubts.to_pylist()],
        at=lambda *times: "".join(
            str(labels.label[round(t * 5)]) if labels["mask"][round(t * 5)] else "?" for t in times
        ),
    )


def test_with_nothing_known_every_frame_is_masked_and_the_passes_stand():
    result = label([(2, 3)])
    assert not result.labels["mask"].any()
    assert result.passes[["pass_id", "source", "review_status"]].to_numpy().tolist() == [
        ["v@p2", "detected", "unreviewed"]
    ]
    assert result.passes[["match_id", "in_play", "event_id"]].isna().all(axis=None)


def test_events_snap_to_detected_passes_and_the_rest_disagree():
    result = label([(2, 3), (20, 21), (28, 29)], {"a": 2.4, "b": 10})
    assert result.aligned.source.tolist() == ["detected", "clock"]
    assert result.aligned.residual_s.tolist() == pytest.approx([-0.4, np.nan], nan_ok=True)
    assert result.at(1.8, 2, 2.8, 3, 10, 16, 20, 28) == "0110?0??"
    first = result.passes.iloc[0]
    assert (first.event_id, first.player, first.match_id, first.period, first.period_s) == (
        "a",
        "Player a",
        "7",
        2,
        102,
    )
    assert (first.in_play, first.completed, first.start_x_px) == (True, True, 20)
    assert result.doubts == [("event_without_pass", 10, False), ("pass_without_event", 20, False)]


def test_marks_join_by_id_then_in_time_order_and_the_spare_one_is_kept():
    result = label(
        events={"a": 2, "b": 4, "c": 5}, marks=[mark(3.9, 4.4, event_id="a"), mark(4.6, 5), mark(5.4, 6), mark(15, 16)]
    )
    assert result.aligned.event_id.fillna("").tolist() == ["a", "b", "c", ""]
    assert set(result.aligned.source) == {"annotated"}
    assert result.doubts == [("pass_without_event", 15, True)]


def test_annotations_correct_the_passes_without_any_events():
    marks = [mark(2.2, 3.4), mark(6, 7), mark(20, 21, "not_pass"), mark(23, 23.5, "shot")]
    result = label([(2, 3), (9, 10), (14, 15), (20.2, 21), (23, 24)], marks=marks, reviewed=[(0, 12)])
    assert result.passes[["pass_id", "start_s", "end_s", "review_status"]].to_numpy().tolist() == [
        ["v@p2", 2.2, 3.4, "confirmed"],
        ["v@6000a", 6, 7, "added"],
        ["v@p14", 14, 15, "unreviewed"],
    ]
    assert result.at(2, 2.2, 6.4, 9.4, 14.4, 20.4) == "0110?0"


def test_a_sheets_mark_takes_neither_the_event_nor_the_place_of_a_neighbour():
    marks = [mark(3.8, 5), mark(10.6, 11, "shot"), mark(20.6, 21)]
    result = label([(2.8, 3.8), (3.8, 5), (10, 10.6)], {"a": 2.9}, marks, shots=[(20, 20.6)])
    assert result.passes.start_s.tolist() == [2.8, 3.8, 10, 20.6]
    assert result.passes.event_id.fillna("").tolist() == ["a", "", "", ""]
    assert result.shots.start_s.tolist() == [10.6, 20]


def test_the_ball_lies_between_its_frames_and_nowhere_at_an_unknown_time():
    places = ball_at(TRACK, np.array([2.1, np.nan]))
    assert places[0] == pytest.approx(21 + 5j)
    assert np.isnan([places[1].real, places[1].imag]).all()


def test_a_start_alone_borrows_a_detected_end_or_leaves_the_rest_unknown():
    result = label([(2.1, 3.5)], marks=[mark(2), mark(10)], reviewed=[(0, 20)])
    assert result.aligned.end_source.fillna("").tolist() == ["detected", ""]
    assert result.at(3.2, 4, 10, 11, 15) == "101?0"


@pytest.mark.parametrize(("restarts", "labels", "passes"), [(True, "1??0", 2), (False, "1000", 1)])
def test_restarts_that_a_file_leaves_out(restarts, labels, passes):
    events = {"a": 2, "r1": 8, "r2": 14, "b": 22}
    result = label([(2, 3), (8, 9), (22, 23)], events, [mark(2, 3)], [(0, 25)], restarts)
    assert result.at(2.4, 8.4, 14.4, 22.4) == labels
    assert len(result.passes) == passes
    assert ("event_without_pass", 22, True) in result.doubts


def test_without_events_the_seconds_before_play_resumes_are_unknown():
    result = label([(17, 18)], marks=[mark(2, 3), mark(20, 21)], reviewed=[(2, 21)], unknown_restarts=[(14, 20)])
    assert result.at(8, 17.4, 20.4) == "0?1"
    assert result.passes.start_s.tolist() == [2, 17, 20]


seconds = st.lists(st.integers(0, 56).map(lambda halves: halves / 2), unique=True, max_size=8).map(sorted)


@given(seconds, seconds, seconds, st.booleans())
def test_every_mark_survives_and_nothing_is_used_twice(detected, events, marks, reviewed):
    result = label(
        [(t, t + 0.5) for t in detected],
        {f"{'er'[i % 2]}{i}": t for i, t in enumerate(events)},
        [mark(t, t + 0.4) for t in marks],
        [(5, 20)] * reviewed,
    )
    assert result.passes.start_s[result.passes.source == "annotated"].tolist() == marks
    assert result.passes.pass_id.is_unique
    assert result.passes.event_id.dropna().is_unique
    assert pd.Series(result.aligned.event_id.dropna()).is_unique
    assert result.at(*(t + 0.2 for t in marks)) == "1" * len(marks)
