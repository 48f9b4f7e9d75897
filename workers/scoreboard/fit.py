"""From clock readings, some of them wrong, to the stretches in which the clock keeps time.

This is RANSAC with the slope fixed. One reading then defines a line, so every hypothesis is tried and the
result does not depend on chance. The best line takes its stretch, and the rest is fitted in the same way.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from workers.scoreboard.result import ClockSpan

Floats = NDArray[np.float64]
Indexes = NDArray[np.intp]

RATES = (1, 0, -1)  # a tie goes to the first
# A clock shows whole seconds, so true readings lie in a band one second wide. The rest is for uneven ticks.
BAND_S = 1.4

_LEAST_READINGS = 3
_SHORTEST_RUN_S = 1.0
_LEAST_TICKS_DOWN = 3  # a few misread seconds fall as easily as they rise
_SHORTEST_STOP_S = 2.0  # a running clock also stands still, for a second at a time
_LONGEST_LAPSE_S = 45  # readings that leave a line for no longer than this, and come back, were wrong
_LONGEST_DRIFTER_S = 15  # a clock that is 10% off leaves the band within this time
_WRONG_SPEEDS = np.concatenate([np.geomspace(0.05, 0.88, 40), np.geomspace(1.12, 4, 40)])


class Reading(NamedTuple):
    video_s: float
    shown_s: int


@dataclass(frozen=True)
class _Piece:
    rate: int
    members: Indexes


def keeps_time(earlier: Reading, later: Reading) -> bool:
    """Whether one running, stopped or falling clock can have shown both."""
    moved_s = abs(later.shown_s - earlier.shown_s)
    return moved_s == 0 or abs(moved_s - (later.video_s - earlier.video_s)) <= BAND_S


def fit_clock(readings: Iterable[Reading]) -> list[ClockSpan]:
    """The spans, in order, each from its first reading to its last."""
    table = np.array(sorted(readings), dtype=np.float64).reshape(-1, 2)
    video_s, shown_s = table.T
    pieces, waiting = [], [(0, len(table))]
    while waiting:
        start, end = waiting.pop()
        if end - start < _LEAST_READINGS:
            continue
        chains = (
            _Piece(rate, start + _chain(video_s[start:end], shown_s[start:end], rate)) for rate in RATES
        )
        piece = max(chains, key=lambda piece: (_is_enough(piece, video_s, shown_s), len(piece.members)))
        waiting += [(start, piece.members[0]), (piece.members[-1] + 1, end)]
        if _is_enough(piece, video_s, shown_s) and not _drifts(piece, video_s, shown_s):
            pieces.append(piece)
    pieces.sort(key=lambda piece: piece.members[0])
    return _mended([_span(piece.rate, video_s[piece.members], shown_s[piece.members]) for piece in pieces])


def _consensus(residuals_s: Floats, band_s: float) -> Indexes:
    """The largest set of readings that fits in one band."""
    ordered = np.sort(residuals_s)
    lowest = ordered[np.argmax(np.searchsorted(ordered, ordered + band_s, "right") - np.arange(len(ordered)))]
    return np.flatnonzero((residuals_s >= lowest) & (residuals_s <= lowest + band_s))


def _chain(video_s: Floats, shown_s: Floats, rate: int) -> Indexes:
    """The longest part of the best line's consensus that no other stretch of readings interrupts."""
    inliers = _consensus(shown_s - rate * video_s, BAND_S if rate else 0)
    strangers = np.diff(inliers) - 1
    lapse_s = video_s[inliers[1:] - 1] - video_s[inliers[:-1] + 1]
    interrupted = (strangers >= _LEAST_READINGS) & (lapse_s > _LONGEST_LAPSE_S) if rate else strangers > 1
    return max(np.split(inliers, np.flatnonzero(interrupted) + 1), key=len)


def _is_enough(piece: _Piece, video_s: Floats, shown_s: Floats) -> bool:
    first, last = piece.members[0], piece.members[-1]
    lasts_s = video_s[last] - video_s[first]
    if len(piece.members) < max(_LEAST_READINGS, (last - first + 1) / 2):
        return False
    if piece.rate == 0:
        return bool(lasts_s >= _SHORTEST_STOP_S)
    if piece.rate == 1 and len(piece.members) == len(video_s) and lasts_s <= BAND_S:
        return bool(shown_s[last] >= shown_s[first])  # a glimpse that nothing contradicts
    ticks = piece.rate * (shown_s[last] - shown_s[first])
    return bool(lasts_s >= _SHORTEST_RUN_S and ticks >= (1 if piece.rate == 1 else _LEAST_TICKS_DOWN))


def _drifts(piece: _Piece, video_s: Floats, shown_s: Floats) -> bool:
    """Whether a short piece only fits by chance, as a part of footage that is sped up or slowed down."""
    start_s, end_s = video_s[piece.members[[0, -1]]]
    if end_s - start_s > _LONGEST_DRIFTER_S:
        return False
    reach_s = max(3, 2 * (end_s - start_s))
    nearby = np.flatnonzero((video_s >= start_s - reach_s) & (video_s <= end_s + reach_s))
    for speed in _WRONG_SPEEDS * (piece.rate or 1):
        fits = nearby[_consensus(shown_s[nearby] - speed * video_s[nearby], 1.15)]
        unbroken = len(fits) >= 0.8 * (fits[-1] - fits[0] + 1)
        longer = video_s[fits[-1]] - video_s[fits[0]] > 1.2 * (end_s - start_s)
        fuller = len(fits) > 1.25 * len(piece.members)
        covers = np.isin(piece.members, fits).mean() >= 0.8
        moves = np.ptp(shown_s[fits]) >= 2
        if unbroken and (longer or fuller) and covers and moves and len(fits) >= len(piece.members) + 2:
            return True
    return False


def _span(rate: int, video_s: Floats, shown_s: Floats) -> ClockSpan:
    # Each reading puts the offset between its residual and a second more: take the middle of what all allow.
    residuals_s = shown_s - rate * video_s
    offset_s = (residuals_s.max() + residuals_s.min() + abs(rate)) / 2
    return ClockSpan(float(video_s[0]), float(video_s[-1]), float(offset_s), rate)


def _one_line(one: ClockSpan, other: ClockSpan) -> bool:
    return one.rate == other.rate and abs(one.offset_s - other.offset_s) < (0.8 if one.rate else 0.5)


def _mended(spans: list[ClockSpan]) -> list[ClockSpan]:
    """Join neighbours on one line, also across a stretch that is whole minutes off: a misread digit."""
    mended: list[ClockSpan] = []
    for span in spans:
        if len(mended) > 1 and span.rate and span.rate == mended[-1].rate and _one_line(mended[-2], span):
            off_s = (mended[-1].offset_s - span.offset_s) % 60
            if min(off_s, 60 - off_s) <= 1:
                mended.pop()
        if mended and _one_line(mended[-1], span):
            mended[-1] = replace(mended[-1], end_s=span.end_s)
        else:
            mended.append(span)
    return mended
