import pytest

from throughball.errors import InputError
from throughball.features.yolo_layout import read_frames

BOX = "0 0.5 0.25 0.2 0.1"


@pytest.fixture
def balls(tmp_path):
    def balls(line=BOX, label_name="città.txt", spec="train: set/images\nnames: [ball]"):
        for name, content in {"set/images/città.jpg": "", f"set/labels/{label_name}": line, "data.yaml": spec}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content, encoding="utf-8")
        return read_frames(tmp_path / "data.yaml")["train"][0].balls.ravel().tolist()

    return balls


@pytest.mark.parametrize(
    "saved",
    [
        {"line": "0.0 0,5 0,25 0,2 0,1\r\n\r\n"},
        {"line": "0 0.4 0.2 0.6 0.2 0.5 0.3"},
        {"label_name": "Citta\u0300.TXT"},
        {"spec": "train: ..\\set\\images\nnames: {0: \uff22all}"},
    ],
    ids=["decimal commas", "an outline", "named on a Mac", "typed on Windows"],
)
def test_a_box_as_tools_and_people_save_it(saved, balls):
    assert balls(**saved) == pytest.approx([0.5, 0.25, 0.2, 0.1])


def test_missing_labels_are_not_taken_for_empty_pictures(balls):
    with pytest.raises(InputError, match=r"no image of `train` has a label file, such as .*labels/città\.txt"):
        balls(label_name="other.txt")
