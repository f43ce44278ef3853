import json
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from throughball.errors import InputError
from throughball.features.labels.files import find_annotations, read_annotations
from throughball.features.spans import within

CLEAN = "start_s,end_s,kind,event_id\n0,1300,reviewed,\n1.5,2.25,pass,251640982\n1234.5,1236,shot,\n"
PAPER = "Id;Player;Team;Timestamp;Pass Start;Pass End\n"


@pytest.fixture
def read(tmp_path):
    def read(files, key="v"):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_annotations(key, find_annotations(tmp_path, [key])[0][key], 1500)
        return replace(found, marks=[(m.kind, m.start_s, m.end_s, m.event_id) for m in found.marks])

    return read


@pytest.mark.parametrize(
    "saved",
    [
        "Passaggi è così;;;\r\n;;;\r\nStart_s;End_s;Kind;Event_id;Note\r\n0;1300;reviewed;\r\n;;;\r\n"
        '1,5;2,25;Pass;251640982;"più; o\r\nmeno"\r\n1.234,5;1236;SHOT;\r\n'.encode("cp1252"),
        "\ufeffsep=;\nevent_id;start_s;end_s;kind\n;0:00;21:40;reviewed\n251640982,0;00:01,5;0:02,25;\n;0:20:34,5;20:36;shot",
        CLEAN.replace(",", "\t").encode("utf-16"),
        'start (s), end (s), kind, event id\n"1,234.5", 1236, shot\n1.50, 2.25, pass, "251,640,982"\n0,1300,reviewed\n',
    ],
    ids=["Excel in Italian", "minutes and seconds", "Unicode text", "typed"],
)
def test_a_sheet_as_people_save_it_reads_like_the_clean_one(saved, read):
    clean = read({"v.csv": CLEAN})
    assert clean.marks == [("pass", 1.5, 2.25, "251640982"), ("shot", 1234.5, 1236, None)]
    assert read({"v.csv": saved}) == clean


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("5;4", "row 3: it ends at 4 s, before its start"),
        ("1600;1601", "row 3: 1601 s is outside the video"),
        ("3;4;;9", "row 3: duplicate event id 9, also in row 2"),
        ("1,5;3", "row 3: duplicate start"),
        ("soon;4", "row 3: expected seconds or mm:ss"),
        ("#N/A;4", "row 3: expected seconds or mm:ss"),
        ("1:75;200", "row 3: expected seconds or mm:ss"),
        (";4", "row 3: it has an end but no start"),
        ("3;4;tackle", "row 3: expected the kind"),
        ("1.234;1.236", "row 3: '1.234' may mean thousands or decimals"),
        ("3;4;;2,52E+08", "row 3: a spreadsheet has rounded the event id"),
        ("3;5;4;5;pass", "row 3: more cells than the header"),
    ],
)
def test_a_bad_row_is_reported_with_file_and_row(rows, message, read):
    with pytest.raises(InputError, match=rf"v\.csv, {message}"):
        read({"v.csv": f"start_s;end_s;kind;event_id\n1,5;2;;9\n{rows}\n"})


def test_a_plain_list_covers_its_own_span_but_not_a_long_gap(read):
    reviewed = read({"v.csv": "start_s,end_s\n10,11\n15,16\n200,201\n204,205\n"}).reviewed
    assert within([5, 13, 100, 202, 300], reviewed).tolist() == [False, True, False, True, False]


def test_an_untagged_row_of_the_papers_file_leaves_its_gap_unknown(read):
    found = read(
        {
            "v_Pass.csv": PAPER
            + "1;A;X;2.1;10;11\n2;B;X;5;13;14\n3;C;X;8;0;0\n4;D;X;11;19;20\n5;E;X;13;21;0\nTotale;;;39;63;45"
        }
    )
    assert [mark[1:] for mark in found.marks] == [(10, 11, "1"), (13, 14, "2"), (19, 20, "4"), (21, None, "5")]
    assert within([12, 16, 20.5], found.reviewed).tolist() == [True, False, True]


def soccernet(*actions):
    return json.dumps(
        {"annotations": [{"gameTime": f"{h} - 00:00", "label": x, "position": str(ms)} for h, x, ms in actions]}
    )


def test_soccernet_gives_starts(read):
    found = read(
        {"v/Labels-ball.json": soccernet((1, "PASS", 680), (1, "DRIVE", 2000), (1, "HEADER", 5000), (1, "CROSS", 9000))}
    )
    assert [mark[:3] for mark in found.marks] == [("pass", 0.68, None), ("unsure", 5, None), ("pass", 9, None)]
    assert within([0, 3, 10], found.reviewed).tolist() == [False, True, False]


def test_soccernet_halves_go_to_their_own_videos(read):
    files = {"game/Labels-ball.json": soccernet((1, "PASS", 9000), (2, "PASS", 1000))}
    assert read(files, "game__2_720p").marks == [("pass", 1, None, None)]
    with pytest.raises(InputError, match="each half has its own clock"):
        read(files, "game")


def test_the_review_file_wins(read):
    found = read({"V.CSV": "start_s,end_s\n10,11\n15,16\n", "v.review.csv": "start_s,end_s,kind\n10.2,11,not_pass\n"})
    assert [mark[:2] for mark in found.marks] == [("not_pass", 10.2), ("pass", 15)]


def test_files_for_no_video_are_listed(tmp_path):
    for name in ("w.csv", "v.xlsx", "notes.txt"):
        (tmp_path / name).touch()
    assert find_annotations(tmp_path, ["v"]) == ({}, [tmp_path / "v.xlsx", tmp_path / "w.csv"])


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20))), st.lists(st.integers(0, 20)))
def test_within_is_membership_of_any_span(spans, times):
    assert within(times, spans).tolist() == [any(start <= t < end for start, end in spans) for t in times]
