"""What speed is measured against: `python -m benchmarks.stock {stock,paper,decode} VIDEO`.

OpenCV reads every frame and keeps five a second. Torchvision's ResNet18 at 352×240 and a detector run in fp32, a frame
at a time, on all cores. The stock script has YOLO26n at 1280, and the paper's pipeline YOLOv3 at 416. Both are built
from their architectures, with random weights. `decode` is our own decoder alone: the floor.

It prints the seconds from the first frame to the last, so start-up doesn't count against a short stretch.
"""

import sys
import time
from pathlib import Path

import cv2

from throughball.features.video.decode import Decoder

DETECTORS = {"stock": ("yolo26n.yaml", 1280), "paper": ("yolov3.yaml", 416)}


def analyse(video: str, architecture: str, size: int) -> float:
    import torch
    import torchvision

    from throughball.models.detector.yolo import import_ultralytics

    cores = cv2.getNumberOfCPUs()
    detector = import_ultralytics(cores).YOLO(architecture)
    resnet = torchvision.models.resnet18().eval()
    resnet.fc = torch.nn.Identity()

    def look(frame: cv2.typing.MatLike) -> tuple:
        boxes = detector.predict(frame, imgsz=size, device="cpu", verbose=False)[0].boxes.data
        torch.set_num_threads(cores)  # setting the predictor up leaves a core idle
        small = cv2.cvtColor(cv2.resize(frame, (352, 240)), cv2.COLOR_BGR2RGB)
        with torch.inference_mode():
            return boxes, resnet(torch.from_numpy(small).permute(2, 0, 1)[None] / 255)

    look(cv2.VideoCapture(video).read()[1])
    start, capture = time.perf_counter(), cv2.VideoCapture(video)
    every, number, results = round(capture.get(cv2.CAP_PROP_FPS) / 5), 0, []
    while (frame := capture.read()[1]) is not None:
        if number % every == 0:
            results.append(look(frame))
        number += 1
    return time.perf_counter() - start


def decode(video: str) -> float:
    start = time.perf_counter()
    sum(1 for _ in Decoder(Path(video), cv2.getNumberOfCPUs()))
    return time.perf_counter() - start


if __name__ == "__main__":
    print(decode(sys.argv[2]) if sys.argv[1] == "decode" else analyse(sys.argv[2], *DETECTORS[sys.argv[1]]))
