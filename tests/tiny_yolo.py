"""A YOLO small enough to train within a test."""

import cv2
import numpy as np
import torch

from throughball.models.detector.yolo import import_ultralytics

TINY_YOLO = {
    "backbone": [[-1, 1, "Conv", [width, 3, stride]] for width, stride in ((8, 2), (16, 2), (32, 2), (32, 1))],
    "head": [[[-1], 1, "Detect", ["nc"]]],
}


def drawn_frame(rng, height=96, width=96):
    """A red player and a white ball on grass, and their (class, x, y, width, height) as shares of the picture."""
    picture = np.full((height, width, 3), (70, 130, 50), np.uint8)
    (x, ball_x), (y, ball_y) = rng.integers([[16, 60], [24, 16]], [[36, 82], [72, 80]]).tolist()
    picture[y - 18 : y + 18, x - 8 : x + 8] = (200, 30, 30)
    cv2.circle(picture, (ball_x, ball_y), 13, (255, 255, 255), -1)
    return picture, np.array([[2, x, y, 16, 36], [1, ball_x, ball_y, 27, 27]]) / [1, width, height, width, height]


def train_yolo(path, names, example, steps):
    import_ultralytics(2)
    from ultralytics.cfg import get_cfg
    from ultralytics.nn.tasks import DetectionModel

    torch.manual_seed(0)
    rng = np.random.default_rng(0)
    model = DetectionModel({**TINY_YOLO, "nc": len(names)}, verbose=False)
    model.args, model.names = get_cfg(), dict(enumerate(names))
    optimiser = torch.optim.Adam(model.parameters(), 0.01)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, total_steps=steps)
    for _ in range(steps):
        pictures, labels = zip(*(example(rng) for _ in range(6)), strict=True)
        rows = torch.tensor(np.concatenate(labels), dtype=torch.float32)
        batch = {
            "img": torch.from_numpy(np.stack(pictures)).permute(0, 3, 1, 2) / 255,
            "batch_idx": torch.tensor([i for i, boxes in enumerate(labels) for _ in boxes]),
            "cls": rows[:, :1],
            "bboxes": rows[:, 1:],
        }
        optimiser.zero_grad()
        model.loss(batch)[0].sum().backward()
        optimiser.step()
        schedule.step()
    model.criterion = model.args = None
    torch.save({"model": model, "train_args": {}}, path)
    return path
