"""Generated labels, and predictions of a chosen skill, for tests, benchmarks and the demo."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from workers.scoring.spots import Columns, Spots

_HALF_MS = 47 * 60 * 1000
# Events a game, of roughly the frequency that broadcasts have.
RATES = {"Goal": 3.0, "Substitution": 6.0, "Yellow card": 4.0, "Corner": 10.0, "Foul": 24.0, "Offside": 4.0}
_UNSHOWN_SHARE = 0.15


@dataclass(frozen=True)
class Skill:
    recall: float = 0.8  # the share of events noticed
    timing_sd_s: float = 2.0
    false_alarms: float = 1.0  # for each true event


def generate_labels(games: int, rates: Mapping[str, float] = RATES, *, seed: int = 0) -> Spots:
    random = np.random.default_rng(seed)
    columns = {}
    for number in range(1, games + 1):
        label = np.repeat(np.arange(len(rates)), random.poisson(list(rates.values())))
        random.shuffle(label)
        half, position_ms = np.divmod(np.sort(random.integers(0, 2 * _HALF_MS, len(label))), _HALF_MS)
        visible = random.random(len(label)) >= _UNSHOWN_SHARE
        game = f"generated/season/game-{number:03}"
        columns[game] = Columns(half + 1, position_ms, label, np.ones(len(label)), visible)
    return Spots.joined(tuple(rates), columns)


def generate_predictions(labels: Spots, skill: Skill, *, seed: int = 0) -> Spots:
    """The labels with noise, misses and false alarms. Later classes and unshown events are harder."""
    random = np.random.default_rng(seed)
    columns = {}
    for number, game in enumerate(labels.games):
        rows = np.flatnonzero(labels.game == number)
        ease = (1 - 0.3 * labels.label[rows] / len(labels.classes)) * np.where(labels.visible[rows], 1, 0.6)
        noticed = rows[random.random(len(rows)) < skill.recall * ease]
        late_ms = random.normal(0, 1000 * skill.timing_sd_s, len(noticed)).astype(np.int64)
        alarms = round(skill.false_alarms * len(rows))
        columns[game] = Columns(
            np.append(labels.half[noticed], random.integers(1, 3, alarms)),
            np.append(
                np.maximum(labels.position_ms[noticed] + late_ms, 0), random.integers(0, _HALF_MS, alarms)
            ),
            np.append(labels.label[noticed], random.choice(labels.label[rows], alarms)),
            np.append(random.beta(4, 2, len(noticed)), random.beta(1.5, 4, alarms)).round(4),
            np.ones(len(noticed) + alarms, np.bool_),
        )
    return Spots.joined(labels.classes, columns)
