"""The metrics by name, and the score of one set of predictions."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from workers.errors import InputError
from workers.scoring.classes import V1
from workers.scoring.official import Matches
from workers.scoring.spots import Floats, Spots

if TYPE_CHECKING:
    from workers.scoring.paper import Ranking

_LOOSE_S = tuple(range(5, 61, 5))
TOLERANCES_S = {
    "loose": _LOOSE_S,
    "tight": (1, 2, 3, 4, 5),
    **{f"at{tolerance_s}": (tolerance_s,) for tolerance_s in range(1, 6)},
    "paper": _LOOSE_S,
    "chunks": (60,),
}
MAX_FPS = 1000  # positions are whole milliseconds
# The official evaluator's allowance for the four v2 classes that are never unshown. It applies it to any
# class list, but only to averages over several tolerances.
_UNSHOWN_FACTOR = 17 / 13


@dataclass(frozen=True, eq=False)
class Score:
    """All figures are fractions; papers print them times 100."""

    metric: str
    fps: int
    labels: Spots
    predictions: Spots
    outcome: "Matches | Ranking"  # what curves, errors and intervals are worked out from
    ap: Floats  # [tolerance, class]
    ap_visible: Floats | None = None
    ap_unshown: Floats | None = None
    notes: tuple[str, ...] = ()

    @property
    def tolerances_s(self) -> tuple[int, ...]:
        return TOLERANCES_S[self.metric]

    @property
    def a_map(self) -> float:
        return float(over_tolerances(self.ap).mean())

    @property
    def per_class(self) -> dict[str, float]:
        return dict(zip(self.labels.classes, over_tolerances(self.ap).tolist(), strict=True))

    @property
    def map_by_tolerance(self) -> list[float]:
        return self.ap.mean(axis=1).tolist()

    def official(self) -> dict[str, Any]:
        """The dictionary that `SoccerNet.Evaluation.ActionSpotting.evaluate` returns."""
        result: dict[str, Any] = {}
        for suffix, ap in (("", self.ap), ("_visible", self.ap_visible), ("_unshown", self.ap_unshown)):
            factor = _UNSHOWN_FACTOR if suffix == "_unshown" and len(self.tolerances_s) > 1 else 1
            result[f"a_mAP{suffix}"] = None if ap is None else float(over_tolerances(ap).mean() * factor)
            result[f"a_mAP_per_class{suffix}"] = None if ap is None else over_tolerances(ap).tolist()
        return result


def check_options(metric: str, fps: int | None) -> None:
    if metric not in TOLERANCES_S:
        raise InputError(f'There is no metric "{metric}". Choose one of: {", ".join(TOLERANCES_S)}.')
    if fps is not None and not 1 <= fps <= MAX_FPS:
        raise InputError(f"The frame rate is {fps}. Give a whole number from 1 to {MAX_FPS}.")


def score(labels: Spots, predictions: Spots, metric: str = "loose", fps: int = 2) -> Score:
    """Score predictions that cover the same games and classes as the labels, in the same order."""
    check_options(metric, fps)
    if (labels.games, labels.classes) != (predictions.games, predictions.classes):
        raise ValueError("labels and predictions must list the same games and classes in the same order")
    if metric in ("paper", "chunks"):
        from workers.scoring.paper import rank_chunks, rank_spots

        ranking = (
            rank_spots(labels, predictions, _LOOSE_S)
            if metric == "paper"
            else rank_chunks(labels, predictions)
        )
        return Score(metric, fps, labels, predictions, ranking, ranking.average_precision())
    matches = Matches(labels, predictions, TOLERANCES_S[metric], fps)
    visible, unshown = (None, None) if labels.classes == V1 else matches.by_visibility()
    return Score(metric, fps, labels, predictions, matches, matches.average_precision(), visible, unshown)


def over_tolerances(ap: Floats) -> Floats:
    """The trapezoid mean along the tolerance axis, which is the last but one."""
    count = ap.shape[-2]
    return ap[..., 0, :] if count == 1 else np.trapezoid(ap, axis=-2) / (count - 1)
