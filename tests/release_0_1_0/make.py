"""Write `season.tar.xz` from rendered footage. It runs on release 0.1.0, as README.md describes."""

import os
import shutil
import tarfile
import tempfile
from dataclasses import replace
from pathlib import Path

import av
import cv2
import numpy as np
import pandas as pd
from features.files import content_hash
from features.simulation.virtual_camera import PICTURE, PLAYER_HEIGHT_M, VirtualCamera
from orchestration.cli import main
from orchestration.demo.match import invent_match
from orchestration.demo.paperwork import annotation_csv, wyscout_json
from orchestration.demo.render import Stadium, render

from features.labels.annotations import Annotations, Mark
from features.labels.review_file import review_csv
from models.classifiers import training
from models.networks.torch_network import TorchNetwork

ARCHIVE = Path(__file__).absolute().with_name("season.tar.xz")
FPS = 5
SETTINGS = """\
[detector]
weights = "own.safetensors"

[training]
epochs = 4
passnet = { hidden = 8, window = 10, rate = 0.01 }
resbi = { hidden = 8, window = 10, rate = 0.01 }

[scenarios.Ours]
train = ["first"]
test = ["second"]

[report]
footage = "rendered"
"""


def with_short_mantissas(weights_of):
    """Training keeps five bits of each weight's mantissa, so that the archive is small."""
    return lambda network: {
        name: ((values.view(np.uint32) + 0x20000) & 0xFFFC0000).view(np.float32)
        for name, values in weights_of(network).items()
    }


def never_untrained(validated):
    """Epoch 0 scores nothing, so that the tuned models differ from the bundled one."""

    def validate(classifier, corpus, epoch):
        outcome = validated(classifier, corpus, epoch)
        if epoch.number or not classifier.design.rate:
            return outcome
        start = replace(outcome.chosen, validation_ap=0.0)
        return replace(outcome, epochs=[start], chosen=start)

    return validate


def write_small_video(path, pictures):
    with av.open(str(path), "w") as container:
        stream = container.add_stream("libx264", FPS, {"preset": "slow", "crf": "27"}, width=1280, height=720)
        for picture in pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(stream.encode())


def write_boxes(play):
    """Every tenth picture with its true boxes, in YOLO's layout."""
    camera = VirtualCamera.following(play, -66j, 22, 54, steadiness_s=1.0)
    feet, heads = camera.project(play.players), camera.project(play.players, PLAYER_HEIGHT_M)
    balls = camera.project(play.ball[:, None], play.ball_height_m[:, None] + 0.11)[:, 0]
    for folder in ("images", "labels"):
        Path("boxes", folder).mkdir(parents=True)
    for t, picture in list(enumerate(render(play, Stadium())))[::10]:
        centres, heights = (feet[t] + heads[t]) / 2, np.abs(heads[t] - feet[t])
        boxes = [(1, at.real, at.imag, 0.4 * height, height) for at, height in zip(centres, heights, strict=True)]
        rows = np.array([(0, balls[t].real, balls[t].imag, 8, 8), *boxes]) / [1, *[PICTURE.real, PICTURE.imag] * 2]
        np.savetxt(f"boxes/labels/{t}.txt", rows[(np.abs(rows[:, 1:3] - 0.5) < 0.48).all(axis=1)], "%g")
        cv2.imwrite(f"boxes/images/{t}.png", picture[..., ::-1])
    Path("boxes/data.yaml").write_text("train: images\nnames: [ball, player]\n")


def write_review():
    """On the video `reviewed`: accept the first proposal, reject the second, and add a pass."""
    accepted, rejected = pd.read_parquet("season/output/passes/part-reviewed.parquet").head(2).itertuples()
    marks = [
        Mark("", "pass", accepted.start_s, accepted.end_s, origin="accepted"),
        Mark("", "not_pass", rejected.start_s),
        Mark("", "pass", 0.3, 0.8),
    ]
    review = review_csv(Annotations(marks), content_hash(Path("season/videos/reviewed.mp4")))
    Path("season/annotations/reviewed.review.csv").write_bytes(review)


def throughball(*arguments):
    assert main(list(arguments)) == 0


def make():
    training._weights_of = with_short_mantissas(training._weights_of)
    training._validated = never_untrained(training._validated)
    TorchNetwork.folded = with_short_mantissas(TorchNetwork.folded)
    for folder in ("season/videos", "season/events", "season/annotations", "passes_by_model"):
        Path(folder).mkdir(parents=True)
    plays = {key: invent_match(10, FPS, seed) for key, seed in (("first", 4), ("second", 11), ("reviewed", 18))}
    for number, (key, play) in enumerate(plays.items(), 1):
        write_small_video(f"season/videos/{key}.mp4", render(play, Stadium()))
        if key != "reviewed":
            events, (ids,) = wyscout_json(number, ("Home", "Away"), [(play, -50)])
            Path(f"season/events/{number}.json").write_bytes(events)
            Path(f"season/annotations/{key}.csv").write_bytes(annotation_csv(play, ids))
    write_boxes(plays["first"])
    throughball("train-detector", "boxes/data.yaml", "--out", "season/own.safetensors", "--steps", "6")
    Path("season/throughball.toml").write_text(SETTINGS)
    throughball("run", "season")
    versions = pd.read_parquet("season/output/training").groupby("model").version.first()

    def pin(version):
        Path("season/throughball.toml").write_text(f'{SETTINGS}\n[passes]\nmodel = "{version}"\n')

    for version in versions:
        pin(version)
        throughball("run", "season", "--only", "passes")
        shutil.copy("season/output/passes/part-reviewed.parquet", f"passes_by_model/{version}.parquet")
    pin(versions["trajectory_embeddings"])
    throughball("run", "season", "--only", "passes")
    write_review()
    throughball("run", "season")

    def anonymous(entry):
        """The state folder holds this machine's paths, and the reports are large. Every run makes both again."""
        if not {".throughball", "reports"} & set(Path(entry.name).parts):
            return entry.replace(uid=0, gid=0, uname="", gname="", mtime=0, deep=False)
        return None

    with tarfile.open(ARCHIVE, "w:xz", preset=9) as archive:
        for folder in ("season", "passes_by_model"):
            archive.add(folder, filter=anonymous)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        make()
