from fractions import Fraction

import av
import numpy as np
import pytest
from clips import clock_picture, shown_time, write_clip

from throughball.features.video.decode import Decoder, player_offset_s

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


@pytest.mark.parametrize("mirrored", [False, True])
@pytest.mark.parametrize("turns", range(4))
def test_all_eight_display_matrices_give_the_picture_that_a_player_shows(turns, mirrored, tmp_path):
    def stored(_):  # a player turns the picture anticlockwise, and then mirrors it
        return np.rot90(np.fliplr(clock_picture(0.5)) if mirrored else clock_picture(0.5), -turns)

    path = write_clip(
        tmp_path / "a.mp4", [0], draw=stored, prepare=lambda stream: stream.set_display_rotation(90 * turns, mirrored)
    )
    decoder = Decoder(path)
    [sample] = decoder
    assert shown_time(sample.pixels) == pytest.approx(0.5, abs=0.02)
    assert decoder.size == (320, 180)


@pytest.mark.parametrize(
    ("name", "codec", "sound", "zero_s"),
    [
        ("empty edit.mp4", "libx264", "aac", 0),
        ("a.mov", "libx264", "pcm_s16le", 0),
        ("a.mkv", "libx264", "aac", 0),
        ("a.webm", "libvpx", "libopus", 0),
        ("a.ts", "libx264", "mp2", 5000),
        ("a.m2ts", "libx264", "ac3", 600),
        ("a.mpg", "mpeg2video", "mp2", 7),
        ("a.flv", "libx264", "aac", 0),
        ("a.wmv", "wmv2", "mp2", 0),
    ],
)
@pytest.mark.parametrize("late_s", [0, 3, 12])
def test_sound_before_the_picture_moves_only_the_players_timeline(name, codec, sound, zero_s, late_s, tmp_path):
    timing = {"start_s": zero_s + late_s, "sound_start_s": zero_s}
    path = write_clip(tmp_path / name, np.arange(10) / 25, codec=codec, sound=sound, **timing)
    decoder = Decoder(path)
    assert [shown_time(sample.pixels) for sample in decoder] == pytest.approx([0, 0.2], abs=0.02)
    assert decoder.player_offset_s == player_offset_s(path) == pytest.approx(late_s, abs=0.03)


@pytest.mark.parametrize(("name", "start_s"), [("a.ts", 900), ("trimmed.mp4", -1), ("a.mp4", 0)])
def test_a_picture_that_nothing_comes_before_is_at_the_players_zero(name, start_s, tmp_path):
    assert player_offset_s(write_clip(tmp_path / name, np.arange(30) / 25, start_s=start_s)) == 0


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv", "a.ts"])
def test_a_resumed_decode_has_the_same_samples_and_facts(name, tmp_path):
    path = write_clip(tmp_path / name, start_s=2, sound="aac", options={"g": "10"})
    whole, resumed = Decoder(path), Decoder(path)
    for first, second in zip(list(whole)[12:], resumed.samples(12), strict=True):
        assert (first.frame, first.picture_s) == (second.frame, second.picture_s)
        assert np.array_equal(first.pixels, second.pixels)
    assert (resumed.duration_s, resumed.player_offset_s) == (whole.duration_s, whole.player_offset_s)
    assert resumed.player_offset_s == pytest.approx(2, abs=0.03)


def without_its_start(source, path, lost_s):
    """Copy the packets from `lost_s` on, as a capture or a careless cut does."""
    with av.open(str(source)) as whole, av.open(str(path), "w") as cut:
        copy = cut.add_stream_from_template(whole.streams.video[0], opaque=True)
        kept = [packet for packet in whole.demux() if packet.size][round(lost_s * 25) :]
        zero = kept[0].pts
        for packet in kept:
            packet.stream, packet.pts, packet.dts = copy, packet.pts - zero, packet.pts - zero
            cut.mux(packet)
    return path


@pytest.mark.parametrize(
    ("ending", "codec", "options"),
    [
        (".ts", "libx264", {"sc_threshold": "0"}),
        (".m2ts", "libx264", {"sc_threshold": "0"}),
        (".ts", "libx265", {"x265-params": "scenecut=0:open-gop=0:log-level=none", "preset": "ultrafast"}),
        (".ts", "mpeg2video", {"sc_threshold": "1000000000"}),
        (".mpg", "mpeg2video", {"sc_threshold": "1000000000"}),
        (".mkv", "libx264", {"sc_threshold": "0"}),
        (".mkv", "mpeg4", {"sc_threshold": "1000000000"}),
        (".webm", "libvpx-vp9", {"deadline": "realtime", "cpu-used": "8"}),
        (".flv", "flv", {"sc_threshold": "1000000000"}),
    ],
)
def test_a_start_between_key_pictures_is_read_from_the_first_whole_one(ending, codec, options, tmp_path):
    def draw(time_s):  # the clock starts at the second key picture, 10 s in
        return clock_picture(max(time_s - 10, 0), 160, 96)

    options = options | {"g": "250", "keyint_min": "250", "bf": "0"}
    whole = write_clip(tmp_path / f"whole{ending}", np.arange(265) / 25, codec=codec, draw=draw, options=options)
    decoder = Decoder(without_its_start(whole, tmp_path / f"cut{ending}", lost_s=1))
    assert [shown_time(sample.pixels) for sample in decoder] == pytest.approx([0, 0.2, 0.4], abs=0.03)
    assert decoder.duration_s == pytest.approx(0.6, abs=0.05)
    assert decoder.player_offset_s == pytest.approx(9, abs=0.05)


def test_bytes_that_are_no_video_before_a_stream_are_passed_over(tmp_path):
    path = write_clip(tmp_path / "a.ts", np.arange(25) / 25)
    path.write_bytes(np.random.default_rng(0).bytes(1001) + path.read_bytes())
    assert [shown_time(sample.pixels) for sample in Decoder(path)] == pytest.approx(np.arange(5) / 5, abs=0.02)
