"""Score a folder or zip of predictions: what `touchline evaluate` calls."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from workers.scoring.archive import Source
from workers.scoring.metrics import Score, check_options, score
from workers.scoring.official import Matches
from workers.scoring.reading import read_labels, read_predictions

# Seconds mistaken for milliseconds shrink times a thousandfold, and frames at 25 fps fortyfold.
_SHRUNKEN_TIMES = 20
ENOUGH_TO_TELL = 20  # predictions


def evaluate(
    labels: Source,
    predictions: Source,
    metric: str = "loose",
    *,
    classes: str | Sequence[str] | None = None,
    fps: int | None = None,
    lenient: bool = False,
    only_predicted: bool = False,
) -> Score:
    """Score action-spotting predictions; valid input gives the numbers of SoccerNet's evaluator.

    Args:
        labels: A folder or zip in SoccerNet's layout, one game's file, or an OSL JSON file.
        predictions: The same, with a `results_spotting.json` for each game.
        metric: "loose", "tight", "at1" to "at5", or the 2018 paper's "paper" and "chunks".
        classes: "v1", "v2", "ball" or a list of names. By default the label files decide.
        fps: The frame rate that times are rounded down to: by default 25 for ball data, otherwise 2.
        lenient: Read faulty entries as the official evaluator does, instead of refusing them.
        only_predicted: Score the games that have predictions, instead of requiring every labelled game.

    Raises:
        InputError: The input cannot be scored. Its subclass `InvalidSpots` lists the `problems`.
    """
    check_options(metric, fps)
    truth = read_labels(labels, classes, lenient=lenient)
    found = read_predictions(
        predictions, truth.spots.games, truth.spots.classes, lenient=lenient, only_predicted=only_predicted
    )
    scored = truth.spots.only(found.spots.games) if only_predicted else truth.spots
    result = score(scored, found.spots, metric, fps or truth.fps)
    return replace(result, notes=(*truth.notes, *found.notes, *_surprises(result)))


def _surprises(result: Score) -> list[str]:
    """What is valid, yet lowers a score in ways that people do not expect."""
    labels, predictions, notes = result.labels, result.predictions, []
    counts = np.bincount(labels.label, minlength=len(labels.classes))
    if absent := [name for name, count in zip(labels.classes, counts, strict=True) if not count]:
        notes.append(f"Classes with no labels score 0 and count in the mean: {', '.join(absent)}.")
    if isinstance(result.outcome, Matches):
        dropped = int((predictions.confidence >= 0).sum()) - len(result.outcome.predictions)
        if dropped:
            notes.append(
                f"Predictions that share a frame and class with a later one are dropped ({dropped:,})."
            )
    latest_ms = int(predictions.position_ms.max(initial=0))
    if len(predictions) >= ENOUGH_TO_TELL and latest_ms * _SHRUNKEN_TIMES < labels.position_ms.max(initial=0):
        notes.append(
            f"No prediction is later than {latest_ms / 1000:g} s. Are the positions in milliseconds?"
        )
    return notes
