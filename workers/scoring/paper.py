"""The two metrics of the 2018 SoccerNet paper, which rank every prediction instead of using a grid."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from workers.scoring.matching import Line, last_of_each, line_of, places
from workers.scoring.spots import HALF_MS, Flags, Floats, Ints, Spots

CHUNK_MS = 60_000


@dataclass(frozen=True, eq=False)
class Ranking:
    """Predictions from the most confident down, and which of them are hits at each tolerance."""

    classes: int
    games: int
    labels: Line
    predictions: Line
    hits: list[Flags]
    envelope: bool  # ActivityNet's area under the precision envelope; else the plain area, ties as one

    def average_precision(self) -> Floats:
        """[tolerance, class]"""
        return self.resampled(np.ones((1, self.games)))[0]

    def resampled(self, weights: NDArray) -> Floats:
        """Average precision [resample, tolerance, class] when games count `weights[resample, game]` times."""
        result = np.zeros((len(weights), len(self.hits), self.classes))
        for label in range(self.classes):
            rows = np.flatnonzero(self.predictions.label == label)
            game, doubt = self.predictions.game[rows], -self.predictions.confidence[rows]
            labelled = weights @ np.bincount(
                self.labels.game[self.labels.label == label], minlength=self.games
            )
            for tolerance, hits in enumerate(self.hits):
                at = np.flatnonzero(hits[rows])
                ends = at if self.envelope else np.searchsorted(doubt, doubt[at], "right") - 1
                true = self._counted(at, game[at], ends, weights)
                precision = true / np.maximum(self._counted(np.arange(len(rows)), game, ends, weights), 1)
                if self.envelope:
                    precision = np.maximum.accumulate(precision[:, ::-1], axis=1)[:, ::-1]
                area = (precision * weights[:, game[at]]).sum(axis=1)
                result[:, tolerance, label] = area / np.maximum(labelled, 1)
        return result

    def _counted(self, ranks: Ints, game: Ints, ends: Ints, weights: NDArray) -> NDArray:
        """The weight of those `ranks` that come no later than each of `ends`: [resample, end]."""
        cell = np.searchsorted(ends, ranks) * self.games + game
        counts = np.bincount(cell, minlength=(len(ends) + 1) * self.games).reshape(-1, self.games)
        return weights @ counts[:-1].cumsum(axis=0, dtype=weights.dtype).T


def rank_spots(labels: Spots, predictions: Spots, tolerances_s: Sequence[int]) -> Ranking:
    """Section 3's spotting: in whole seconds, each prediction in turn claims a free label in reach."""
    label_places = _places(labels, 1000)
    truth = line_of(labels, label_places, np.argsort(label_places))
    ranked = _ranked(predictions, _places(predictions, 1000), np.flatnonzero(predictions.confidence >= 0))
    hits = [_claim(truth.place, ranked.place, tolerance_s // 2) for tolerance_s in tolerances_s]
    return Ranking(len(labels.classes), len(labels.games), truth, ranked, hits, envelope=True)


def rank_chunks(labels: Spots, predictions: Spots) -> Ranking:
    """Section 5.2's classification: a minute's score for a class is its highest confidence there."""
    label_places = _places(labels, CHUNK_MS)
    truth = line_of(labels, label_places, np.unique(label_places, return_index=True)[1])
    place = _places(predictions, CHUNK_MS)
    rows = np.flatnonzero(predictions.confidence >= 0)
    rows = rows[np.lexsort((predictions.confidence[rows], place[rows]))]
    ranked = _ranked(predictions, place, rows[last_of_each(place[rows])])
    hits = [np.isin(ranked.place, truth.place)]
    return Ranking(len(labels.classes), len(labels.games), truth, ranked, hits, envelope=False)


def _places(spots: Spots, tick_ms: int) -> Ints:
    return places(spots, np.clip(spots.position_ms, 0, HALF_MS) // tick_ms)


def _ranked(predictions: Spots, place: Ints, rows: Ints) -> Line:
    # Ties go by game and time, so that the order of a file changes nothing.
    return line_of(predictions, place, rows[np.lexsort((place[rows], -predictions.confidence[rows]))])


def _claim(labels: Ints, predictions: Ints, reach_s: int) -> Flags:
    """A label at g is in reach of a prediction at p when g - reach <= p < g + reach."""
    start = np.searchsorted(labels, predictions - reach_s, "right")
    stop = np.searchsorted(labels, predictions + reach_s, "right")
    near = np.flatnonzero(stop > start)
    free = bytearray(b"\1" * len(labels))
    hits = np.zeros(len(predictions), np.bool_)
    for index, first, end in zip(near.tolist(), start[near].tolist(), stop[near].tolist(), strict=True):
        if (label := free.rfind(1, first, end)) >= 0:  # the latest, as in the authors' code
            free[label] = 0
            hits[index] = True
    return hits
