"""The rate and size at which pictures are analysed."""

import math

FPS = 5
WORKING_PIXELS = 1280 * 720


def working_size(width: float, height: float) -> tuple[int, int]:
    """The picture's shape at the area of 720p, so that a ball is about as large in every video.

    A panorama keeps 720 rows, up to 2560 columns, or its ball would shrink out of sight.
    """
    scale = max(math.sqrt(WORKING_PIXELS / (width * height)), min(720 / height, 2560 / width))
    return max(16, 16 * round(width * scale / 16)), max(16, 16 * round(height * scale / 16))
