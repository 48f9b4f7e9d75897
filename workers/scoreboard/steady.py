"""Where a scorebug may be, from pixel statistics: graphics keep their edges while the picture moves."""

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.scoreboard.boxes import grown
from workers.scoreboard.scorebug import BANDS
from workers.video.frames import Box, Frame, Size

Mask = NDArray[np.bool_]

GRID = 640, 360
_EDGE = 70  # of a 3x3 Sobel filter: a step of about 18 grey levels
_WINDOW = 25, 7  # about one short word
_INKED = 0.3  # the share of a window that is steady edge where there is text
_MARGIN = 0.13, 0.07  # of the picture: a scorebug's steady part may be no more than one name


def steady_strokes(frame: Frame, other: Frame) -> Mask:
    """The upright edges that two frames share."""
    one, two = (cv2.Sobel(picture.gray(GRID), cv2.CV_16S, 1, 0) for picture in (frame, other))
    weaker = np.minimum(np.abs(one), np.abs(two))
    return np.asarray((weaker > _EDGE) & (np.abs(one - two) < weaker // 2))


def text_regions(strokes: Mask, size: Size) -> list[Box]:
    """For each band of the picture, the box around its strokes that lie as close together as letters."""
    dense = (cv2.blur(strokes.astype(np.float32), _WINDOW) > _INKED).view(np.uint8)
    across, down = size[0] / GRID[0], size[1] / GRID[1]
    regions = []
    for top, bottom in BANDS:
        first_row = int(top * GRID[1])
        rows = dense[first_row : int(bottom * GRID[1])]
        x, y, w, h = cv2.boundingRect(rows)
        rows[:] = 0
        if w:
            y += first_row
            box = Box(round(x * across), round(y * down), round((x + w) * across), round((y + h) * down))
            regions.append(grown(box, _MARGIN[0] * size[0], _MARGIN[1] * size[1], size))
    return regions
