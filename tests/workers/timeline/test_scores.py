import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.scoreboard.result import ScoreChange
from workers.timeline.scores import find_goals
from workers.timeline.sides import home_is_first


def shown(*parts):
    """Scores with how many seconds each stays on."""
    changes, now_s = [], 0
    for text, length_s in parts:
        changes.append(ScoreChange(now_s, tuple(map(int, text.split("-"))), now_s + length_s - 0.5))
        now_s += length_s
    return changes


def goals(*parts):
    return [(goal.position, goal.new_score_s, goal.taken_back_s) for goal in find_goals(shown(*parts))[0]]


def test_the_first_score_seen_is_no_goal():
    assert goals(("2-1", 500)) == goals() == []


def test_a_change_just_before_the_video_ends_is_a_goal():
    assert goals(("0-0", 10), ("1-0", 1.5)) == [(0, 10, None)]


def test_a_score_that_goes_back_is_disallowed_and_can_be_scored_again():
    assert goals(("0-0", 100), ("0-1", 90), ("0-0", 60), ("0-1", 500)) == [(1, 100, 190), (1, 250, None)]


@pytest.mark.parametrize("other", [("2-0", 8), ("0-0", 8), ("3-2", 30), ("2-1", 25)])
def test_another_games_score_is_nothing(other):
    assert goals(("0-0", 100), ("1-0", 100), other, ("1-0", 100)) == [(0, 100, None)]


def test_another_games_score_just_before_a_goal_does_not_hide_it():
    assert goals(("0-0", 100), ("3-1", 8), ("1-0", 100)) == [(0, 108, None)]


def test_a_recap_at_half_time_repeats_no_goal():
    game = ("0-0", 300), ("1-0", 900), ("2-0", 1500)
    assert goals(*game, ("0-0", 20), ("1-0", 40), ("2-0", 2000)) == goals(*game)


def test_a_goal_put_on_the_wrong_side_is_moved():
    assert goals(("0-0", 100), ("1-0", 20), ("0-1", 500)) == [(1, 100, None)]


def test_a_leap_gives_each_goal_with_a_doubt():
    found, _ = find_goals(shown(("0-0", 100), ("1-1", 500)))
    assert [(goal.position, goal.alone) for goal in found] == [(0, False), (1, False)]


def test_a_lasting_change_that_no_goal_explains_is_reported():
    found, notices = find_goals(shown(("3-1", 900), ("0-0", 500), ("1-0", 100)))
    assert [goal.score for goal in found] == [(1, 0)]
    assert "from 3–1 to 0–0 at 15:00" in notices[0]


@given(
    st.lists(
        st.tuples(st.integers(0, 1), st.none() | st.tuples(st.integers(0, 5), st.integers(0, 5))), max_size=8
    )
)
def test_brief_graphics_never_change_the_goals(steps):
    score, parts = [0, 0], [("0-0", 100)]
    for position, flash in steps:
        score[position] += 1
        parts.append(("{}-{}".format(*score), 60))
        if flash and list(flash) != score:
            parts += [("{}-{}".format(*flash), 6), parts[-1]]
    assert [(position, back_s) for position, _, back_s in goals(*parts)] == [
        (step[0], None) for step in steps
    ]


@pytest.mark.parametrize(
    ("printed", "teams", "expected"),
    [
        (("MCI", "MUN"), ("Manchester City", "Manchester United"), True),
        (("BAR", "RMA"), ("Real Madrid", "FC Barcelona"), False),
        (("", "LIV"), ("Bournemouth", "Liverpool"), True),
        (("HOME", "GUEST"), ("Northgate", "Valley"), None),
        (("NOR", "VAL"), ("", ""), None),
        (None, ("Northgate", "Valley"), None),
    ],
)
def test_the_scorebugs_names_tell_its_order_or_nothing(printed, teams, expected):
    assert home_is_first(printed, teams) is expected
