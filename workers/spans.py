"""Stretches of video time."""

from collections.abc import Iterable
from typing import NamedTuple

# Times are rounded to milliseconds when stored or printed; two that lie this close mean the same frame.
SAME_FRAME_S = 0.001


class Span(NamedTuple):
    """The frames from `start_s` up to, but not including, `end_s`."""

    start_s: float
    end_s: float

    @property
    def duration_s(self) -> float:
        return self.end_s - self.start_s

    @property
    def middle_s(self) -> float:
        return (self.start_s + self.end_s) / 2

    def holds(self, video_s: float) -> bool:
        return self.start_s - SAME_FRAME_S <= video_s < self.end_s - SAME_FRAME_S

    def overlaps(self, other: "Span") -> bool:
        return self.start_s < other.end_s and other.start_s < self.end_s


def merge(spans: Iterable[Span], *, gap_s: float = 0.0) -> list[Span]:
    """The spans in order, with those that overlap or lie within `gap_s` of each other joined."""
    merged: list[Span] = []
    for span in sorted(spans):
        if merged and span.start_s <= merged[-1].end_s + gap_s:
            merged[-1] = Span(merged[-1].start_s, max(merged[-1].end_s, span.end_s))
        else:
            merged.append(span)
    return merged
