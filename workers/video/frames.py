"""What detectors see of a video. They take frames and never open files."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

Pixels = NDArray[np.uint8]
Size = tuple[int, int]  # width, height


class Box(NamedTuple):
    """Pixels of the upright, full-size picture; `right` and `bottom` are exclusive."""

    left: int
    top: int
    right: int
    bottom: int


class Frame(Protocol):
    """One upright picture. Pixels are converted only when asked for, and small ones are much cheaper."""

    @property
    def video_s(self) -> float: ...

    @property
    def size(self) -> Size: ...

    def rgb(self, size: Size | None = None) -> Pixels: ...

    def gray(self, size: Size | None = None) -> Pixels: ...

    def crop(self, box: Box) -> Pixels:
        """A part of the picture in RGB, without converting the rest."""
        ...


class FrameSource(Protocol):
    """A game's pictures on one video clock, whose first frame is at 0."""

    @property
    def duration_s(self) -> float: ...

    @property
    def frame_times_s(self) -> NDArray[np.float64]: ...

    @property
    def keyframe_times_s(self) -> NDArray[np.float64]:
        """The frames that cost one decode to reach; any other costs all frames since the last of these."""
        ...

    def frames(self, start_s: float = 0.0, end_s: float | None = None) -> Iterator[Frame]:
        """Every frame that `Span(start_s, end_s)` holds, in order."""
        ...

    def frames_at(self, times_s: Iterable[float]) -> Iterator[Frame]:
        """The frame on screen at each of the ascending times, decoding as little as possible."""
        ...
