"""Scorebugs drawn to order, for the cases that the match generator does not make."""

import re
from dataclasses import dataclass

import cv2
import numpy as np

from workers.synthetic.paint import BLACK, WHITE, disc, lettering, write

SIZE = 640, 360
NAVY = 20, 30, 110
_FONT, _TEXT_PX, _ROW_PX = "sans 600", 11, 22


def grass(seed=0):
    blotches = np.random.default_rng(seed).integers(-25, 25, (9, 16, 1)) + np.array([60, 130, 50])
    return cv2.resize(blotches.astype(np.uint8), SIZE)


def picture(*rows, at=(30, 20), seed=0):
    """Rows of cells. A cell is its text, or `|` for a bar, or `@` for a crest."""
    canvas = grass(seed)
    for index, row in enumerate(rows):
        left, top = at[0], at[1] + index * _ROW_PX
        for text in row:
            numeric = text[0].isdigit()
            width = {"|": 2, "@": _ROW_PX}.get(text) or _width(text)
            canvas[top : top + _ROW_PX, left : left + width] = WHITE if numeric else NAVY
            if text == "@":
                disc(canvas, left + width / 2, top + _ROW_PX / 2, 9, (215, 170, 50))
                disc(canvas, left + width / 2, top + _ROW_PX / 2, 5, NAVY)
            elif text != "|":
                write(
                    canvas,
                    text,
                    _FONT,
                    _TEXT_PX,
                    BLACK if numeric else WHITE,
                    left + width / 2,
                    top + _ROW_PX / 2,
                )
            left += width
    return canvas


def _width(text):
    """The same for every code of three letters, and for every number of one length."""
    widest = "WWW" if text.isalpha() and len(text) <= 3 else re.sub(r"\d", "0", text)
    return lettering(widest, _FONT, _TEXT_PX).shape[1] + 14


def clock(seconds, form="{:02}:{:02}"):
    return form.format(*divmod(int(seconds), 60))


@dataclass
class DrawnFrame:
    video_s: float
    pixels: np.ndarray
    size = SIZE

    def rgb(self, size=None):
        return cv2.resize(self.pixels, size) if size else self.pixels

    def gray(self, size=None):
        return cv2.cvtColor(self.rgb(size), cv2.COLOR_RGB2GRAY)

    def crop(self, box):
        return self.pixels[box.top : box.bottom, box.left : box.right]


class Film:
    """A `FrameSource` that shows `rows_at(video_s)` over moving grass, and notes the frames asked for."""

    def __init__(self, duration_s, rows_at, place_at=lambda video_s: (30, 20)):
        self.duration_s = duration_s
        self.frame_times_s = np.arange(round(duration_s * 25)) / 25
        self.keyframe_times_s = self.frame_times_s[::50]
        self.decoded_s = []
        self._rows_at, self._place_at = rows_at, place_at

    def frames(self, start_s=0.0, end_s=None):
        return self.frames_at(t for t in self.frame_times_s if start_s <= t < (end_s or self.duration_s))

    def frames_at(self, times_s):
        for video_s in times_s:
            self.decoded_s.append(video_s)
            rows = self._rows_at(video_s)
            yield DrawnFrame(video_s, picture(*rows, at=self._place_at(video_s), seed=round(25 * video_s)))
