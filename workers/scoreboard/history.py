"""From sightings of a score, some of them wrong, to its changes."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby
from typing import NamedTuple

from workers.scoreboard.fields import Score
from workers.scoreboard.result import ScoreChange

_SHORTEST_S = 0.15  # seen in frames at least this far apart, or it was a frame of an animation
_SHORTEST_UNDONE_S = 4  # nobody gives a goal and takes it back more quickly
_SHORTEST_LEAP_S = 2  # a score that no single goal explains has to stay this long


class SeenScore(NamedTuple):
    video_s: float
    score: Score


def goals_apart(one: Score, other: Score) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def score_changes(sightings: Iterable[SeenScore]) -> list[ScoreChange]:
    """The first score and each change that lasted."""
    runs = _joined(ScoreChange(seen.video_s, seen.score, seen.video_s) for seen in sorted(sightings))
    while doubtful := [index for index in range(len(runs)) if _is_doubtful(runs, index)]:
        del runs[min(doubtful, key=lambda index: _lasts_s(runs[index]))]
        runs = _joined(runs)
    return runs


def _lasts_s(run: ScoreChange) -> float:
    return run.last_seen_s - run.video_s


def _joined(runs: Iterable[ScoreChange]) -> list[ScoreChange]:
    groups = (list(group) for _, group in groupby(runs, lambda run: run.score))
    return [replace(group[0], last_seen_s=group[-1].last_seen_s) for group in groups]


def _is_doubtful(runs: list[ScoreChange], index: int) -> bool:
    run = runs[index]
    neighbours = [*runs[max(0, index - 1) : index], *runs[index + 1 : index + 2]]
    if not neighbours:
        return _lasts_s(run) == 0
    if _lasts_s(run) < _SHORTEST_S:
        return True
    steps = [goals_apart(run.score, other.score) for other in neighbours]
    if len(neighbours) == 2:
        direct = goals_apart(neighbours[0].score, neighbours[1].score)
        if direct <= 1 and max(steps) > 1:
            return min(steps) > 1 or _lasts_s(run) < min(map(_lasts_s, neighbours))
        if direct == 0:
            return _lasts_s(run) < _SHORTEST_UNDONE_S
    return min(steps) > 1 and _lasts_s(run) < _SHORTEST_LEAP_S
