from pathlib import PurePath

from hypothesis import given
from hypothesis import strategies as st

from throughball.features.video.discover import find_videos, key_of, safe_key


def test_strays_are_passed_over_and_clashes_grouped(tmp_path):
    names = [
        "a.MP4",
        "A.mkv",
        "r 1/b.1H.ts",
        ".DS_Store",
        "._a.mp4",
        "a.srt",
        "c.mp4.crdownload",
        "d.mp4",
        "d.mp4.part",
    ]
    for name in [*names, ".trash/e.mp4"]:
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    (tmp_path / "r 1" / "loop").symlink_to(tmp_path)
    found = {key: [path.name for path in paths] for key, paths in find_videos(tmp_path).items()}
    assert found == {"A": ["A.mkv", "a.MP4"], "r 1__b.1H": ["b.1H.ts"]}


def test_accents_give_one_key_however_they_are_stored():
    assert key_of(PurePath("Citta\u0300.mp4")) == key_of(PurePath("Citt\u00e0.mp4")) == "Città"


@given(st.text(st.characters(), min_size=1, max_size=300))
def test_any_name_gives_a_safe_and_stable_key(name):
    key = safe_key(name)
    assert not set(key) & set('/\\:*?"<>|[]\0\n')
    assert 0 < len(key.encode()) <= 180
    assert safe_key(key) == key


def test_a_video_that_links_reach_by_several_names_counts_once_under_its_own(tmp_path):
    videos, disk = tmp_path / "videos", tmp_path / "disk"
    for folder in (videos / "round1", disk):
        folder.mkdir(parents=True)
        (folder / "a.mp4").touch()
    for link, target in {"latest": "round1", "best.mp4": "round1/a.mp4", "round2": disk, "newest": "round2"}.items():
        (videos / link).symlink_to(target)
    assert list(find_videos(videos)) == ["round1__a", "round2__a"]
