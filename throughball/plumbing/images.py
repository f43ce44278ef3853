"""Users' image files."""

from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from throughball.errors import InputError
from throughball.plumbing.files import read_bytes

IMAGE_ENDINGS = {".jpg", ".jpeg", ".png", ".bmp", ".webp", ".tif", ".tiff"}
LIMIT_MB = 100


def read_image(path: Path) -> NDArray[np.uint8]:
    """RGB, (height, width, 3)."""
    data = np.frombuffer(read_bytes(path, LIMIT_MB), np.uint8)
    try:
        picture = cv2.imdecode(data, cv2.IMREAD_COLOR_RGB)
    except cv2.error:  # an empty file, or over OpenCV's limit of a gigapixel
        picture = None
    if picture is None:
        raise InputError(f"{path}: not a readable image")
    return np.asarray(picture, np.uint8)
