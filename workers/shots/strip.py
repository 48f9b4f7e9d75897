"""Consecutive thumbnails, and the measures that are cheap enough to take of every one."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.shots.pictures import SIZE, Floats, mismatch, palette
from workers.spans import Span
from workers.video.frames import Frame, Pixels

LONGEST_S = 2.4  # transitions last up to 2 s on air; their ends are found to a few frames
CONTEXT_S = 3.0  # on each side of a strip: the rest of a transition, and footage to compare it with
_STRIP_S = 40.0  # 9 MB of thumbnails at 25 frames a second

_BLACK_LEVEL = 24  # black stays below this, compression noise included
_BAR_SHARE = 0.8  # of a row or column; the rest may hold a channel's logo


class Change(NamedTuple):
    """A cut, dissolve or fade, by the frames of a strip."""

    before: int  # the last frame of the old shot
    after: int  # the first frame of the new one
    margin: float  # real from 0; between -1 and 1 a second opinion is worth its cost


class Strip:
    def __init__(self, times_s: NDArray[np.float64], pixels: Pixels) -> None:
        self.times_s = times_s
        inner = _without_bars(pixels)
        self.stretch = SIZE[0] / inner.shape[2]  # sideways, to fill the thumbnail again
        if inner is not pixels:
            pixels = np.stack([cv2.resize(picture, SIZE) for picture in inner]).astype(np.uint8)
        self.pixels = pixels
        self.frame_s = float(times_s[-1] - times_s[0]) / (len(times_s) - 1)
        self._mismatches: dict[tuple[int, int], float] = {}

    def __len__(self) -> int:
        return len(self.times_s)

    def frames_in(self, duration_s: float) -> int:
        return max(1, round(duration_s / self.frame_s))

    def clamp(self, index: int) -> int:
        return min(max(index, 0), len(self) - 1)

    def between(self, before: int, after: int) -> Span:
        """The frames strictly between two; a transition that reaches the strip's edge includes the edge."""
        start_s = self.times_s[before + 1 if before else 0]
        return Span(float(start_s), float(self.times_s[after] + self.frame_s * (after == len(self) - 1)))

    def reaches(self) -> list[int]:
        """Half-lengths, in frames, of windows that fit every transition, each 1.4 times the last."""
        longest = min(self.frames_in(LONGEST_S / 2), (len(self) - 1) // 2)
        return sorted({round(longest / 1.4**step) for step in range(20)} - {0})

    @cached_property
    def steps(self) -> Floats:
        """Each frame's mean difference in level from the one before it."""
        rows = self.pixels.reshape(len(self), -1)
        sums = cv2.absdiff(rows[1:], rows[:-1]).sum(axis=1, dtype=np.uint32)
        return np.concatenate([[0], sums / rows.shape[1]]).astype(np.float32)

    @cached_property
    def palettes(self) -> Floats:
        return np.stack([palette(picture) for picture in self.pixels])

    @cached_property
    def colour_steps(self) -> Floats:
        """Each frame's `colour_change` from the one before it."""
        return np.array([self.colour_change(max(0, at - 1), at) for at in range(len(self))], np.float32)

    def shrunk(self, factor: int) -> Pixels:
        width, height = SIZE[0] // factor, SIZE[1] // factor
        tall = self.pixels.reshape(-1, SIZE[0], 3)
        small = cv2.resize(tall, (width, height * len(self)), interpolation=cv2.INTER_AREA)
        return np.asarray(small, np.uint8).reshape(len(self), height, width, 3)

    @cached_property
    def cells(self) -> Pixels:
        """The frames at 16 by 9."""
        return self.shrunk(4)

    @cached_property
    def blank(self) -> NDArray[np.bool_]:
        """Whether each frame is black or white, but for a channel's logo."""
        levels = self.cells.reshape(len(self), -1)
        black, white = (levels < _BLACK_LEVEL).mean(axis=1), (levels > 255 - _BLACK_LEVEL).mean(axis=1)
        return np.maximum(black, white) >= 0.9

    def mismatch(self, earlier: int, later: int) -> float:
        if (earlier, later) not in self._mismatches:
            self._mismatches[earlier, later] = mismatch(self.pixels[earlier], self.pixels[later])
        return self._mismatches[earlier, later]

    def colour_change(self, one: int, other: int) -> float:
        """The share of one frame's colours that the other lacks."""
        return cv2.norm(self.palettes[one], self.palettes[other], cv2.NORM_L1) / 2


def strips(frames: Iterable[Frame]) -> Iterator[tuple[Strip, Span]]:
    """The frames as overlapping strips, each with the stretch for which it has the most context."""
    times_s: list[float] = []
    pictures: list[Pixels] = []
    start_s = -np.inf
    for frame in frames:
        if times_s and frame.video_s <= times_s[-1]:
            continue
        times_s.append(frame.video_s)
        pictures.append(frame.rgb(SIZE))
        if len(times_s) > 2 and frame.video_s - times_s[0] >= _STRIP_S + 2 * CONTEXT_S:
            end_s = frame.video_s - CONTEXT_S
            yield Strip(np.array(times_s), np.stack(pictures)), Span(start_s, end_s)
            keep = min(int(np.searchsorted(times_s, end_s - CONTEXT_S)), len(times_s) - 2)
            times_s, pictures, start_s = times_s[keep:], pictures[keep:], end_s
    if len(times_s) > 1:
        yield Strip(np.array(times_s), np.stack(pictures)), Span(start_s, np.inf)


def peaks(values: Floats, least: float, reach: int) -> NDArray[np.intp]:
    """Where the values reach `least` and none within `reach` is higher."""
    highest = cv2.dilate(values[None], np.ones((1, 2 * reach + 1), np.uint8))[0]
    found = np.flatnonzero((values >= least) & (values >= highest))
    return found[np.diff(found, prepend=-reach - 1) > reach]


def _without_bars(pixels: Pixels) -> Pixels:
    """Bars are the same in every shot, so they would make all shots look alike."""
    black = pixels.max(axis=0).max(axis=2) < _BLACK_LEVEL
    rows, columns = (np.flatnonzero(black.mean(axis=axis) < _BAR_SHARE) for axis in (1, 0))
    if not (len(rows) > SIZE[1] // 4 and len(columns) > SIZE[0] // 4):
        return pixels
    inner = pixels[:, rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    return pixels if inner.size > 0.9 * pixels.size else inner
