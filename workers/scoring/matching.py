"""Events on one number line, and which prediction each label takes."""

from dataclasses import dataclass

import numpy as np

from workers.errors import InputError
from workers.scoring.spots import HALF_MS, Flags, Floats, Ints, Spots

# Each game, half and class has a lane of its own on the line, so that one sort orders everything and
# one search finds every label's window. A lane is far longer than a half at any rate.
LANE = 2**32


@dataclass(frozen=True, eq=False)
class Line:
    """Events in order of `place`: lane × LANE + frame."""

    place: Ints
    game: Ints
    label: Ints
    confidence: Floats
    visible: Flags

    def __len__(self) -> int:
        return len(self.place)


def places(spots: Spots, ticks: Ints) -> Ints:
    return ((spots.game * 2 + spots.half - 1) * len(spots.classes) + spots.label) * LANE + ticks


def line_of(spots: Spots, place: Ints, rows: Ints) -> Line:
    return Line(place[rows], spots.game[rows], spots.label[rows], spots.confidence[rows], spots.visible[rows])


def last_of_each(place: Ints) -> Flags:
    """Marks the end of each run of equal values."""
    return np.append(place[1:] != place[:-1], True)[: len(place)]


def framed(spots: Spots, fps: int) -> Line:
    """As the official evaluator holds them: the last event of each frame, unless its confidence is < 0."""
    frames_per_half = HALF_MS // 1000 * fps
    frame = np.minimum(fps * (spots.position_ms / 1000), frames_per_half - 1).astype(np.int64)
    if (too_early := np.flatnonzero(frame < -frames_per_half)).size:
        game = spots.games[spots.game[too_early[0]]]
        raise InputError(
            f"{game}: a position lies more than two hours before the half. Correct or remove it."
        )
    place = places(spots, frame % frames_per_half)
    rows = np.argsort(place, kind="stable")
    return line_of(spots, place, rows[last_of_each(place[rows]) & (spots.confidence[rows] >= 0)])


def within(places: Ints, centres: Ints, reach: int) -> Flags:
    """Which of `places` lie within `reach` of any of the sorted `centres`."""
    return np.searchsorted(centres, places + reach, "right") > np.searchsorted(centres, places - reach)


class Matcher:
    """Labels, in order, each take the most confident free prediction in reach; of equals, the earliest."""

    def __init__(self, labels: Ints, predictions: Ints, confidence: Floats, max_reach: int) -> None:
        self._labels = labels
        near = np.flatnonzero(within(predictions, labels, max_reach))
        self._places = predictions[near]
        best_first = np.argsort(-confidence[near], kind="stable")
        self._rank = np.empty_like(best_first)
        self._rank[best_first] = np.arange(len(near))
        self._by_rank = np.append(near[best_first], -1)

    def match(self, reach: int) -> Ints:
        """The index of each label's prediction, or -1."""
        start = np.searchsorted(self._places, self._labels - reach)
        stop = np.searchsorted(self._places, self._labels + reach, "right")
        taken = np.full(len(self._labels), -1)
        nothing = len(self._rank)
        rank = self._rank.copy()
        # Only labels whose windows share a prediction have to wait for each other. They form chains,
        # and each round serves the next label of every chain at once.
        hopeful = np.flatnonzero(stop > start)
        start, stop = start[hopeful], stop[hopeful]
        waits = np.concatenate([[False], start[1:] < stop[:-1], [False]])
        turn = np.flatnonzero(~waits[: len(hopeful)])
        while turn.size:
            sizes = stop[turn] - start[turn]
            offsets = np.cumsum(sizes) - sizes
            windows = np.repeat(start[turn] - offsets, sizes) + np.arange(sizes.sum())
            ranks = rank[windows]
            best = np.minimum.reduceat(ranks, offsets)
            rank[windows[ranks == np.repeat(best, sizes)]] = nothing
            taken[hopeful[turn]] = self._by_rank[best]
            turn = turn[waits[turn + 1]] + 1
        return taken
