"""From a game's video time to SoccerNet's two halves.

A position is video time since the first frame of its half, so it points at the same picture in the exported
half, whatever breaks, edits or joins between files lie before it.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from workers.datasets.labels import Label
from workers.errors import InputError
from workers.scoring.spots import HALF_MS
from workers.spans import Span
from workers.timeline.clocks import format_time

EARLY_S = 2  # the paper's tolerance for a kick-off: a mark this little before one is at it
AFTER_LAST_S = 30  # shown after an event that follows the whistle; the loose metric looks as far


class Mark(NamedTuple):
    """An event in video time."""

    video_s: float
    v1: str
    v2: str
    team: str = ""
    visible: bool = True
    window: Span | None = None  # of one that is known only to the minute
    half: int | None = None  # where a data set has said so; otherwise its time decides


@dataclass(frozen=True)
class Placed:
    halves: tuple[Span, ...]
    labels: tuple[Label, ...]
    notes: tuple[str, ...]  # each way in which the game was made to fit


def place(marks: Sequence[Mark], periods: Sequence[Span], half_count: int, duration_s: float) -> Placed:
    """`periods` run from kick-off to whistle. Any after the first `half_count` are extra time."""
    starts_s = [
        max(period.start_s, before.end_s, 0)  # a recording that joined late has its kick-off before that
        for before, period in zip([Span(0, 0), *periods], periods, strict=False)
    ]
    ends_s = [period.end_s for period in periods[:half_count]]
    limits_s = [*starts_s[1:], duration_s]
    labels, early, in_extra_time = [], 0, 0
    for mark in marks:
        half = mark.half or sum(mark.video_s + EARLY_S >= start_s for start_s in starts_s)
        if half > half_count:
            in_extra_time += 1
            continue
        if not half or mark.video_s + EARLY_S < starts_s[half - 1]:
            raise InputError("An event lies before its half's kick-off. Correct the one or the other.")
        start_s = starts_s[half - 1]
        early += round(1000 * (mark.video_s - start_s)) < 0
        if mark.video_s >= ends_s[half - 1]:  # by whole minutes, so its length gives no hidden label away
            minutes = math.ceil((mark.video_s + AFTER_LAST_S - ends_s[half - 1]) / 60)
            ends_s[half - 1] = min(ends_s[half - 1] + 60 * minutes, limits_s[half - 1])
        labels.append(_label(mark, half, start_s))
    halves = tuple(Span(*ends) for ends in zip(starts_s, ends_s, strict=False))
    if any(half.duration_s <= 0 for half in halves):
        raise InputError(
            "The video holds nothing of one half. Check the kick-offs and the number of periods."
        )
    notes = _notes(halves, periods, early, in_extra_time)
    return Placed(halves, tuple(sorted(labels, key=lambda label: label[:2])), notes)


def _label(mark: Mark, half: int, start_s: float) -> Label:
    def position_ms(video_s: float) -> int:
        return max(round(1000 * (video_s - start_s)), 0)

    if position_ms(mark.video_s) >= HALF_MS:
        raise InputError("An event lies over two hours after its kick-off, which no SoccerNet half lasts.")
    window_ms = (position_ms(mark.window.start_s), position_ms(mark.window.end_s)) if mark.window else None
    return Label(half, position_ms(mark.video_s), mark.v1, mark.v2, mark.team, mark.visible, window_ms)


def _notes(halves: Sequence[Span], periods: Sequence[Span], early: int, extra: int) -> tuple[str, ...]:
    notes = []
    for number, (half, period) in enumerate(zip(halves, periods, strict=False), 1):
        if (late_s := half.start_s - period.start_s) >= 1:
            late = format_time(late_s)
            notes.append(f"Half {number} starts {late} after its kick-off; positions count from there.")
        if (longer_s := half.end_s - period.end_s) >= 1:
            notes.append(f"Half {number} runs on for {format_time(longer_s)}, to hold its last event.")
    if early:
        notes.append(f"Events up to {EARLY_S} s before a kick-off were moved to it ({early}).")
    if len(periods) > len(halves):
        notes.append(f"Extra time is left out, with its events ({extra}).")
    return tuple(notes)
