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
    def read(files, key="v", **options):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        found = read_annotations(key, find_annotations(tmp_path, [key])[0][key], 1500, **options)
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
        ("0:05:00;0:07:00", "row 3: the pass lasts whole minutes"),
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


def test_every_unused_file_has_its_advice(tmp_path):
    advice = {
        "roma_lazzio.csv": "such as roma_lazio.csv",
        "roma_lazio.mp4.csv": "such as roma_lazio.csv",
        "b_Pass.xlsx": "such as round 1__b_Pass.xlsx",
        "roma_lazio.ods": "Save it as .xlsx or .csv",
        "roma_lazio.review.xlsx": "save it as CSV",
        "roma_lazio.xml": "Convert it",
        "roma_lazio.txt": "no header with `start_s`",
        "v.xlsx": "v.csv is read in its place",
    }
    for name in (*advice, "v.csv", "Thumbs.db"):
        (tmp_path / name).touch()
    used, unused = find_annotations(tmp_path, ["v", "roma_lazio", "round 1__b"])
    assert used == {"v": [tmp_path / "v.csv"]}
    assert {path.name for path in unused} == set(advice)
    for path, sentence in unused.items():
        assert advice[path.name] in sentence


@pytest.mark.parametrize("name", ["Citta\u0300.csv", "CITTA\u0300_PASS.TSV", "città.txt"])
def test_a_name_may_have_any_case_and_accents_as_a_mac_stores_them(name, read):
    assert read({name: "start_s,end_s\n1,2\n"}, "Città").marks == [("pass", 1, 2, None)]


def test_imported_times_are_a_players_and_a_reviews_are_the_tables(read):
    files = {
        "v.review.csv": "start_s,end_s\n50,51\n",
        "v.csv": "start_s,end_s,kind\n0,10,reviewed\n4.2,6.1,pass\n1502,1503,pass\n",
        "v/Labels-ball.json": soccernet((1, "SHOT", 23_000)),
    }
    found = read(files, player_offset_s=3)
    assert [mark[1:3] for mark in found.marks] == [(1.2, 3.1), (20, None), (50, 51), (1499, 1500)]
    assert found.reviewed == [(0, 7)]
    with pytest.raises(InputError, match=r"row 3: 4\.2 s is before the first picture"):
        read(files, player_offset_s=5)


@pytest.mark.parametrize("start", ["0", "0,0", "00:00", ""])
def test_an_end_alone_in_the_papers_file_is_an_untagged_row(start, read):
    found = read({"v_Pass.csv": PAPER + f"1;A;X;1;1.2;3.1\n2;B;X;5;{start};7.2\n3;C;X;9;9;10\n"})
    assert [mark[1] for mark in found.marks] == [1.2, 9]
    assert not found.reviewed


@pytest.mark.parametrize(
    "files",
    [
        {"v.csv": "start_s,end_s,kind\n0.1,0.3,shot\n7.5,7.8,shot\n"},
        {"v.csv": "start_s,end_s,Type\n0.1,0.3,Shot\n7.5,7.8,Shot\n"},
        {"v.csv": "start_s,end_s,kind\n0.1,0.3,shot\n7.5,7.8,pass\n9,9.5,pass\n"},
        {"v.csv": "player,start_s,end_s\n" + "".join(f"Rossi,{10 * n},{10 * n + 1}\n" for n in range(5))},
        {"v.csv": "team,start_s,end_s\n" + "".join(f"Roma,{10 * n},{10 * n + 1}\n" for n in range(30))},
        {"v/Labels-ball.json": soccernet((1, "SHOT", 100), (1, "GOAL", 900), (1, "CROSS", 7500))},
    ],
    ids=["shots", "shots by type", "before the first pass", "one player", "one team", "SoccerNet without passes"],
)
def test_a_selection_says_nothing_of_the_passes_between_its_rows(files, read):
    found = read(files)
    assert len(found.marks) >= 2
    assert not within(4, found.reviewed)


def test_a_shot_among_passes_does_not_break_their_list(read):
    found = read({"v.csv": "start_s,end_s,kind\n1,2,pass\n25,26,shot\n50,51,pass\n"})
    assert within([10, 40], found.reviewed).all()


def test_two_soccernet_labels_at_one_moment_are_one_pass(read):
    assert len(read({"v/Labels-ball.json": soccernet((1, "PASS", 680), (1, "CROSS", 680))}).marks) == 1


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20))), st.lists(st.integers(0, 20)))
def test_within_is_membership_of_any_span(spans, times):
    assert within(times, spans).tolist() == [any(start <= t < end for start, end in spans) for t in times]


def test_our_own_export_is_on_the_tables_clock_already(tmp_path):
    (tmp_path / "a.csv").write_text("start_s,end_s,player_start_s,player_end_s\n1.2,3.1,4.2,6.1\n")
    assert [mark.start_s for mark in read_annotations("a", [tmp_path / "a.csv"], 8, player_offset_s=3).marks] == [1.2]
