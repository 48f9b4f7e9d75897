"""A whole match, from file to clips, against one plain decode. The match is synthetic."""

import argparse
import json
import tempfile
from pathlib import Path

from benchmarks.measure import WORK, Targets, plain_decode, touchline
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe
from workers.synthetic.truth import TrueEvent, read_truth

RECIPE = Recipe(
    seed=90,
    size=(1280, 720),
    period_minutes=(45, 45),
    goals=5,
    cards=3,
    substitutions=2,
    chances=12,
    pre_match_s=30,
    half_time_s=60,
    other_scores=1,
    clock="running",
)


def whole_match() -> Path:
    """The video, written on first use (about 25 minutes), with its truth and report beside it."""
    video = WORK / "match-90.mp4"
    return video if video.exists() else Match(RECIPE).write(video)


def _clips(
    targets: Targets, name: str, floor_s: float, expected: tuple[TrueEvent, ...], *options: object
) -> None:
    with tempfile.TemporaryDirectory() as out:
        cost = touchline("highlights", whole_match(), "--out", out, "--json", *options)
    result = json.loads(cost.output)
    print(f"{name}: {cost}; {len(result['clips'])} clips")
    targets.at_most(f"{name}, × one decode", cost.cpu_s / floor_s, 0.6)
    targets.at_most(f"{name}, peak MB", cost.peak_mb, 1000)
    shown = [(result["events"][clip["event"]], clip["segments"]) for clip in result["clips"]]
    covered = [
        any(
            event["kind"] == true.kind and any(a <= true.video_s < b for a, b in parts)
            for event, parts in shown
        )
        for true in expected
    ]
    targets.at_least(f"{name}, events in their clips", sum(covered), len(expected))
    targets.at_most(f"{name}, events given", len(result["events"]), len(expected))
    goals_s = [event["video_s"] for event, _ in shown if event["kind"] == "goal"]
    errors_s = [
        min((abs(at_s - true.video_s) for at_s in goals_s), default=1e9)
        for true in expected
        if true.kind == "goal"
    ]
    targets.at_most(f"{name}, worst goal error in s", max(errors_s), 3)


def main() -> None:
    parts = ["report", "no-report", "scoreboard", "shots"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--floor-s", type=float, help="the CPU time of a plain decode, if just measured here")
    options = parser.parse_args()
    video, targets = whole_match(), Targets()
    truth = read_truth(video)
    floor_s = options.floor_s or plain_decode(video).cpu_s
    print(f"One plain decode of {truth.duration_s / 60:.0f} minutes: {floor_s:.0f} s CPU", flush=True)
    if "report" in options.only:
        reported = tuple(event for event in truth.events if event.kind != "chance")
        _clips(targets, "With a report", floor_s, reported, "--report", video.with_suffix(".csv"))
    if "no-report" in options.only:
        _clips(targets, "With no report", floor_s, truth.goals)
    for command, limit in (("scoreboard", 0.15), ("shots", 1.3)):
        if command in options.only:
            cost = touchline(command, video, "--json")
            print(f"touchline {command}: {cost}")
            targets.at_most(f"touchline {command}, × one decode", cost.cpu_s / floor_s, limit)
    targets.exit()


if __name__ == "__main__":
    main()
