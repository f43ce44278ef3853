from fractions import Fraction

import numpy as np
import pytest
from clips import clock_picture, shown_time, write_clip

from throughball.errors import InputError
from throughball.features.video.decode import Decoder

FORMS = {
    "plain.mp4": {},
    "film.mkv": {"rate": Fraction(24000, 1001)},
    "ntsc.mov": {"rate": Fraction(30000, 1001)},
    "sixty.mp4": {"rate": 60},
    "late start.ts": {"start_s": 5000.3},
    "reordered.avi": {},
    "mpeg4.avi": {"codec": "mpeg4", "bit_rate": 800_000},
    "web.webm": {"codec": "libvpx-vp9", "options": {"deadline": "realtime"}},
    "ten bit.mkv": {"pix_fmt": "yuv420p10le"},
    "Città v. Lazio.1H.MP4": {},
    "variable.mp4": {"times_s": np.cumsum([0, *[0.02, 0.04, 0.03] * 33])},
    "interlaced.ts": {"options": {"x264-params": "tff=1"}},
    "anamorphic.mp4": {
        "draw": lambda t: clock_picture(t, 240, 180),
        "prepare": lambda stream: setattr(stream.codec_context, "sample_aspect_ratio", Fraction(4, 3)),
    },
    "rotated.mp4": {
        "draw": lambda t: np.rot90(clock_picture(t), -1),
        "prepare": lambda stream: stream.set_display_rotation(90),
    },
    "upside down.mov": {
        "draw": lambda t: np.rot90(clock_picture(t), 2),
        "prepare": lambda stream: stream.set_display_rotation(180),
    },
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_gives_the_same_pictures_at_the_same_times(name, tmp_path):
    decoder = Decoder(write_clip(tmp_path / name, **FORMS[name]), threads=2)
    samples = list(decoder)
    assert [sample.frame for sample in samples] == list(range(15))
    assert [shown_time(sample.pixels) for sample in samples] == pytest.approx(np.arange(15) / 5, abs=0.036)
    assert {sample.pixels.shape for sample in samples} == {(720, 1280, 3)}
    assert decoder.size == (320, 180)
    assert decoder.duration_s == pytest.approx(3, abs=0.06)


def test_a_trimmed_file_starts_at_its_first_shown_picture(tmp_path):
    decoder = Decoder(write_clip(tmp_path / "trimmed.mp4", start_s=-1))
    assert [shown_time(sample.pixels) for sample in decoder] == pytest.approx(1 + np.arange(10) / 5, abs=0.02)
    assert decoder.duration_s == pytest.approx(2, abs=0.05)


def test_a_frozen_picture_fills_its_frames(tmp_path):
    samples = list(Decoder(write_clip(tmp_path / "gap.mkv", np.r_[0:1:0.04, 2:3:0.04])))
    assert [sample.frame for sample in samples] == list(range(15))
    assert [sample.picture_s for sample in samples[4:11]] == pytest.approx([0.8] * 6 + [2.0])


def test_time_runs_on_across_a_splice(tmp_path):
    parts = [write_clip(tmp_path / f"{start}.ts", start_s=start).read_bytes() for start in (900, 10)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    times = [shown_time(sample.pixels) for sample in Decoder(tmp_path / "joined.ts")]
    assert times == pytest.approx(np.tile(np.arange(15) / 5, 2), abs=0.02)


@pytest.mark.parametrize("threads", [1, 3])
@pytest.mark.parametrize("rate", [25, Fraction(30000, 1001), 50])
def test_skipping_unneeded_pictures_changes_no_sample(rate, threads, tmp_path):
    path = write_clip(tmp_path / "b.mp4", rate=rate, options={"x264-params": "bframes=5:b-adapt=0"})
    for fast, full in zip(Decoder(path, threads), Decoder(path, skip_unneeded=False), strict=True):
        assert fast.picture_s == full.picture_s
        assert np.array_equal(fast.pixels, full.pixels)


def noisy(time_s):
    return np.random.default_rng(round(time_s * 25)).integers(0, 255, (90, 160, 3), np.uint8)


@pytest.mark.parametrize(
    ("name", "mux"),
    [("a.mp4", {}), ("b.mp4", {"movflags": "faststart"}), ("c.mkv", {}), ("d.avi", {}), ("e.ts", {})],
)
def test_a_truncated_file_is_refused_by_name(name, mux, tmp_path):
    path = write_clip(tmp_path / name, np.arange(150) / 25, draw=noisy, mux=mux)
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2 + 1])
    with pytest.raises(InputError, match=rf"{name}.*(truncated|cut short)"):
        Decoder(path)


def test_a_download_that_is_half_zeros_is_refused(tmp_path):
    path = write_clip(tmp_path / "zeros.mp4", np.arange(150) / 25, draw=noisy, mux={"movflags": "faststart"})
    data = path.read_bytes()
    path.write_bytes(data[: len(data) // 2].ljust(len(data), b"\0"))
    with pytest.raises(InputError, match=r"zeros\.mp4: damaged"):
        list(Decoder(path))


@pytest.mark.parametrize(("content", "reason"), [(b"", "empty"), (b"<html>Not found</html>" * 50, "not a video")])
def test_other_files_are_refused_by_name(content, reason, tmp_path):
    (tmp_path / "x.mp4").write_bytes(content)
    with pytest.raises(InputError, match=rf"x\.mp4.*{reason}"):
        Decoder(tmp_path / "x.mp4")


def test_a_playlist_cannot_pull_in_another_file(tmp_path):
    write_clip(tmp_path / "other.mp4")
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile other.mp4\n")
    with pytest.raises(InputError, match="not a video"):
        Decoder(tmp_path / "list.mp4")


def test_an_absurd_length_is_refused_before_decoding(tmp_path):
    with pytest.raises(InputError, match="limit of 12 hours"):
        Decoder(write_clip(tmp_path / "long.mkv", [0, 0.04, 50_000], options={"bf": "0"}))
