from itertools import accumulate

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.scoreboard.history import SeenScore, score_changes


def changes(*runs):
    """Each run is a score and the seconds for which it is seen, twice a second."""
    scores = [score for score, seconds in runs for _ in range(round(2 * seconds))]
    return score_changes(SeenScore(index / 2, score) for index, score in enumerate(scores))


@given(
    st.lists(st.sampled_from([(1, 0), (0, 1)]), max_size=8), st.tuples(st.integers(0, 9), st.integers(0, 9))
)
def test_every_goal_is_kept_and_a_stray_frame_is_not(goals, stray):
    scores = list(accumulate(goals, lambda a, b: (a[0] + b[0], a[1] + b[1]), initial=(0, 0)))
    found = changes(*(run for score in scores for run in ((score, 10), (stray, 0.5), (score, 9.5))))
    assert [(c.score, c.video_s, c.last_seen_s) for c in found] == [
        (score, 20 * index, 20 * index + 19.5) for index, score in enumerate(scores)
    ]


@pytest.mark.parametrize(
    ("runs", "expected"),
    [
        ([((0, 0), 60), ((1, 0), 20), ((0, 0), 60)], [(0, 0), (1, 0), (0, 0)]),
        ([((0, 0), 60), ((1, 0), 2), ((0, 0), 60)], [(0, 0)]),
        ([((0, 0), 60), ((8, 0), 30), ((0, 0), 60)], [(0, 0)]),
        ([((1, 0), 60), ((7, 0), 9), ((2, 0), 60)], [(1, 0), (2, 0)]),
        ([((0, 0), 60), ((2, 1), 60)], [(0, 0), (2, 1)]),
        ([((0, 0), 10), ((1, 0), 1)], [(0, 0), (1, 0)]),
    ],
    ids=["disallowed", "flicker", "misread", "misread on the way", "goals edited out", "at the very end"],
)
def test_which_changes_count(runs, expected):
    assert [change.score for change in changes(*runs)] == expected
