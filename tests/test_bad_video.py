"""A bad file is refused by name, a whole one never is, and a failing disk is not taken for a bad file."""

import errno
import io

import numpy as np
import pytest
from clips import noisy_picture, write_clip

from throughball.errors import InputError, is_machine_fault
from throughball.features.video import container
from throughball.features.video.container import probe
from throughball.features.video.decode import Decoder
from throughball.features.video.discover import VIDEO_ENDINGS

SECONDS = 4
MPEG2 = {"codec": "mpeg2video", "bit_rate": 400_000}
DECLARE_THEIR_LENGTH = {
    "index last.mp4": {"sound": "aac"},
    "index first.m4v": {"mux": {"movflags": "faststart"}, "sound": "aac"},
    "indexed fragments.mp4": {
        "mux": {"movflags": "empty_moov+default_base_moof+global_sidx", "frag_duration": "500000"}
    },
    "a.mov": {"codec": "mjpeg", "pix_fmt": "yuvj420p", "sound": "pcm_s16le"},
    "a.mkv": {"sound": "aac"},
    "a.webm": {"codec": "libvpx", "sound": "libopus"},
    "a.avi": {"codec": "mpeg4", "sound": "pcm_s16le"},
    "a.mxf": MPEG2 | {"sound": "pcm_s16le"},
    "a.flv": {"sound": "aac"},
    "a.wmv": {"codec": "wmv2", "sound": "mp2"},
}
DECLARE_NONE = {
    "fragments.mp4": {"mux": {"movflags": "empty_moov", "frag_duration": "500000"}, "sound": "aac", "live": True},
    "live.mkv": {"sound": "aac", "live": True},
    "live.flv": {"live": True},
    "live.mxf": MPEG2 | {"live": True},
    "a.ts": {"sound": "mp2"},
    "a.mts": {},
    "a.m2ts": {"sound": "ac3"},
    "a.mpg": MPEG2 | {"sound": "mp2"},
    "a.mpeg": {"codec": "mpeg1video"},
    "a.vob": MPEG2,
    "a.ogv": {"codec": "libvpx"},
}
SHOW_NO_CUT = {"live.avi": {"codec": "mpeg4", "live": True}, "live.wmv": {"codec": "wmv2", "live": True}}
FORMS = DECLARE_THEIR_LENGTH | DECLARE_NONE | SHOW_NO_CUT


@pytest.fixture(scope="module")
def whole_files(tmp_path_factory):
    folder, times_s = tmp_path_factory.mktemp("whole"), np.arange(SECONDS * 25) / 25
    return {name: write_clip(folder / name, times_s, draw=noisy_picture, **form) for name, form in FORMS.items()}


def saved(path, content):
    path.write_bytes(content)
    return path


def test_every_accepted_ending_is_tried(whole_files):
    assert {path.suffix for path in whole_files.values()} >= VIDEO_ENDINGS


@pytest.mark.parametrize("name", FORMS)
def test_a_whole_file_is_read_to_its_end(name, whole_files):
    assert probe(whole_files[name]) == pytest.approx(SECONDS, abs=0.1)
    assert len(list(Decoder(whole_files[name]).every_picture())) == SECONDS * 25


@pytest.mark.parametrize("name", DECLARE_THEIR_LENGTH)
def test_a_makers_trailer_is_no_cut(name, whole_files, tmp_path):
    path = saved(tmp_path / name, whole_files[name].read_bytes() + b"Recorded by a camera" * 9)
    assert probe(path) == pytest.approx(SECONDS, abs=0.1)


@pytest.mark.parametrize("name", DECLARE_THEIR_LENGTH | DECLARE_NONE)
def test_a_truncated_file_is_refused_by_name(name, whole_files, tmp_path):
    content = whole_files[name].read_bytes()
    for share in (0.2, 0.5, 0.8, 0.95):
        with pytest.raises(InputError, match=rf"{name}.*(truncated|cut short)"):
            Decoder(saved(tmp_path / name, content[: round(len(content) * share) + 101]))


@pytest.mark.parametrize("name", DECLARE_THEIR_LENGTH)
def test_a_cut_between_two_packets_is_refused_where_the_length_is_declared(name, whole_files, tmp_path):
    with container.open_video(whole_files[name]) as (opened, stream):
        middle = [packet.pos for packet in opened.demux(stream)][SECONDS * 25 // 2]
    content = whole_files[name].read_bytes()
    cut = content.rindex(b"moof", 0, middle) - 4 if "fragments" in name else middle
    with pytest.raises(InputError, match=rf"{name}.*(truncated|cut short)"):
        Decoder(saved(tmp_path / name, content[:cut]))


@pytest.mark.parametrize("name", DECLARE_THEIR_LENGTH)
def test_a_download_that_is_half_zeros_is_refused(name, whole_files, tmp_path):
    content = whole_files[name].read_bytes()
    path = saved(tmp_path / name, content[: len(content) // 2].ljust(len(content), b"\0"))
    with pytest.raises(InputError, match=rf"{name}.*(damaged|truncated|cut short)"):
        list(Decoder(path).every_picture())


@pytest.mark.parametrize("name", FORMS)
def test_random_damage_is_read_or_refused_by_name_and_never_blamed_on_the_machine(name, whole_files, tmp_path):
    random, content = np.random.default_rng(0), np.frombuffer(whole_files[name].read_bytes(), np.uint8)
    refusals = []
    for reach in (100, 1000, 10_000, len(content)):
        damaged = content.copy()
        damaged[random.integers(0, reach, 12)] = random.integers(0, 256, 12)
        try:
            list(Decoder(saved(tmp_path / name, damaged.tobytes())).every_picture(48))
        except InputError as error:
            refusals.append(str(error))
    assert all(name in refusal for refusal in refusals)


def test_a_header_that_asks_for_too_much_memory_is_the_files_fault(whole_files, tmp_path):
    with container.open_video(whole := whole_files["indexed fragments.mp4"]) as (opened, stream):
        size = [packet.size for packet in opened.demux(stream)][2]
    content = whole.read_bytes().replace(size.to_bytes(4), (2**31 - 1).to_bytes(4), 1)
    with pytest.raises(InputError, match=r"a\.mp4: damaged"):
        Decoder(saved(tmp_path / "a.mp4", content))


@pytest.mark.parametrize("name", ["index first.m4v", "a.mkv", "a.avi", "a.mxf", "a.flv", "a.wmv", "a.ts", "a.mpg"])
@pytest.mark.parametrize("code", [errno.EIO, errno.ESTALE])
def test_a_read_error_at_any_moment_is_the_machines_fault(name, code, whole_files, monkeypatch, capfd):
    class FailingDisk(io.FileIO):
        reads = failing_read = 0

        def read(self, size):
            FailingDisk.reads += 1
            if FailingDisk.reads == FailingDisk.failing_read:
                raise OSError(code, "The disk failed")
            return super().read(size)

    monkeypatch.setattr(container, "_VideoFile", type("File", (container._VideoFile, FailingDisk), {}))
    monkeypatch.setattr(container, "_BUFFER_BYTES", 2**15)
    list(Decoder(whole_files[name]).every_picture())
    for failing_read in np.linspace(1, FailingDisk.reads, 5).astype(int):
        FailingDisk.reads, FailingDisk.failing_read = 0, failing_read
        with pytest.raises(OSError, match=f"The disk failed.*{name}") as caught:
            list(Decoder(whole_files[name]).every_picture())
        assert is_machine_fault(caught.value)
    assert "Traceback" not in capfd.readouterr().err


@pytest.mark.parametrize(("content", "reason"), [(b"", "empty"), (b"<html>Not found</html>" * 50, "not a video")])
def test_other_files_are_refused_by_name(content, reason, tmp_path):
    with pytest.raises(InputError, match=rf"x\.mp4.*{reason}"):
        Decoder(saved(tmp_path / "x.mp4", content))


def test_a_playlist_cannot_pull_in_another_file(tmp_path):
    write_clip(tmp_path / "other.mp4", [0])
    with pytest.raises(InputError, match="not a video"):
        Decoder(saved(tmp_path / "list.mp4", b"ffconcat version 1.0\nfile other.mp4\n"))


def test_an_absurd_length_is_refused_before_decoding(tmp_path):
    with pytest.raises(InputError, match="limit of 12 hours"):
        Decoder(write_clip(tmp_path / "long.mkv", [0, 0.04, 50_000], options={"bf": "0"}))
