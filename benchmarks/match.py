"""A whole match, from file to clips, against one plain decode. The match is synthetic."""

from pathlib import Path

from benchmarks.measure import WORK
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe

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
