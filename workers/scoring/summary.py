"""What may be published about a score when the labels are secret.

A curve with its thresholds would say which of a team's predictions are hits, and counts would say how many
labels there are. So a summary holds neither: only rounded percentages over all games.
"""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

from workers.scoring import bootstrap, diagnosis
from workers.scoring.metrics import Score, over_tolerances
from workers.scoring.official import Matches
from workers.scoring.spots import Floats

_LABEL_OUTCOMES = ("correct", "mistimed", "wrong_class", "missed")
_PREDICTION_OUTCOMES = ("correct", "mistimed", "wrong_class", "duplicate", "false_alarm")


@dataclass(frozen=True)
class Summary:
    headline: dict[str, float | None]  # value, low, high
    details: dict[str, Any]
    samples: Floats | None  # for paired comparisons; not for publishing


def summarise(score: Score) -> Summary:
    samples = bootstrap.resample(score)
    bounds = {} if samples is None else asdict(bootstrap.interval(samples))
    headline = {"value": _percent(score.a_map, 2)} | {
        end: _percent(bounds[end], 2) if bounds else None for end in ("low", "high")
    }
    groups = {"all": score.ap, "visible": score.ap_visible, "unshown": score.ap_unshown}
    if score.labels.visible.all():  # the data does not tell the two apart
        groups = {"all": score.ap}
    details: dict[str, Any] = {
        "tolerances_s": list(score.tolerances_s),
        "map_by_tolerance": [_percent(value, 1) for value in score.map_by_tolerance],
        "per_class": {
            group: [_percent(value, 1) for value in over_tolerances(ap)]
            for group, ap in groups.items()
            if ap is not None
        },
    }
    if isinstance(score.outcome, Matches):
        curves = diagnosis.curves(score.outcome).values()
        details["precision_by_recall"] = [[_percent(p, 0) for p in curve.interpolated] for curve in curves]
        counts: Counter[str] = Counter()
        for errors in diagnosis.errors(score.outcome).values():
            counts.update(asdict(errors))
        for name, outcomes in (("labels", _LABEL_OUTCOMES), ("predictions", _PREDICTION_OUTCOMES)):
            total = max(sum(counts[outcome] for outcome in outcomes), 1)
            details[name] = {outcome: _percent(counts[outcome] / total, 0) for outcome in outcomes}
    return Summary(headline, details, samples)


def _percent(fraction: float, digits: int) -> float:
    return round(100 * float(fraction), digits)
