"""The logo classifiers as in Tables 1 to 3 of the clipping paper, on synthetic wipes.

Each is trained on four short generated games of one league, tested on frames of a fifth, and then run over
every frame of a sixth. `--pretrained` adds the two that download ImageNet weights.
"""

import argparse
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch

from benchmarks.measure import Targets
from workers.logos.classifiers.classifier import LogoClassifier, to_spans
from workers.logos.classifiers.examples import Examples, examples_from_video
from workers.logos.classifiers.options import SIZES
from workers.logos.classifiers.training import train_logo_classifier
from workers.shots.evaluation import Counts, match
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe

TOLERANCE_S = 0.2
EPOCHS = 15  # of the paper's 40, to keep the run short
SMALL: list[dict[str, Any]] = [
    {"architecture": "vgg-inspired", "size": "54x96"},
    {"architecture": "vgg-inspired", "size": "54x96", "paper_only": True},
    {"architecture": "vgg-inspired", "size": "27x48", "colour": True, "synthetic": True},
    {"architecture": "simple-cnn", "size": "72x72", "colour": True},
    {"architecture": "svm-simple-cnn", "size": "27x48", "colour": True},
]
PRETRAINED: list[dict[str, Any]] = [
    {
        "architecture": "resnet",
        "size": "27x48",
        "colour": True,
        "backbone": "microsoft/resnet-18",
        "max_epochs": 3,
    },
    {"architecture": "svm-vgg16", "size": "27x48", "colour": True},
]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--league", type=int, default=7, help="the seed of the wipes")
    parser.add_argument("--pretrained", action="store_true")
    arguments = parser.parse_args()
    torch.set_num_threads(1)
    choices = SMALL + (PRETRAINED if arguments.pretrained else [])

    *games, later = (
        Match(
            Recipe(seed, (320, 180), period_minutes=(2,), goals=1, chances=1, graphics_seed=arguments.league)
        )
        for seed in range(10 * arguments.league, 10 * arguments.league + 6)
    )
    examples, frames = {}, {}
    for name in {choice["size"] for choice in choices}:
        gathered = (examples_from_video(game, game.truth.shots.logos, SIZES[name]) for game in games)
        examples[name] = sum(gathered, Examples())
        frames[name] = np.stack([frame.rgb(SIZES[name]) for frame in later.frames()])

    print(
        "| Model | Input | Recall | Precision | F1 | Frames/CPU s | Training CPU s | Found, false, missed |"
    )
    print("| --- " * 8 + "|")
    reports = []
    for choice in choices:
        with tempfile.TemporaryDirectory() as out:
            started_s = time.process_time()
            options: dict[str, Any] = {"max_epochs": EPOCHS, **choice}
            report = train_logo_classifier(examples[choice["size"]], Path(out), **options)
            cpu_s = time.process_time() - started_s
            classifier = LogoClassifier.load(Path(out))
        started_s = time.process_time()
        chances = classifier.probabilities(frames[choice["size"]])
        frames_per_s = len(chances) / (time.process_time() - started_s)  # a busy machine does not lower this
        truth, found = later.truth.shots.logos, to_spans(chances, later.frame_times_s.tolist())
        hits = len(match(truth, found, TOLERANCE_S))
        wipes = Counts(hits, len(found) - hits, len(truth) - hits)
        extras = "".join(
            f", `--{name.replace('_', '-')}`" for name in ("synthetic", "paper_only") if name in choice
        )
        reports.append((report, wipes))
        print(
            f"| {report.model}{extras} | {report.input} "
            f"| {report.recall:.3f} | {report.precision:.3f} | {report.f1:.3f} | {frames_per_s:,.0f} "
            f"| {cpu_s:.0f} | {wipes.found}, {wipes.false}, {wipes.missed} |",
            flush=True,
        )

    targets = Targets()
    targets.at_least("default classifier, F1 of the next game's wipes (synthetic)", reports[0][1].f1, 0.99)
    targets.exit()


if __name__ == "__main__":
    main()
