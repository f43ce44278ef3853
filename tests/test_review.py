"""The review page, in real Chromium."""

import http.client
import json
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from urllib.parse import urlsplit

import av
import cv2
import numpy as np
import pandas as pd
import pytest
from clips import shown_time, write_clip
from kloppy import sportscode
from playwright.sync_api import expect, sync_playwright
from servers import free_port, kill, running

from throughball.features.labels.edits import Edit, Verdict
from throughball.features.video.decode import Decoder
from throughball.reports.review.document import Review
from throughball.reports.review.patches import PAGE_SIZE
from throughball.season_folder import SeasonFolder

expect.set_options(timeout=15_000)


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("needs Chromium: apt-get install chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    errors = []
    with browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        context.on("weberror", lambda error: errors.append(error.error))
        yield context.new_page()
    assert not errors


@pytest.fixture
def cli(cli):
    """In a thread of its own, as Playwright keeps an event loop running in this one."""
    with ThreadPoolExecutor(1) as pool:
        yield lambda *arguments: pool.submit(cli, *arguments).result()


@contextmanager
def served(season, port=0):
    with running("review", season, "--port", port, stdout=subprocess.PIPE) as process:
        yield process.stdout.readline().split()[-1], process


def open_page(page, url):
    page.goto(url)
    page.wait_for_function(
        "() => document.querySelector('video').readyState >= 2 && !document.querySelector('video').seeking"
    )


def press(page, *keys):
    page.locator("#saved").evaluate("status => status.textContent = ''")
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#saved")).to_have_text("Saved")


def states(page):
    return page.locator("#rows td:last-child")


def go_to(page, seconds):
    page.evaluate("t => { const v = document.querySelector('video'); v.pause(); v.currentTime = t; }", seconds)


def marks(season, key="007"):
    return pd.read_csv(season / f"annotations/{key}.review.csv", comment="#").query("kind != 'reviewed'")


def test_edits_reach_the_labels_the_passes_and_the_sportscode_file(season, page, cli):
    proposed = pd.read_parquet(season / "output/passes")
    rest = ["pass?"] * (len(proposed) - 2)
    with served(season) as (url, _):
        open_page(page, url)
        press(page, "x")
        expect(states(page).first).to_have_text("rejected")
        press(page, "z")
        expect(states(page).first).to_have_text("pass?")
        press(page, "a", "x")
        expect(states(page)).to_have_text(["pass", "rejected", *rest])
        page.locator("#rows tr").first.click()
        go_to(page, corrected := round(proposed.end_s[0] - 0.3, 1) + 0.04)
        press(page, "e")
        go_to(page, 7.73)
        press(page, "n")
        expect(states(page)).to_have_count(len(proposed) + 1)
        press(page, "ArrowRight", "ArrowRight", "e")
        expect(page.locator("#rows tr").last).to_contain_text("0:07.90")
        expect(page.locator("#saved")).to_have_text("Saved")
        open_page(page, url)
        expect(states(page)).to_have_text(["pass", "rejected", *rest, "pass"])
    assert marks(season).end_origin.tolist() == ["tagged", "accepted", "tagged"]
    for settings in ("", "[passes]\nmin_confidence = 0.2"):  # a rejected pass stays out when the model finds it again
        (season / "throughball.toml").write_text(settings)
        assert cli("run", season)[0] == 0
        passes = pd.read_parquet(season / "output/passes")
        assert (passes.start_s - proposed.start_s[1]).abs().min() > 0.4
    done = passes[passes.source == "annotated"]
    assert done.review_status.tolist() == ["confirmed", "added"]
    assert [*done.start_s, *done.end_s] == pytest.approx([proposed.start_s[0], 7.7, corrected - 0.04, 7.9])
    labels = pd.read_parquet(season / "output/labels").set_index("frame")
    own = labels.loc[[int(start_s * 5) + 1 for start_s in proposed.start_s]]
    assert own.source.notna().tolist() == [True, True] + [False] * len(rest)  # nobody confirmed the others
    assert own.label.tolist()[:2] == [1, 0]
    assert (own.source.iloc[0], set(labels.basis.dropna())) == ("accepted", {"agreement"})
    clips = [c for c in sportscode.load(str(season / "output/exports/sportscode/007.xml")).codes if "passes" in c.code]
    assert [c.labels["Review"] for c in clips] == passes.review_status.tolist()


def standing_rows(page):
    """The start and the team and player of each row that the page says is a pass or a shot."""
    cells = [text.split("\t") for text in page.locator("#rows tr").all_inner_texts()]
    return [(row[0], row[2], row[5].rstrip("?")) for row in cells if row[5].rstrip("?") in ("pass", "shot")]


def results(season):
    tables = (pd.read_parquet(season / f"output/{name}") for name in ("passes", "shots"))
    passes, shots = (rows.rename(columns={"pass_id": "id", "shot_id": "id"}) for rows in tables)
    rows = pd.concat([passes.assign(kind="pass").astype(object), shots.assign(kind="shot").astype(object)])
    return rows.where(rows.notna(), None).sort_values("start_s").set_index("id")


def as_on_the_page(rows):
    def who(row):
        return " · ".join(filter(None, [row.team or row.kit, row.player, row.completed is False and "incomplete"]))

    return [(f"0:{row.start_s:05.2f}", who(row), row.kind) for row in rows.itertuples()]


def test_with_a_real_providers_file_the_tables_are_what_the_page_showed(season, page, cli, real_data):
    # At this offset two of the three passes have an event, and a third event lies at 7.76 s.
    (season / "events").mkdir()
    shutil.copy(real_data / "events/wyscout_2576322.json", season / "events")
    (season / "throughball.toml").write_text(
        '[videos.007]\nmatch = "2576322"\nperiods = [{period = 1, offset_s = -23.8}]'
    )
    assert cli("run", season, "--only", "passes")[0] == 0
    before = results(season)
    assert before.event_id.tolist() == ["251640988", "251640990", None]
    with served(season) as (url, _):
        open_page(page, url)
        expect(states(page)).to_have_text(["pass?", "pass?", "pass?", "event only"])
        assert standing_rows(page) == as_on_the_page(before)
        page.locator("#rows tr").nth(2).click()
        press(page, "a")
        page.locator("#rows tr").nth(3).click()
        go_to(page, 5.53)
        press(page, "s")
        page.locator("#rows tr").first.click()
        go_to(page, 0.73)
        press(page, "s")
        press(page, "c")
        assert standing_rows(page)[0] == as_on_the_page(before)[0]
        press(page, "z")
        press(page, "t")
        go_to(page, round(before.start_s.iloc[1], 1) + 0.33)
        press(page, "n")
        shown = standing_rows(page)
        open_page(page, url)
        expect(states(page)).to_have_text(["shot", "pass?", "pass", "pass", "pass"])
        assert standing_rows(page) == shown
    assert cli("run", season)[0] == 0
    after = results(season)
    assert as_on_the_page(after) == shown
    assert after.event_id.tolist() == ["251640988", "251640990", None, None, "251640994"]
    assert after.loc[before.index, "player"].tolist() == before.player.tolist()
    assert after.loc[before.index[1]].equals(before.iloc[1])


def test_the_proposals_show_when_only_they_are_made_and_a_save_drops_none(season, page, cli):
    proposed = pd.read_parquet(season / "output/passes")
    for table in ("videos", "alignment", "base_shots", "passes", "shots"):
        shutil.rmtree(season / "output" / table)
    with served(season) as (url, _):
        open_page(page, url)
        expect(states(page)).to_have_text(["pass?"] * len(proposed))
        page.evaluate("() => document.querySelector('video').playbackRate = 4")
        page.locator("#timeline").click(position={"x": 60, "y": 98})  # so that play doesn't wait after the first row
        page.keyboard.press(" ")
        page.wait_for_function("() => document.querySelector('video').ended")
        press(page, "a")
    assert "reviewed" in (season / "annotations/007.review.csv").read_text()
    assert cli("run", season, "--only", "passes")[0] == 0
    assert pd.read_parquet(season / "output/passes").pass_id.tolist() == proposed.pass_id.tolist()


def test_a_second_tab_an_outside_edit_and_another_video_overwrite_nothing(season, page, cli):
    file = season / "annotations/007.review.csv"
    with served(season) as (url, _):
        other = page.context.new_page()
        for tab in (other, page):
            open_page(tab, url)
        press(page, "a")
        other.keyboard.press("x")
        expect(other.locator("#problem")).to_contain_text("changed elsewhere")
        expect(states(other).first).to_have_text("pass")
        file.write_text(edited := file.read_text() + "# checked by the coach\n7.5,7.8,shot\n")
        press(page, "x")
        assert file.read_text().startswith(edited[: edited.index("\n", edited.index(",pass,"))])
        assert "# checked by the coach\n7.5,7.8,shot\n" in file.read_text()
        expect(states(page)).to_have_text(["pass", "rejected", "pass?", "annotated"])
        file.write_text((edited := file.read_text()) + "soon,later\n")
        page.keyboard.press("a")
        expect(page.locator("#problem")).to_contain_text("expected seconds")
        file.write_text(edited)
        expect(page.locator("#saved")).to_have_text("Saved")
        expect(states(page)).to_have_text(["pass", "rejected", "pass", "annotated"])
    write_clip(season / "videos/007.mp4", np.arange(0, 9, 1.0))
    status, printed = cli("run", season)
    assert status == 1
    assert "made on another version of its video" in printed


def test_killing_the_server_loses_no_edit(season, page):
    port = free_port()
    with served(season, port) as (url, process):
        open_page(page, url)
        press(page, "a")
        kill(process)
        go_to(page, 3.33)
        for key in ("s", "x", "z"):
            page.keyboard.press(key)
        expect(page.locator("#rows tr").nth(1)).to_contain_text("0:03.30")
        expect(page.locator("#rows tr").nth(1)).to_have_attribute("aria-selected", "true")
        go_to(page, 7.03)
        for key in ("ArrowRight", "n"):
            page.keyboard.press(key)
        expect(states(page)).to_have_text(["pass", "pass", "pass?", "pass"])
        expect(page.locator("#saved")).to_have_text("Not saved")
    with served(season, port):
        expect(page.locator("#saved")).to_have_text("Saved")
    assert marks(season).start_s.tolist()[1:] == [3.3, 7.1]


def test_a_lost_reply_drops_nothing_and_a_video_that_was_cut_off_comes_back(season, page):
    def lose_reply(route):
        route.fetch()
        route.abort()

    with served(season) as (url, _):
        open_page(page, url)
        page.route("**/api/review?*", lose_reply, times=1)
        press(page, "a", "x", "a")
        assert marks(season).kind.tolist() == ["pass", "not_pass", "pass"]

        page.route("**/*", lambda route: route.abort())
        page.evaluate("() => document.querySelector('video').src += '&not_buffered'")
        expect(page.locator("#problem")).to_contain_text("no more video can load")
        page.keyboard.press("n")
        expect(page.locator("#problem")).to_contain_text("That key did nothing")
        page.unroute("**/*")
        page.wait_for_function("() => document.querySelector('video').readyState >= 2")
        go_to(page, 7.03)
        press(page, "n")
        expect(page.locator("#problem")).to_be_hidden()
    assert marks(season).start_s.tolist()[-1] == 7
    assert not list((season / ".throughball").glob("proxies/*-encoded.mp4"))


def test_the_mouse_decides_the_row_that_it_points_at_and_only_that(season, page):
    last = pd.read_parquet(season / "output/passes").iloc[-1]
    with served(season) as (url, _):
        open_page(page, url)
        width = page.locator("#timeline").bounding_box()["width"]
        page.locator("#timeline").click(position={"x": 58 + (width - 58) * (last.start_s + 0.5) / 8, "y": 72})
        page.get_by_role("button", name="Reject").click()
        expect(states(page)).to_have_text(["pass?", "pass?", "rejected"])
        page.get_by_role("button", name="Accept").dblclick()
        press(page, "w")
        expect(states(page)).to_have_text(["pass", "pass?", "rejected"])


def with_early_sound(path):
    """Its sound starts a second before its picture."""
    with (
        av.open(str(write_clip(path.with_stem(f"mute {path.stem}"), start_s=1))) as source,
        av.open(str(path), "w") as out,
    ):
        copy, sound = out.add_stream_from_template(source.streams.video[0]), out.add_stream("aac", 8000, layout="mono")
        silence = av.AudioFrame.from_ndarray(np.zeros((1, 32_000), np.float32), "fltp", "mono")
        silence.sample_rate, silence.pts = 8000, 0
        out.mux(sound.encode(silence) + sound.encode())
        for packet in (p for p in source.demux() if p.size):
            packet.stream = copy
            out.mux(packet)


def trimmed(path):
    with av.open(str(write_clip(path.with_stem("whole")))) as source, av.open(str(path), "w") as out:
        copy = out.add_stream_from_template(stream := source.streams.video[0])
        for packet in (p for p in source.demux(stream) if p.size):
            shift = round(0.52 / stream.time_base)
            packet.pts, packet.dts, packet.stream = packet.pts - shift, packet.dts - shift, copy
            out.mux(packet)


CLIPS = {
    "variable.mp4": lambda path: write_clip(path, np.cumsum([0, *[0.02, 0.11, 0.04, 0.3] * 6])),
    "trimmed.mp4": trimmed,
    "late.mkv": lambda path: write_clip(path, start_s=7.3),
    "sound first.mkv": with_early_sound,
    "also sound first.mp4": with_early_sound,
    "old.ts": lambda path: write_clip(path, codec="mpeg2video", start_s=100),
}


def test_the_saved_time_is_that_of_the_picture_on_screen(page, tmp_path):
    (tmp_path / "videos").mkdir()
    for name, write in CLIPS.items():
        write(tmp_path / "videos" / name)
    with served(tmp_path) as (url, _):
        for name in CLIPS:
            key = name.partition(".")[0]
            open_page(page, f"{url}/?video={key}")
            go_to(page, 1.23)
            press(page, "ArrowRight", "ArrowRight", "ArrowLeft", "n")
            expect(states(page)).to_have_count(1)
            expect(page.locator("#saved")).to_have_text("Saved")
            on_screen = cv2.imdecode(np.frombuffer(page.locator("#video").screenshot(), np.uint8), cv2.IMREAD_COLOR_RGB)
            on_screen = on_screen[np.ix_(*(on_screen[..., 1].max(axis=axis) > 30 for axis in (1, 0)))]
            pictures = {round(t, 3): p for t, p in Decoder(tmp_path / "videos" / name).every_picture()}
            saved_s = round(marks(tmp_path, key).start_s[0], 3)
            assert saved_s == min(t for t in pictures if t > 1.23), name
            assert shown_time(on_screen) == pytest.approx(shown_time(pictures[saved_s]), abs=0.015), name


def test_names_stay_text_in_the_page_and_the_csv(season, page, cli):
    name = '=<img src=x onerror="alert(1)">\'s'
    (season / "throughball.toml").write_text(
        f"[videos.007.kits]\nred = {json.dumps(name)}\nblue = {json.dumps(name)}\n"
    )
    assert cli("run", season)[0] == 0
    assert set(pd.read_csv(season / "output/exports/csv/007.csv").team.dropna()) == {f"'{name}"}
    assert "<img src=x" not in (season / "output/reports/index.html").read_text()
    with served(season) as (url, _):
        open_page(page, url)
        press(page, "o", "a")
        expect(page.locator("#rows")).to_contain_text(name)
        expect(page.locator("img")).to_have_count(0)


def test_patches_are_labelled_by_keyboard_from_page_to_page(page, cli, tmp_path):
    (tmp_path / "ball/lab/ball").mkdir(parents=True)
    for number in range(PAGE_SIZE + 1):
        cv2.imwrite(str(tmp_path / f"ball/lab/ball/={number:02}.png"), np.zeros((42, 42, 3), np.uint8))
    assert cli("run", tmp_path, "--only", "ball_patches")[0] == 0
    file = tmp_path / "ball/patches.review.csv"
    with served(tmp_path) as (url, _):
        page.goto(f"{url}/patches.html")
        expect(page.locator("figure")).to_have_count(PAGE_SIZE)
        press(page, "n")
        file.write_text(file.read_text().replace("label\n", "label,note\n").replace("no_ball", "no_ball,a boot"))
        press(page, "b", "z", "o")
        page.locator("figure").last.click()
        press(page, "n")
        expect(page.locator("figure")).to_have_count(1)
        press(page, "n", "b", "b")  # the last two keys come after the very last patch
    assert "no_ball,a boot" in file.read_text()
    assert cli("run", tmp_path, "--only", "ball_patches")[0] == 0
    rows = pd.read_parquet(tmp_path / "output/ball_patches")
    assert rows.index[rows.label == "no_ball"].tolist() == [0, PAGE_SIZE - 1, PAGE_SIZE]
    assert rows.index[rows.occlusion == "real"].tolist() == [1]


def test_a_renamed_video_goes_on_saving_to_its_review_and_its_old_name_gets_another(season):
    def add(key, start_s):
        review = Review(SeasonFolder(season), key)
        edit = Edit(f"{start_s}a", None, Verdict("pass", start_s), is_new=True)
        return [row["start_s"] for row in review.save(edit, review.video.content_hash)["rows"] if row["decision"]]

    add("007", 7)
    (season / "videos/007.mp4").rename(season / "videos/final.mp4")
    write_clip(season / "videos/007.mp4")
    assert add("final", 2) == [2, 7]
    assert add("007", 1) == [1]
    assert add("007", 2) == [1, 2]
    assert marks(season).start_s.tolist() == [7, 2]


def test_the_server_gives_ranges_of_its_own_videos_to_its_own_page_only(finished_season):
    with served(finished_season) as (url, _):

        def ask(path, method="GET", body=None, **headers):
            connection = http.client.HTTPConnection(urlsplit(url).netloc)
            connection.request(method, path, body, {name.replace("_", "-"): value for name, value in headers.items()})
            with connection.getresponse() as response:
                return response.status, response.read()

        while json.loads(ask("/api/prepared?video=007")[1])["share"] is not None:
            pass
        assert ask("/api/video?video=007", Range="bytes=4-7") == (206, b"ftyp")
        assert ask("/api/video?video=../throughball.toml")[0] == ask("/../server.py")[0] == 404
        assert ask("/api/videos", Host="elsewhere.test")[0] == 400
        assert (
            ask("/api/videos", Origin="http://elsewhere.test")[0]
            == ask("/api/videos", Sec_Fetch_Site="cross-site")[0]
            == 403
        )
        assert ask("/api/review?video=007", "PUT", b'{"row_id": 1}')[0] == 422
    assert not (finished_season / "annotations").exists()
