"""Which frames to read: a few spread evenly, then more between any two that disagree."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import TypeVar

import numpy as np

from workers.spans import SAME_FRAME_S, Span
from workers.video.frames import FrameSource

Value = TypeVar("Value")

_LONGEST_STEP_S = 15  # a goal that is given and taken back stays on the scorebug for longer
_SHORTEST_STEP_S = 0.4
_LEAST_FRAMES = 20
_MOST_FRAMES_A_PASS = 20


class Sampler:
    def __init__(self, source: FrameSource) -> None:
        self._frames_s, self._keyframes_s = source.frame_times_s, source.keyframe_times_s
        shortest_s = min(_SHORTEST_STEP_S, source.duration_s / 4)
        self.step_s = min(max(source.duration_s / _LEAST_FRAMES, shortest_s), _LONGEST_STEP_S)
        self.precision_s = min(0.5, self.step_s / 2)

    def evenly(self) -> list[float]:
        """About one frame a step, keyframes wherever there is one near, and the last frame."""
        wanted_s = np.arange(0, self._frames_s[-1], self.step_s)
        near = (self._keyframe_in(Span(at_s - self.step_s / 2, at_s + self.step_s / 2)) for at_s in wanted_s)
        times_s = (
            self._frame_at(at_s) if key_s is None else key_s
            for at_s, key_s in zip(wanted_s, near, strict=True)
        )
        return sorted({*times_s, float(self._frames_s[0]), float(self._frames_s[-1])})

    def within(self, gap: Span, *, exactly: bool) -> list[float]:
        """The frames that narrow a gap: its middle keyframe or, `exactly`, a comb of other frames.

        Any frame between two keyframes costs all those before it, so one pass reads the whole comb.
        """
        if gap.duration_s <= self.precision_s + SAME_FRAME_S:
            return []
        if (key_s := self._keyframe_in(gap)) is not None:
            return [key_s]
        if not exactly:
            return []
        parts = min(_MOST_FRAMES_A_PASS, math.ceil(gap.duration_s / self.precision_s))
        return sorted({*map(self._frame_at, np.linspace(*gap, parts + 1)[1:-1])} - {*gap})

    def _frame_at(self, video_s: float) -> float:
        passed = int(np.searchsorted(self._frames_s, video_s + SAME_FRAME_S, "right"))
        return float(self._frames_s[max(0, passed - 1)])

    def _keyframe_in(self, span: Span) -> float | None:
        start, end = np.searchsorted(
            self._keyframes_s, (span.start_s + SAME_FRAME_S, span.end_s - SAME_FRAME_S)
        )
        inside = self._keyframes_s[start:end]
        return float(inside[np.abs(inside - span.middle_s).argmin()]) if len(inside) else None


def unsettled(
    track: Sequence[tuple[float, Value | None]],
    agree: Callable[[tuple[float, Value], tuple[float, Value]], bool],
) -> Iterator[Span]:
    """The gaps between frames in which a value began, ended or changed. None is a frame without it."""
    known = [(index, (video_s, value)) for index, (video_s, value) in enumerate(track) if value is not None]
    if not known:
        return
    gaps = {known[0][0] - 1, known[-1][0]}
    for (before, earlier), (after, later) in pairwise(known):
        if not agree(earlier, later):
            gaps |= {before, after - 1}
    for index in sorted(gaps):
        if 0 <= index < len(track) - 1:
            yield Span(track[index][0], track[index + 1][0])
