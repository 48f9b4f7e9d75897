"""Turns the scores that a scorebug showed into goals."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from workers.scoreboard.result import ScoreChange
from workers.timeline.clocks import format_time

_BRIEF_S = 12  # a flash from another game is over by then, and no review is that quick
_LONGEST_REVIEW_S = 420  # a score that falls later than this is a recap or a correction, not a decision
_MOST_UNSEEN_GOALS = 3  # a larger leap is another game


@dataclass(frozen=True)
class ScoredGoal:
    position: int  # 0 for the side that the scorebug shows first, else 1
    score: tuple[int, int]  # after it, in screen order
    old_score_s: float  # when the score before it was last seen
    new_score_s: float  # when the new one was first seen
    earliest_s: float = 0  # when the goal before it was on the scorebug
    taken_back_s: float | None = None
    alone: bool = True  # False when the score leapt by several goals


def find_goals(changes: Sequence[ScoreChange]) -> tuple[list[ScoredGoal], list[str]]:
    """The goals, disallowed ones too, and notices about changes that no goal explains."""
    shown = _without_flashes(changes)
    goals: list[ScoredGoal] = []
    notices = []
    standing = shown[0] if shown else None
    for index, change in enumerate(shown):
        assert standing
        gained = _gain(standing.score, change.score)
        recent = [
            number
            for number, goal in enumerate(goals)
            if goal.score == standing.score
            and goal.taken_back_s is None
            and change.video_s - goal.new_score_s < _LONGEST_REVIEW_S
        ]
        last = goals[recent[-1]] if recent else None
        if gained == (0, 0):
            pass
        elif sorted(gained) == [0, 1]:
            earliest_s = goals[-1].new_score_s if goals else 0
            goals.append(
                ScoredGoal(gained.index(1), change.score, standing.last_seen_s, change.video_s, earliest_s)
            )
        elif last and gained[last.position] == -1 and gained[1 - last.position] == 0:
            goals[recent[-1]] = replace(last, taken_back_s=change.video_s)
        elif any(later.score == standing.score for later in shown[index:]):
            continue  # another game, or a recap of this one
        elif last and gained[last.position] == -1 and gained[1 - last.position] == 1:
            goals[recent[-1]] = replace(last, position=1 - last.position, score=change.score)  # a slip
        elif _is_brief(change):
            continue
        elif min(gained) >= 0 and sum(gained) <= _MOST_UNSEEN_GOALS:
            goals += [
                ScoredGoal(position, change.score, standing.last_seen_s, change.video_s, alone=False)
                for position in (0, 1)
                for _ in range(gained[position])
            ]
        else:
            notices.append(
                f"The score goes from {format_score(standing.score)} to {format_score(change.score)} at "
                f"{format_time(change.video_s)}, which no goal explains. Check the goals before that time."
            )
        standing = change
    return goals, notices


def format_score(score: tuple[int, int]) -> str:
    return f"{score[0]}–{score[1]}"


def _gain(before: tuple[int, int], after: tuple[int, int]) -> tuple[int, int]:
    return after[0] - before[0], after[1] - before[1]


def _is_brief(change: ScoreChange) -> bool:
    return change.last_seen_s - change.video_s < _BRIEF_S


def _without_flashes(changes: Sequence[ScoreChange]) -> list[ScoreChange]:
    """Drop each brief score that interrupts another one, the briefest first."""
    shown = list(changes)
    while flashes := [
        (shown[index].last_seen_s - shown[index].video_s, index)
        for index in range(1, len(shown) - 1)
        if _is_brief(shown[index]) and shown[index - 1].score == shown[index + 1].score
    ]:
        _, index = min(flashes)
        shown[index - 1 : index + 2] = [replace(shown[index - 1], last_seen_s=shown[index + 1].last_seen_s)]
    return shown
