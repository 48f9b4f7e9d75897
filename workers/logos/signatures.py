"""What a possible wipe looked like, small enough to keep, and whether two look the same."""

from functools import cached_property
from typing import Annotated

import cv2
import msgspec
import numpy as np

from workers.shots.pictures import Floats, palette_entries
from workers.shots.strip import Strip

_COLUMNS, _ROWS = 16, 9
_FRAME_BYTES = _COLUMNS * _ROWS * 4
_MOST_FRAMES = 80  # a longer sighting is thinned
_LEAST_COVER = 0.3  # of the graphic's largest; frames with less are mostly footage
_NOISE = 25.0  # squared levels; patches with less detail than this do not correlate
# A graphic that lets a third of the footage through differs by up to the first of these between showings.
_SAME_COLOUR, _OTHER_COLOUR = 40.0, 90.0  # levels
_SAME_FOOTAGE = 4.0  # levels


class Signature(msgspec.Struct, frozen=True):
    """From the last frame of footage to the next one: 16 by 9 cells of red, green, blue and graphic share."""

    frames: Annotated[
        bytes, msgspec.Meta(min_length=3 * _FRAME_BYTES, max_length=(_MOST_FRAMES + 2) * _FRAME_BYTES)
    ]

    def __post_init__(self) -> None:
        if len(self.frames) % _FRAME_BYTES:
            raise ValueError("a signature holds whole frames")


def sign(strip: Strip, before: int, after: int, known: Floats) -> Signature:
    """The frames from one to the other, where colours beyond the `known` amounts are the graphic."""
    indexes = [before, *range(before + 1, after, 1 + (after - before) // _MOST_FRAMES), after]
    foreign = np.maximum(1 - known / (strip.palettes[indexes] + 1e-6), 0).astype(np.float32)
    masks = [
        cv2.resize(
            shares[palette_entries(strip.pixels[index])], (_COLUMNS, _ROWS), interpolation=cv2.INTER_AREA
        )
        for index, shares in zip(indexes, foreign, strict=True)
    ]
    alpha = np.rint(255 * np.stack(masks)).astype(np.uint8)
    return Signature(np.concatenate([strip.cells[indexes], alpha[..., None]], axis=3).tobytes())


class Look:
    """A signature, unpacked for comparing."""

    def __init__(self, signature: Signature) -> None:
        frames = np.frombuffer(signature.frames, np.uint8).reshape(-1, _ROWS, _COLUMNS, 4)
        self._frames = frames[..., :3]
        covers = frames[1:-1, ..., 3].mean(axis=(1, 2))
        shown = frames[1:-1][covers >= _LEAST_COVER * covers.max()]
        self._pictures = np.ascontiguousarray(shown[..., :3], np.float32)
        self._colours = self._pictures.reshape(len(shown), -1)
        self._weights = np.repeat(shown[..., 3].reshape(len(shown), -1), 3, axis=1) / np.float32(255) + 1e-3

    @cached_property
    def _detail(self) -> Floats:
        return self._colours - np.stack([cv2.blur(picture, (7, 5)).ravel() for picture in self._pictures])

    @cached_property
    def gist(self) -> Floats:
        """A unit vector; those of one wipe's showings point much the same way."""
        mean = (self._weights * (self._colours - 128)).mean(axis=0)
        return mean / (np.linalg.norm(mean) + 1e-6)

    def likeness(self, other: "Look") -> float:
        """Up to 1: how well each frame of either graphic is matched by some frame of the other.

        Order and pace do not count, so a wipe matches itself reversed or sped up. Detail is correlated, so
        a translucent one matches itself over other footage.
        """

        def pooled(mine: Floats, theirs: Floats) -> Floats:
            """For every pair of frames, the sum of products where either shows its graphic."""
            return (self._weights * mine) @ theirs.T + mine @ (other._weights * theirs).T

        my_ones, their_ones = np.ones_like(self._colours), np.ones_like(other._colours)
        area = pooled(my_ones, their_ones)
        contrast = np.sqrt(pooled(self._detail**2, their_ones) * pooled(my_ones, other._detail**2))
        correlation = pooled(self._detail, other._detail) / (contrast + _NOISE * area)
        squares = pooled(self._colours**2, their_ones) + pooled(my_ones, other._colours**2)
        distance = np.sqrt(np.maximum(squares - 2 * pooled(self._colours, other._colours), 0) / area)
        match = correlation * np.clip((_OTHER_COLOUR - distance) / (_OTHER_COLOUR - _SAME_COLOUR), 0, 1)
        return float(match.max(axis=0).mean() + match.max(axis=1).mean()) / 2

    def shares_footage(self, other: "Look") -> bool:
        """Whether a frame just outside either is among the other's: footage shown twice proves no graphic."""
        return any(
            np.abs(two._frames - end).mean(axis=(1, 2, 3)).min() < _SAME_FOOTAGE
            for one, two in ((self, other), (other, self))
            for end in one._frames[[0, -1]].astype(np.int16)
        )
