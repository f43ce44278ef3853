"""The review file: what release 0.1.0 wrote keeps its meaning, and what its owner adds is never lost."""

import pytest
from reviewing import HASH, Reviewer, findings

from throughball.errors import InputError
from throughball.features.labels.annotations import Annotations, Mark
from throughball.features.labels.review_file import made_on

FORMAT_1 = f"# Throughball review format 1 for video sha256 {HASH}\nstart_s,end_s,kind,event_id,origin\n"
# Release 0.1.0's page wrote these rows on the demo's first video: an acceptance, a rejection, a small and a large
# change of a start, an added pass and a changed end. The proposals and the events are that video's.
WRITTEN = """7.8000,8.9000,pass,,accepted
9.9990,11.1000,not_pass,10001,accepted
12.8000,14.7000,pass,,tagged
17.9410,,not_pass,,tagged
18.6000,20.7000,pass,,tagged
23.0000,24.0000,pass,,tagged
26.6010,28.0000,pass,,tagged
5.8020,10.0000,reviewed,,
"""
PROPOSED = [(7.8, 8.9), (9.999, 11.1), (12.6, 14.7), (17.941, 20.7), (26.601, 28.7)]
EVENTS = {"10000": 7.922, "10001": 10.212, "10002": 12.72, "10003": 17.733}
ITS_PASSES = [
    ("v@7800", 7.8, 8.9, "confirmed", "10000"),
    ("v@12600", 12.8, 14.7, "confirmed", "10002"),
    ("v@18600a", 18.6, 20.7, "added", "10003"),
    ("v@23000a", 23.0, 24.0, "added", None),
    ("v@26601", 26.601, 28.0, "confirmed", None),
]
COLUMNS = ("id", "start_s", "end_s", "review_status", "event_id")


@pytest.fixture
def review(tmp_path):
    def review(content, *arguments, sheets=None):
        reviewer = Reviewer(tmp_path, findings(*arguments), sheets)
        reviewer.file.write_bytes(content if isinstance(content, bytes) else content.encode())
        return reviewer

    return review


def test_format_1_gives_the_passes_that_its_release_gave_also_once_it_is_rewritten(review):
    reviewer = review(FORMAT_1 + WRITTEN, PROPOSED, EVENTS)
    assert reviewer.summary(*COLUMNS) == ITS_PASSES
    labels, aligned = reviewer.labels(), reviewer.alignment()
    reviewer.add(2)
    reviewer.undo()
    assert reviewer.file.read_text().startswith("# Throughball review format 2")
    assert all(decision.id for decision in reviewer.annotations().decisions)
    assert reviewer.summary(*COLUMNS) == ITS_PASSES
    assert (reviewer.labels(), reviewer.alignment()) == (labels, aligned)


def test_format_1_means_what_its_page_showed(review):
    rows = "8.1100,,pass,,tagged\n13.8000,15.0000,pass,,accepted\n20.0000,,not_pass,b,accepted\n"
    reviewer = review(
        FORMAT_1 + rows, [(7.6, 8.5), (12.8, 13.8), (13.8, 15), (20.3, 21)], {"a": 12.9, "b": 20, "c": 20.3}
    )
    assert reviewer.summary("start_s", "event_id") == [
        (7.6, None),
        (8.11, None),
        (12.8, "a"),
        (13.8, None),
        (20.3, "c"),
    ]


def test_format_1_is_not_tied_to_nothing_by_an_edit_before_the_first_run(review):
    reviewer = review(FORMAT_1 + WRITTEN)
    reviewer.add(2)
    reviewer.found = findings(PROPOSED, EVENTS)
    assert reviewer.summary(*COLUMNS)[1:] == ITS_PASSES


def test_typed_rows_act_as_in_a_sheet_and_can_be_decided_on(review):
    rows = "10,20,not_pass,,\n3,4,pass,a,\n0,9,reviewed,,\n"
    sheet = Annotations([Mark("row", "pass", 6, 7), Mark("row", "pass", 22, 23)])
    reviewer = review(FORMAT_1 + rows, [(1, 2), (12, 13), (17, 18)], {"a": 24}, sheets=sheet)
    assert reviewer.summary("start_s", "event_id") == [(3, "a"), (22, None)]
    reviewer.decide(reviewer.row(3), end_s=4.4)
    assert reviewer.summary("end_s", "event_id") == [(4.4, "a"), (23, None)]
    assert rows in reviewer.file.read_text()


def test_saving_keeps_the_owners_columns_comments_and_way_of_writing(review):
    lines = [
        "Partita di prova;;;;;;",
        f"# Throughball review format 1 for video sha256 {HASH};;;;;;",
        "Chi;Start_s;End_s;Kind;Event_id;Origin;Nota",
        '# first half, "in the rain"',
        'Bianchi;7,8;8,9;pass;;accepted;"più; o\r\nmeno"',
        ";5,8;10;reviewed;;;seen twice",
        "",
        "Rossi;23;24;pass;;tagged;=1+1",
    ]
    reviewer = review("\r\n".join(lines).encode("cp1252"), PROPOSED)
    reviewer.decide(reviewer.row(7.8), end_s=9.25)
    reviewer.decide(reviewer.row(9.999), [(9, 12)], kind="not_pass")
    reviewer.clear(reviewer.row(23))
    assert reviewer.file.read_bytes().decode("utf-8-sig") == "\r\n".join(
        [
            lines[0],
            lines[1].replace("format 1", "format 2"),
            lines[2] + ";end_origin;row_id;about_proposal;apart_from",
            lines[3],
            'Bianchi;7,8000;9,2500;pass;;accepted;"più; o\r\nmeno";tagged;7800;pass at 7.8000;',
            ";5,8000;12,0000;reviewed;;;seen twice;;;;",
            "",
            "Rossi;;;;;;=1+1;;23000a;;",
            ";9,9990;11,1000;not_pass;;accepted;;accepted;p8;pass at 9.9990;",
            "",
        ]
    )
    reviewer.undo()
    assert "Rossi;23,0000;24,0000;pass;;tagged;=1+1;tagged;23000a;;" in reviewer.file.read_text()


def test_a_file_whose_first_line_was_deleted_is_stamped_again(review):
    reviewer = review("start_s,end_s\n", PROPOSED)
    assert made_on(reviewer.file) is None
    reviewer.add(2)
    assert made_on(reviewer.file) == HASH


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (FORMAT_1.replace("format 1", "format 3"), "written by a newer Throughball"),
        (FORMAT_1.replace(HASH, "1" * 64), "made on another version of its video"),
        ("start_s,end_s,row_id\n1,2,p0\n3,4,p0\n", "row 3: an earlier row has the row_id p0"),
        ("start_s,end_s,row_id,about_proposal\n1,2,p0,soon\n", "row 2: expected a proposal such as"),
        (FORMAT_1 + "1,2,tackle,,\n", "row 3: expected the kind"),
        (FORMAT_1 + "1,200,pass,,\n", "row 3: 200 s is outside the video"),
    ],
)
def test_a_bad_file_is_reported_and_never_written_over(review, content, message):
    reviewer = review(content, PROPOSED)
    with pytest.raises(InputError, match=rf"v\.review\.csv.*{message}"):
        reviewer.add(2)
    assert reviewer.file.read_text() == content
