"""Why a score is what it is: precision against recall, and errors by kind, at the widest tolerance."""

from dataclasses import dataclass

import numpy as np

from workers.scoring.matching import LANE, Line, Matcher, within
from workers.scoring.official import THRESHOLDS, Matches
from workers.scoring.spots import Flags, Ints

MISTIMED_WITHIN_S = 30  # beyond the window; further off, a prediction is about something else
WRONG_CLASS_WITHIN_S = 5  # at most: with an event every 25 s, a wider window always holds some other one


@dataclass(frozen=True)
class Curve:
    """One class's precision and recall at each threshold that keeps any prediction."""

    thresholds: list[float]
    precision: list[float]
    recall: list[float]
    interpolated: list[float]  # the precision at recall 0, 0.1 … 1, whose mean is the average precision


@dataclass(frozen=True)
class Errors:
    """One class at `threshold`, the confidence that gives it the best F1.

    Each label is correct, mistimed, wrong_class or missed. Each prediction kept explains one of the first
    three (of whichever class), or else is a duplicate or a false_alarm.
    """

    threshold: float
    correct: int
    mistimed: int
    wrong_class: int
    missed: int
    duplicate: int
    false_alarm: int


def curves(matches: Matches) -> dict[str, Curve]:
    true, kept, labelled = matches.counts()
    result = {}
    for label, name in enumerate(matches.classes):
        steps = np.flatnonzero(kept[:, 0, label])
        hits = true[steps, -1, label]
        precision, recall = hits / kept[steps, 0, label], hits / max(labelled[label], 1)
        interpolated = [float(precision[recall >= level / 10].max(initial=0)) for level in range(11)]
        result[name] = Curve(THRESHOLDS[steps].tolist(), precision.tolist(), recall.tolist(), interpolated)
    return result


def errors(matches: Matches) -> dict[str, Errors]:
    labels, predictions, classes = matches.labels, matches.predictions, len(matches.classes)
    true, kept, labelled = matches.counts()
    f1 = 2 * true[:, -1] / np.maximum(kept[:, 0] + labelled, 1)
    # The strictest of equally good thresholds; a class with no hit keeps everything, to show what went wrong.
    best_step = np.where(f1.any(axis=0), len(f1) - 1 - f1[::-1].argmax(axis=0), 0)
    spare = matches.step >= best_step[predictions.label]
    reach, taken = matches.reaches[-1], matches.taken[-1]
    correct = taken >= 0
    correct[correct] = spare[taken[correct]]
    spare[taken[correct]] = False
    duplicate = spare & within(predictions.place, labels.place[correct], reach)
    spare &= ~duplicate

    def explain(unfound: Flags, label_places: Ints, prediction_places: Ints, reach: int) -> Flags:
        """Pair labels with spare predictions, which are then spent."""
        wanting, offered = _in_order(unfound, label_places), _in_order(spare, prediction_places)
        matcher = Matcher(
            label_places[wanting], prediction_places[offered], predictions.confidence[offered], reach
        )
        paired = matcher.match(reach)
        spare[offered[paired[paired >= 0]]] = False
        return np.isin(np.arange(len(labels)), wanting[paired >= 0])

    mistimed = explain(~correct, labels.place, predictions.place, reach + MISTIMED_WITHIN_S * matches.fps)
    wrong_class = explain(
        ~correct & ~mistimed,
        _without_class(labels),
        _without_class(predictions),
        min(reach, WRONG_CLASS_WITHIN_S * matches.fps),
    )
    missed = ~(correct | mistimed | wrong_class)
    columns = [labels.label[kind] for kind in (correct, mistimed, wrong_class, missed)]
    columns += [predictions.label[kind] for kind in (duplicate, spare)]
    counts = np.stack([np.bincount(column, minlength=classes) for column in columns], axis=1).tolist()
    return {
        name: Errors(float(THRESHOLDS[best_step[label]]), *counts[label])
        for label, name in enumerate(matches.classes)
    }


def _in_order(chosen: Flags, places: Ints) -> Ints:
    rows = np.flatnonzero(chosen)
    return rows[np.argsort(places[rows], kind="stable")]


def _without_class(line: Line) -> Ints:
    return line.place - line.label * LANE
