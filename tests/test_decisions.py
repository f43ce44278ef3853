"""A decision changes its own row and no other, also after the model has changed."""

import random
from functools import partial

import numpy as np
import pytest
from reviewing import VIDEO_FRAMES, Reviewer, findings

from throughball.features.labels.annotations import Annotations, Mark
from throughball.features.labels.edits import ConflictError, Edit, Verdict
from throughball.features.passes import proposal_ids
from throughball.models.classifiers import testing
from throughball.tables.label_schemas import ALIGNMENT, PERIODS
from throughball.tables.model_schemas import PREDICTIONS

SHOWN = ("kind", "start_s", "end_s", "event_id", "team", "player", "kit", "completed")


@pytest.fixture
def review(tmp_path):
    return lambda *arguments, sheets=None, **named: Reviewer(tmp_path, findings(*arguments, **named), sheets)


def crowded_match(rng):
    """Twelve seconds, so that most rows have a neighbour within any tolerance."""

    def spans(most):
        return [
            (t / 10, t / 10 + rng.choice([0.3, 1.5])) for t in sorted(rng.sample(range(5, 125), rng.randint(0, most)))
        ]

    events = {f"{rng.choice('eeeers')}{n}": rng.randrange(5, 125) / 10 for n in range(rng.choice([0, 4, 9]))}
    marks = [Mark("row", rng.choice(["pass", "pass", "shot", "not_pass"]), *span) for span in spans(rng.choice([0, 3]))]
    return findings(spans(9), events, spans(2)), Annotations(marks, [(3, 6)] if marks and rng.random() < 0.5 else [])


def random_edit(rng, reviewer, page):
    """Makes an edit, and returns the id of the row that it names and what the person meant that row to become."""
    row = rng.choice(page) if page else None
    time_s = round(max((row["start_s"] if row else 5) + rng.choice([-3, -0.6, -0.3, 0, 0.1, 0.45, 0.7, 2]), 0.1), 2)
    action = rng.choice(["add", "accept", "reject", "other kind", "start", "end", "clear"]) if row else "add"
    if action == "add":
        reviewer.add(time_s, name := f"{rng.randrange(10**9)}a")
        return name, {"kind": "pass", "start_s": time_s}
    if action == "clear":
        reviewer.clear(row)
        return row["id"], None
    changes = {
        "reject": {"kind": "not_pass"},
        "other kind": {"kind": "shot" if row["kind"] == "pass" else "pass"},
        "start": {"start_s": time_s},
        "end": {"end_s": round(row["start_s"] + 0.9, 2)},
    }.get(action, {})
    reviewer.decide(row, [(max(time_s - 4, 0), time_s + 3)], **changes)
    kept = ("kind", "start_s", "event_id", "player") if row["event_id"] else ("kind", "start_s")
    return row["id"], {name: row[name] for name in kept} | changes


@pytest.mark.parametrize("seed", range(10))
def test_the_tables_are_what_the_page_showed_and_no_other_row_changes(seed, tmp_path):
    rng = random.Random(seed)
    reviewer = Reviewer(tmp_path, *crowded_match(rng))
    untouched = reviewer.tables()
    states, page = [untouched], reviewer.page()
    for _ in range(12):
        if reviewer.history and rng.random() < 0.15:
            reviewer.undo()
            states.pop()
            assert reviewer.tables() == states[-1]
        else:
            try:
                name, meant = random_edit(rng, reviewer, page)
            except ConflictError:  # two passes can't start at one picture
                assert reviewer.tables() == states[-1]
                continue
            tables = reviewer.tables()
            assert tables | {name: None} == states[-1] | {name: None}
            if meant is None:
                assert tables.get(name) == untouched.get(name)
            elif meant["kind"] == "not_pass":
                assert name not in tables
            else:
                assert {column: tables[name][column] for column in meant} == meant
            states.append(tables)
        page = reviewer.page()
        shown = {
            row["id"]: row for row in page if row["state"] not in ("not_pass", "left_out") and not row["needs_start"]
        }
        assert shown.keys() == states[-1].keys()
        for name, row in states[-1].items():
            assert all(shown[name][column] == row[column] for column in SHOWN if column in row)


@pytest.mark.parametrize("seed", range(6))
def test_decisions_follow_their_proposals_when_a_new_model_moves_them(seed, tmp_path):
    rng = random.Random(seed)
    starts = np.cumsum([rng.choice([0.6, 1, 2]) for _ in range(10)]).round(1)
    events = {f"e{n}": start + rng.uniform(-0.5, 0.5) for n, start in enumerate(starts) if rng.random() < 0.7}
    reviewer = Reviewer(tmp_path, findings([(start, start + 0.5) for start in starts], events))
    for row in rng.sample([row for row in reviewer.page() if not row["needs_start"]], 6):
        changes = rng.choice([{}, {"kind": "not_pass"}, {"kind": "shot"}, {"start_s": row["start_s"] + 0.7}])
        reviewer.decide(row, [(0, 29)], **changes)
    reviewer.add(starts[3] + 0.25)
    before = reviewer.tables()
    reviewer.found = findings([(start + rng.uniform(-0.2, 0.2), start + 0.5) for start in starts], events)
    after = reviewer.tables()
    assert len(after) == len(before)
    for name, row in before.items():
        if row["source"] == "annotated":
            assert [after[name][c] for c in ("kind", "start_s", "review_status")] == [
                row[c] for c in ("kind", "start_s", "review_status")
            ]
            assert after[name]["event_id"] == row["event_id"]


def test_a_pass_added_beside_an_open_one_leaves_it_alone_until_the_model_finds_it_too(review):
    reviewer = review([(7.6, 8.5)])
    reviewer.add(7.9)
    assert reviewer.summary("id", "start_s", "review_status") == [
        ("v@p6", 7.6, "unreviewed"),
        ("v@7900a", 7.9, "added"),
    ]
    reviewer.found = findings([(7.5, 7.9), (8.0, 9)])
    assert reviewer.summary("id", "start_s", "end_s", "review_status") == [
        ("v@p6", 7.5, 7.9, "unreviewed"),
        ("v@7900a", 7.9, 9, "confirmed"),
    ]


def test_a_rejection_whose_proposal_is_gone_does_not_fall_on_its_neighbour(review):
    reviewer = review([(7.6, 8), (8, 9)])
    reviewer.decide(reviewer.row(7.6), kind="not_pass")
    reviewer.found = findings([(7.95, 9)])
    assert reviewer.summary("start_s") == [(7.95,)]


@pytest.mark.parametrize("gap_s", [0, 0.3, 0.6])
@pytest.mark.parametrize("verdict", ["not_pass", "accepted"])
def test_a_shot_and_a_pass_beside_each_other_are_decided_apart(review, gap_s, verdict):
    reviewer = review([(5, 6)], shots=[(5 + gap_s, 6)])
    for own, other in ((reviewer.row(5), "shot"), (reviewer.row(5 + gap_s, "shot"), "pass")):
        reviewer.decide(own, [(0, 10)], kind=own["kind"] if verdict == "accepted" else verdict)
        assert (other, "unreviewed") in reviewer.summary("kind", "review_status")
        reviewer.undo()


def test_accepting_a_pass_without_an_event_takes_none_from_its_neighbour(review):
    reviewer = review([(12.8, 13.8), (13.8, 15)], {"a": 12.9})
    reviewer.decide(reviewer.row(13.8))
    assert reviewer.summary("player") == [("Player a",), (None,)]


def test_a_placed_event_stays_placed_and_its_players(review):
    reviewer = review([(10, 11)], {"a": 7.5, "b": 10.2})
    reviewer.decide(reviewer.row(7.5), start_s=10.3)
    assert [row["state"] for row in reviewer.page()] == ["open", "pass"]
    assert reviewer.summary("start_s", "player") == [(10, "Player b"), (10.3, "Player a")]


def test_a_retimed_pass_is_one_decision_and_clearing_it_restores_the_proposal(review):
    reviewer = review([(5, 7)], {"a": 5})
    before = reviewer.tables()
    reviewer.decide(reviewer.row(5), [(0, 10)], start_s=6.2)
    reviewer.decide(reviewer.row(6.2), kind="shot")
    assert reviewer.summary("id", "kind", "team", "player") == [("v@p4", "shot", "Reds", "Player a")]
    assert len(reviewer.annotations().decisions) == 1
    reviewer.clear(reviewer.row(6.2, "shot"))
    assert reviewer.tables() == before


def test_rejections_take_no_team_from_a_pass_that_has_it_from_its_kit(review):
    reviewer = review([(t, t + 1) for t in range(2, 20, 3)], {f"e{t}": t for t in range(2, 17, 3)})
    reviewer.decide(reviewer.row(2), kind="not_pass")
    assert reviewer.summary("event_id", "team")[-1] == (None, "Reds")


def test_events_that_come_after_the_review_or_move_with_a_better_sync_find_their_rows(review):
    reviewer = review([(5, 6), (12, 13)])
    reviewer.decide(reviewer.row(5))
    reviewer.add(9)
    reviewer.found = findings([(5, 6), (12, 13)], {"a": 5.2, "b": 9.1, "c": 12})
    reviewer.decide(reviewer.row(12))
    assert reviewer.summary("event_id") == [("a",), ("b",), ("c",)]
    reviewer.found = findings([(5, 6), (12, 13)], {"b": 5, "c": 8.9, "d": 12})
    assert reviewer.summary("event_id") == [("b",), ("c",), ("d",)]


def test_a_new_proposal_in_a_watched_stretch_is_left_out_but_can_be_accepted(review):
    reviewer = review([(5, 6)], {"a": 2})
    reviewer.decide(reviewer.row(2), kind="not_pass")
    reviewer.decide(reviewer.row(5), [(0, 10)])
    reviewer.found = findings([(5, 6), (8, 9)], {"a": 2, "b": 8})
    assert [row["state"] for row in reviewer.page()] == ["not_pass", "pass", "open", "left_out"]
    reviewer.decide(reviewer.page()[-1])
    assert reviewer.summary("start_s", "event_id") == [(5, None), (8, "b")]


def test_an_edit_that_arrives_twice_is_made_once_and_a_stale_one_is_refused(review):
    reviewer = review([(5, 6)])
    for edit in (Edit("p4", None, Verdict("pass", 5, 6)), Edit("9a", None, Verdict("pass", 9), is_new=True)):
        reviewer.send(edit)
        reviewer.send(edit)
    assert reviewer.summary("review_status") == [("confirmed",), ("added",)]
    for edit in (Edit("p4", None, Verdict("not_pass", 5, 6)), Edit("p20", None, Verdict("pass", 20, 21))):
        with pytest.raises(ConflictError):
            reviewer.send(edit)


def test_sync_sees_a_review_only_when_it_asks_for_it(review):
    reviewer = review([(5, 6)], {"a": 5}, sheets=Annotations([Mark("row", "pass", 20, 21)]))
    reviewer.decide(reviewer.row(5), [(0, 10)], start_s=5.2)
    own, fallback = reviewer.annotations(), reviewer.annotations().with_decisions_as_marks()
    assert (own.starts_s().tolist(), own.reviewed) == ([20], [])
    assert (fallback.starts_s().tolist(), fallback.reviewed) == ([5.2, 20], [(0, 10)])


def test_ids_hold_no_fine_estimate_and_stay_unique():
    assert proposal_ids("pass", [6.1, 7.6, 8.2]) == proposal_ids("pass", [6.15, 7.599, 8.3]) == ["p6", "p6-2", "p8"]
    assert proposal_ids("shot", [6.1]) == ["s6"]


def test_a_review_of_proposals_is_agreement_and_a_sheet_beside_it_stays_accuracy(review):
    sheet = Annotations([Mark("row", "pass", 22, 23)], [(20, 25)])
    reviewer = review([(2, 3), (6, 7), (10, 11), (22.1, 23)], sheets=sheet)
    reviewer.decide(reviewer.row(2), [(0, 14)])
    reviewer.decide(reviewer.row(6), start_s=5.6)
    reviewer.decide(reviewer.row(10), kind="not_pass")
    labels = reviewer.labels()
    frames = labels.to_pandas().iloc[[5, 12, 28, 33, 52, 105, 112]]
    assert frames.label.tolist() == [0, 1, 1, 1, 0, 0, 1]
    assert frames.source.tolist() == ["annotated", "accepted", "annotated", "accepted", *["annotated"] * 3]
    assert frames.basis.tolist() == ["agreement"] * 5 + ["accuracy"] * 2

    predictions = PREDICTIONS.build(time_s=VIDEO_FRAMES["time_s"], camera_shot=0, label_basis=labels["basis"])
    classifier = type("NoPasses", (), {"passes": staticmethod(lambda *_: np.empty((0, 3)))})
    read = partial(dict.get, {ALIGNMENT: reviewer.alignment(), PERIODS: PERIODS.empty()})
    truth = testing.tested(classifier, predictions, read, restarts=True).passes
    assert {basis: passes[:, 0].tolist() for basis, passes in truth.items()} == {
        "accuracy": [22],
        "agreement": [2, 5.6],
    }


def test_a_review_whose_times_are_all_the_persons_is_accuracy(review):
    reviewer = review([(2, 3)])
    reviewer.decide(reviewer.row(2), [(0, 10)], start_s=2.1, end_s=3.2)
    assert set(reviewer.labels()["basis"].drop_null().to_pylist()) == {"accuracy"}


def test_rejecting_a_shot_labels_no_frame_of_the_open_pass_beside_it(review):
    reviewer = review([(5.4, 7)], {"a": 5.4}, shots=[(5, 6.4)])
    reviewer.decide(reviewer.row(5, "shot"), [(3, 8)], kind="not_pass")
    assert reviewer.labels()["label"][25:35].to_pylist() == [0, 0] + [1] * 8
