"""`touchline evaluate` against SoccerNet's own evaluator, as whole commands, and its growth with size."""

import json
import random
import sys

from benchmarks.measure import SAMPLES, WORK, Cost, Targets, measure, touchline
from workers.scoring import bootstrap
from workers.scoring.metrics import score
from workers.scoring.writing import write_labels, write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

_OFFICIAL = """
import os, sys
sys.stderr = open(os.devnull, "w")  # its progress bars
from SoccerNet.Evaluation.ActionSpotting import evaluate
print(evaluate(sys.argv[1], sys.argv[2], split="test", version=2, metric="loose")["a_mAP"])
"""
_TRIALS = 200
_SPEED_UPS = {"v2_test100_netvlad": 30, "v2_test100_dense": 20}


def ours(*arguments: object) -> Cost:
    """The median of five runs: the command is short enough for one hiccup to matter."""
    return sorted((touchline("evaluate", *arguments, "--json") for _ in range(5)), key=lambda c: c.cpu_s)[2]


def against_the_official_evaluator(targets: Targets) -> None:
    for case, speed_up in _SPEED_UPS.items():
        files = [SAMPLES / "evaluator" / case / name for name in ("labels.zip", "predictions.zip")]
        if not files[0].exists():
            print(f"{case}: skipped, as the sample is absent (set TOUCHLINE_SAMPLES)")
            continue
        official, cost = measure(sys.executable, "-c", _OFFICIAL, *files), ours(*files)
        print(f"{case}: official {official}; ours {cost}; with --details {ours(*files, '--details')}")
        targets.at_most("  difference", abs(json.loads(cost.output)["a_mAP"] - float(official.output)), 1e-9)
        targets.at_least("  times faster", official.cpu_s / cost.cpu_s, speed_up)
        targets.at_most("  peak MB", cost.peak_mb, 300)


def growth(targets: Targets) -> None:
    costs = []
    for games in (100, 1000):
        files = [WORK / "evaluator" / f"{name}-{games}.zip" for name in ("labels", "predictions")]
        if not files[1].exists():
            files[0].parent.mkdir(parents=True, exist_ok=True)
            labels = generate_labels(games)
            write_labels(files[0], labels)
            write_predictions(files[1], generate_predictions(labels, Skill(false_alarms=20)))
        costs.append(ours(*files))
        print(f"{games} synthetic games: {costs[-1]}")
    targets.at_most("  CPU for ten times the games", costs[1].cpu_s / costs[0].cpu_s, 10)


def coverage() -> None:
    """How often the 95% interval of a few games holds the score of the many that they were drawn from."""
    labels = generate_labels(2000)
    predictions = generate_predictions(labels, Skill(false_alarms=2))
    truth, draw = score(labels, predictions, "at5").a_map, random.Random(0)
    for games in (10, 50):
        held = 0
        for _ in range(_TRIALS):
            chosen = draw.sample(labels.games, games)
            samples = bootstrap.resample(score(labels.only(chosen), predictions.only(chosen), "at5"))
            assert samples is not None
            held += (interval := bootstrap.interval(samples)).low <= truth <= interval.high
        print(f"Intervals of {games} synthetic games that hold the true score: {held} of {_TRIALS}")


if __name__ == "__main__":
    targets = Targets()
    against_the_official_evaluator(targets)
    growth(targets)
    coverage()
    targets.exit()
