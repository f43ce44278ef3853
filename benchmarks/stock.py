"""The stock script that speed is measured against: `python -m benchmarks.stock VIDEO`.

OpenCV reads every frame and keeps five a second. Torchvision's ResNet18 at 352×240 and Ultralytics' nano model
at 1280 run in fp32, a frame at a time, on all cores. Both are built from their architectures, with random weights.
"""

import sys

import cv2
import torch
import torchvision

from models.detector.yolo import import_ultralytics


def main(video: str) -> None:
    cores = cv2.getNumberOfCPUs()
    detector = import_ultralytics(cores).YOLO("yolo26n.yaml")
    resnet = torchvision.models.resnet18().eval()
    resnet.fc = torch.nn.Identity()
    capture = cv2.VideoCapture(video)
    every, number, results = round(capture.get(cv2.CAP_PROP_FPS) / 5), 0, []
    while (frame := capture.read()[1]) is not None:
        if number % every == 0:
            boxes = detector.predict(frame, imgsz=1280, device="cpu", verbose=False)[0].boxes.data
            torch.set_num_threads(cores)  # setting the predictor up leaves a core idle
            small = cv2.cvtColor(cv2.resize(frame, (352, 240)), cv2.COLOR_BGR2RGB)
            with torch.inference_mode():
                results.append((boxes, resnet(torch.from_numpy(small).permute(2, 0, 1)[None] / 255)))
        number += 1
    print(f"{len(results)} frames")


if __name__ == "__main__":
    main(sys.argv[1])
