"""Ways to compare two thumbnails that the movement of camera and players does not upset."""

import threading
from math import sqrt

import cv2
import numpy as np
from cv2.typing import MatLike
from numpy.typing import NDArray

from workers.video.frames import Pixels

Floats = NDArray[np.float32]

SIZE = (64, 36)  # players in a wide shot are still a pixel or two
_WIDTH, _HEIGHT = SIZE
_GRID = np.dstack(np.meshgrid(np.arange(_WIDTH), np.arange(_HEIGHT))).astype(np.float32)
_BLOCKS = (8, 6)
_TWO_THIRDS = (slice(0, 4), slice(2, 6))  # rows of blocks
_MOST_GAIN = 2.5  # exposure and flashes change contrast by up to this, and that is no mismatch; fades by more
_NOISE = 0.5  # squared levels; blocks with less detail than this agree with each other
_FULL_CONTRAST = 12.0  # blocks with more detail than this all count the same, so a scorebug cannot dominate

_LEVELS = 8  # per channel
_BANDS = 3  # stands, boards and grass lie above one another, and cameras mostly move sideways
_BIN = 256 // _LEVELS
# Dither shares a colour between its two nearest bins, so that grass on a bin's edge does not jump across.
_ROW, _COLUMN, _CHANNEL = np.indices((_HEIGHT, _WIDTH, 3))
_DITHER = ((_COLUMN * (13 + 6 * _CHANNEL) + _ROW * (7 + 2 * _CHANNEL)) % _BIN).astype(np.uint8)
_BAND = (_ROW[..., 0] * _BANDS // _HEIGHT).astype(np.uint8)

_local = threading.local()


def palette(picture: Pixels) -> Floats:
    """The share of the picture that each colour takes in each of three horizontal bands."""
    counts = cv2.calcHist(
        [_BAND, cv2.add(picture, _DITHER)],
        [0, 1, 2, 3],
        None,
        [_BANDS, _LEVELS, _LEVELS, _LEVELS],
        [0, _BANDS, *(0, 256) * 3],
    )
    return np.asarray(counts, np.float32).ravel() / np.float32(_WIDTH * _HEIGHT)


def palette_entries(picture: Pixels) -> NDArray[np.intp]:
    """The entry of the `palette` that each pixel counts towards."""
    levels = np.minimum((picture.astype(np.intp) + _DITHER) // _BIN, _LEVELS - 1)
    return _BAND.astype(np.intp) * _LEVELS**3 + levels @ _LEVELS ** np.arange(2, -1, -1)


def mismatch(earlier: Pixels, later: Pixels) -> float:
    """How much of the detail differs once optical flow has lined the pictures up.

    Below 0.1 from frame to frame in ordinary play, and from 0.5 to 1 between two shots. A banner changes
    only the top or the bottom, so whichever third differs more is left out.
    """
    grays = [cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY) for picture in (later, earlier)]
    flow = _flow().calc(*grays, None)  # type: ignore[call-overload]
    moved = cv2.remap(earlier, _GRID + flow, None, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REPLICATE)
    one, other = _detail(moved), _detail(later)
    gain = min(max((cv2.norm(other) + 1) / (cv2.norm(one) + 1), 1 / _MOST_GAIN), _MOST_GAIN)
    one, other = one * sqrt(gain), other / sqrt(gain)
    shared, energy = _per_block(one * other), _per_block(one * one + other * other) / 2
    weights = np.minimum(np.sqrt(energy), _FULL_CONTRAST) + 1e-3
    agreeing, weight = (weights * (shared + _NOISE) / (energy + _NOISE)).sum(axis=1), weights.sum(axis=1)
    return float(1 - max(agreeing[rows].sum() / weight[rows].sum() for rows in _TWO_THIRDS))


def _detail(picture: MatLike) -> Floats:
    levels = picture.astype(np.float32)
    return cv2.GaussianBlur(levels, (3, 3), 0) - cv2.blur(levels, (9, 9))


def _per_block(values: Floats) -> Floats:
    return cv2.resize(values, _BLOCKS, interpolation=cv2.INTER_AREA).sum(axis=2)


def _flow() -> cv2.DISOpticalFlow:
    if not hasattr(_local, "flow"):
        _local.flow = cv2.DISOpticalFlow.create(cv2.DISOPTICAL_FLOW_PRESET_ULTRAFAST)
        _local.flow.setFinestScale(0)
    return _local.flow
