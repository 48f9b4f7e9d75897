"""Twenty synthetic broadcasts, with no report: every goal within 3 s, no false goal, and their wipes.

Development uses seeds below 1000, so the scorebugs and wipes drawn for the default seeds are new ones,
though they come from the same families of layouts and shapes.
"""

import argparse
import tempfile
from dataclasses import replace
from pathlib import Path

from benchmarks.measure import WORK, Targets
from workers.pipeline.analysis import analyse
from workers.pipeline.game import GameInput
from workers.shots.evaluation import match, score
from workers.shots.result import Shots
from workers.spans import Span
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe
from workers.synthetic.truth import read_truth

_TOLERANCE_S = 3
_WIPE_TOLERANCE_S = 0.2
_TWISTS = (
    Recipe(cards=1, chances=1),
    Recipe(other_scores=1, substitutions=1, sound=False),
    Recipe(goals=1, disallowed_goals=1),
    Recipe(adverts=1, edits=1),
    Recipe(late_join_s=20, chances=1),
)


def broadcast(seed: int) -> Path:
    video = WORK / "broadcasts" / f"{seed}.mp4"
    return video if video.exists() else Match(replace(_TWISTS[seed % len(_TWISTS)], seed=seed)).write(video)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first-seed", type=int, default=5000)
    parser.add_argument("--count", type=int, default=20)
    options = parser.parse_args()
    errors_s, wipes = [], []
    missed = false = wrong_sides = unsure = 0
    for seed in range(options.first_seed, options.first_seed + options.count):
        video = broadcast(seed)
        truth = read_truth(video)
        game = GameInput((video,), period_minutes=truth.period_minutes, teams=truth.teams)
        with tempfile.TemporaryDirectory() as cache:
            events = [highlight.event for highlight in analyse(game, cache=Path(cache)).highlights]
            shots = analyse(game, cache=Path(cache), full_pass=True).shots
        true_s = [goal.video_s for goal in truth.goals]
        found = [event for event in events if event.kind == "goal"]
        found_s = [event.video_s or 0 for event in found]
        pairs = _pairs(true_s, found_s)
        errors_s += [abs(true_s[true] - found_s[ours]) for true, ours in pairs.items()]
        missed, false = missed + len(true_s) - len(pairs), false + len(found) - len(pairs)
        wrong_sides += sum(truth.goals[true].side != found[ours].side for true, ours in pairs.items())
        unsure += sum(event.needs_review for event in found)
        # Wipes against wipes alone: one that is taken for a cut is a miss.
        wipes.append(
            score(Shots(logos=truth.shots.logos), Shots(logos=shots.logos), _WIPE_TOLERANCE_S).overall
        )
        print(
            f"{seed}: goals at {_listed(true_s)}, found at {_listed(found_s)}; wipes {wipes[-1]}", flush=True
        )
    print(f"{len(errors_s)} goals within {_TOLERANCE_S} s, the worst {max(errors_s, default=0):.1f} s out")
    print(f"{wrong_sides} for the wrong side, {unsure} marked for review; wipes {sum(wipes[1:], wipes[0])}")
    targets = Targets()
    targets.at_most("Goals missed", missed, 0)
    targets.at_most("False goals", false, 0)
    targets.at_least("Wipe F1", sum(wipes[1:], wipes[0]).f1, 0.99)
    targets.exit()


def _pairs(true_s: list[float], found_s: list[float]) -> dict[int, int]:
    pairs = match([Span(at_s, at_s) for at_s in true_s], [Span(at_s, at_s) for at_s in found_s], _TOLERANCE_S)
    return dict(pairs)


def _listed(times_s: list[float]) -> str:
    return ", ".join(f"{video_s:.1f}" for video_s in times_s) or "none"


if __name__ == "__main__":
    main()
