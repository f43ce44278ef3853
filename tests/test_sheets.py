import datetime
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from throughball.errors import InputError
from throughball.plumbing import sheet_file
from throughball.plumbing.sheet import Layout, Row, read_rows
from throughball.plumbing.sheet_file import read_sheet_text

LAYOUT = Layout({"starts": "start_s", "ends": "end_s", "id": "id"}, ("start_s", "end_s"))
HEADER = ["start_s", "end_s"]


def times(path):
    return [(row.seconds("start_s"), row.seconds("end_s")) for row in read_rows(path, LAYOUT)[1]]


@pytest.fixture
def text(tmp_path):
    def text(content, encoding="utf-8"):
        (tmp_path / "a.csv").write_text(content, encoding=encoding)
        return tmp_path / "a.csv"

    return text


@pytest.fixture
def workbook(tmp_path):
    def workbook(**worksheets):
        """A cell is a value, or a value and its format."""
        book = openpyxl.Workbook()
        for title, rows in worksheets.items():
            worksheet = book.create_sheet(title)
            worksheet.sheet_state = "hidden" if title == "hidden" else "visible"
            for r, row in enumerate(rows, 1):
                for c, value in enumerate(row, 1):
                    cell = worksheet.cell(r, c, value[0] if isinstance(value, tuple) else value)
                    cell.number_format = value[1] if isinstance(value, tuple) else "General"
        book.save(tmp_path / "a.xlsx")
        return tmp_path / "a.xlsx"

    return workbook


@pytest.mark.parametrize("name", ["Somma", "SUM", "Suma", "# 10", "#10", "# 10 Rossi", "#", "Totaro"])
@pytest.mark.parametrize("position", range(3))
def test_no_name_is_taken_for_a_total_or_a_comment(name, position, text):
    spans = [(1.2, 3.1), (4, 4.5), (5.5, 7.2)]
    rows = "".join(f"{name if n == position else 'Rossi'},{a},{b}\n" for n, (a, b) in enumerate(spans))
    assert times(text("player,start_s,end_s\n" + rows)) == spans


@pytest.mark.parametrize(
    "row",
    [
        "Somma,5.2,7.6",
        "Grand total:,5.2,7.6",
        "TOTALE,,",
        ",Somma,7.6",
        "# second half",
        "# 2nd half,,",
        "# windy, wet, dark",
        "# tagged on May 3, 2024",
        "Player,Start (s),End (s)",
    ],
)
def test_totals_comments_and_a_repeated_header_are_left_out(row, text):
    assert times(text(f"player,start_s,end_s\nRossi,1.2,3.1\nSomma,4,4.5\n{row}\n")) == [(1.2, 3.1), (4, 4.5)]


def test_subtotals_and_a_row_that_is_commented_out(text):
    assert times(text("x,start_s,end_s\n,1,2\n,3,5\nSum,4,7\n,8,9\n,10,11\nSum,18,20\nSum,22,27\n")) == [
        (1, 2), (3, 5), (8, 9), (10, 11),
    ]  # fmt: skip
    assert times(text("# start_s, then the end\nstart_s,end_s\n# 1,2\n3,4\n")) == [(3, 4)]


def test_a_second_header_may_have_another_order(text):
    assert times(text("start_s,end_s\n1,2\nend_s,start_s\n4,3\n")) == [(1, 2), (3, 4)]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("x,start_s,end_s\nA,1,2\nTotal,3,\n", "row 3: it says 'Total' but holds no sums"),
        ('start_s,end_s,x\n1,2,"long ball\n3,4,\n5,6,\n', "row 2: a quotation mark opens here"),
        ('x,start_s,end_s\nA,1,2\n",3,4\n",5,6\n', "row 3: a quotation mark opens here"),
        ("start_s;stop\n1;2\n", "row 1: expected one column each for start_s, end_s"),
        ("start_s,end_s,end_s\n1,2,3\n", "row 1: expected one column each"),
    ],
)
def test_what_cannot_be_read_safely_is_named(content, message, text):
    with pytest.raises(InputError, match=rf"a\.csv, {message}"):
        times(text(content))


@pytest.mark.parametrize(
    ("encoding", "name"),
    [("cp1250", "Šťastný"), ("cp1251", "Ђорђе Ќ"), ("shift_jis", "三笘、薫"), ("gbk", "武磊丂"), ("mac_roman", "çèêù")],
)
def test_any_code_page_in_a_column_that_is_ignored(encoding, name, text):
    assert times(text(f"{name};start_s;end_s\n{name};1,5;2\n", encoding)) == [(1.5, 2)]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("start_s;end_s\n1,250;2,5", 1.25),
        ("start_s;end_s\n1,250;2,500", 1.25),
        ("start_s,end_s\n1.250,2", 1.25),
        ("start_s;end_s\n1.250,0;1.251,5", 1250),
        ("start_s;end_s\n1\xa0250;1251", 1250),
        ("start_s;end_s\n1,250;900", None),
        ("start_s;end_s\n1.250;900", None),
        ("start_s;end_s\n1,250;2.5", None),
        ('start_s,end_s\n"1,250","1,252"', None),
    ],
)
def test_numbers_and_times_agree_on_three_digits_after_a_sign(content, expected, text):
    (row,) = read_rows(text(content), LAYOUT)[1]
    for parse in (row.number, row.seconds):
        if expected is None:
            with pytest.raises(InputError, match="may mean thousands or decimals"):
                parse("start_s")
        else:
            assert parse("start_s") == expected
    assert Row("", {"frame": "1,250"}).whole_number("frame") == 1250


@given(st.integers(0, 2_000_000), st.sampled_from([".", ",", ".,", ",.", ", ", ".'"]))
def test_a_time_reads_the_same_however_it_is_written(hundredths, signs):
    seconds, decimal, thousands = hundredths / 100, signs[0], signs[1:]
    minutes, rest = hundredths // 6000, hundredths % 6000 / 100
    forms = f"{seconds:_.2f}", f"{minutes}:{rest:05.2f}", f"{minutes // 60}:{minutes % 60:02}:{rest:05.2f}"
    for form in forms:
        assert Row("", {"t": form.replace(".", decimal).replace("_", thousands)}, decimal).seconds("t") == seconds


def test_a_workbook_reads_like_a_csv_file(workbook):
    rows = [[], [None, "Roma - Lazio"], [None, *HEADER, "id"], [None, 1.234, "2,5", 251640982, "a note"], [None, 4, 5]]
    path = workbook(notes=[["Tagged on Monday"]], hidden=[HEADER, [8, 9]], passes=rows)
    assert times(path) == [(1.234, 2.5), (4, 5)]
    first = read_rows(path, LAYOUT)[1][0]
    assert (first.where, first.identifier("id")) == (f"{path} [passes], row 4", "251640982")


@pytest.mark.parametrize(
    ("stored", "shown_as", "seconds"),
    [
        (datetime.time(0, 1, 15, 200_000), "mm:ss.0", 75.2),
        (datetime.time(1, 16), "h:mm", 76),
        (datetime.timedelta(hours=25, minutes=30), "[h]:mm:ss", 1530),
        (datetime.time(1, 16), "h:mm:ss", 4560),
        (datetime.time(0, 5), "mm:ss", 300),
    ],
)
def test_a_workbooks_time_is_what_was_typed(stored, shown_as, seconds, workbook):
    assert times(workbook(a=[HEADER, [(stored, shown_as)]])) == [(seconds, None)]


def test_a_workbook_that_cannot_be_read_safely_is_named(workbook, tmp_path):
    for cell in ("#DIV/0!", (datetime.datetime(2024, 5, 1), "d-mmm"), True):
        with pytest.raises(InputError, match=r"a\.xlsx, row 2: expected seconds"):
            times(workbook(a=[HEADER, [1, cell]]))
    with pytest.raises(InputError, match=r"\[first\] and .*\[second\] both have the header"):
        times(workbook(first=[HEADER], second=[HEADER]))
    with pytest.raises(InputError, match="has rounded the id"):
        read_rows(workbook(a=[[*HEADER, "id"], [1, 2, 1.8e17]]), LAYOUT)[1][0].identifier("id")
    (tmp_path / "a.xlsx").write_text("start_s,end_s\n")
    with pytest.raises(InputError, match=r"a\.xlsx: not a readable workbook"):
        times(tmp_path / "a.xlsx")


def test_limits(text, workbook, monkeypatch):
    path = workbook(a=[HEADER])
    with zipfile.ZipFile(path, "a", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/padding.xml", b" " * 31 * 10**6)
    with pytest.raises(InputError, match="unpacks to more than the limit"):
        times(path)
    monkeypatch.setattr(sheet_file, "MAX_ROWS", 10)
    assert times(text("start_s,end_s\n1,2\n" + ",\n" * 20)) == [(1, 2)]
    with pytest.raises(InputError, match="more than the limit of 10 rows"):
        times(text("start_s,end_s\n" + "1,2\n" * 20))


@pytest.mark.parametrize("text", ["x_m\n\u221210\n", "a;b\n\u2212\u2212;\u00b0\n", "\u0141\n", "player\nK\u00e9\n"])
def test_short_utf_8_is_never_taken_for_another_encoding(text, tmp_path):
    (tmp_path / "a.csv").write_bytes(text.encode())
    assert read_sheet_text(tmp_path / "a.csv") == text
