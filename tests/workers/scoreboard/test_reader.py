from dataclasses import replace
from itertools import count

import numpy as np
import pytest

from tests.samples import sample
from tests.tools import program
from tests.workers.scoreboard.drawn import Film, clock
from workers.errors import InputError
from workers.scoreboard import watcher
from workers.scoreboard.reader import read_scoreboard
from workers.scoreboard.result import Scoreboard
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe
from workers.video.footage import Footage


def bug(clock_s, score="0-0", teams=("ARS", "LIV"), form="{:02}:{:02}"):
    return [[teams[0], score, teams[1], clock(clock_s, form)]]


def near(*values):
    return pytest.approx(values, abs=0.6)


def spans(found):
    return [(span.rate, span.start_s, span.end_s, span.offset_s) for span in found]


def scores(board):
    return [change.score for change in board.scores]


def test_a_generated_match_is_read_as_its_truth_says():
    recipe = Recipe(seed=17, period_minutes=(4, 4), disallowed_goals=1, adverts=1, edits=1, other_scores=1)
    match = Match(recipe)
    board, truth = read_scoreboard(match), match.truth.scoreboard
    assert board.teams == truth.teams
    assert [span.offset_s for span in board.clock] == near(*(span.offset_s for span in truth.clock))
    assert scores(board) == scores(truth)
    for found, true in zip(board.scores, truth.scores, strict=True):
        assert (found.video_s, found.last_seen_s) == near(true.video_s, true.last_seen_s)


def test_a_long_video_is_read_sparsely_and_mostly_at_keyframes():
    film = Film(1200, lambda t: bug(t + 700, "0-0" if t < 777.7 else "0-1"))
    fractions = []
    board = read_scoreboard(film, progress=fractions.append)
    assert spans(board.clock) == [near(1, 0, 1200, 700.3)]
    assert (board.scores[0].last_seen_s, board.scores[1].video_s) == near(777.6, 777.8)
    assert len(film.decoded_s) < 100
    assert np.isin(film.decoded_s, film.keyframe_times_s, invert=True).sum() <= 5
    assert fractions == sorted(fractions)
    assert fractions[-1] == 1


def test_an_advert_break_splits_the_clock_and_is_hidden():
    board = read_scoreboard(Film(200, lambda t: bug(t + 900) if t < 61 else [] if t < 131 else bug(t + 830)))
    assert spans(board.clock) == [near(1, 0, 61, 900.3), near(1, 131, 200, 830.3)]
    assert list(board.hidden) == [near(61, 131)]


def test_a_clock_held_for_added_time_has_a_second_one_beside_it():
    def rows(t):
        return bug(2660 + t) if t < 40 else [*bug(2700), ["+" + clock(t - 40, "{}:{:02}")]]

    board = read_scoreboard(Film(90, rows))
    assert [(span.rate, span.offset_s) for span in board.clock] == [near(1, 2660.3), (0, 2700)]
    assert [span.offset_s for span in board.added] == near(-39.7)


def test_a_countdown_has_rate_minus_1():
    assert spans(read_scoreboard(Film(30, lambda t: bug(1500 - t))).clock) == [near(-1, 0, 30, 1500)]


@pytest.mark.parametrize("offset_s", [580, 5980])
def test_a_clock_may_grow_a_digit(offset_s):
    board = read_scoreboard(Film(40, lambda t: bug(t + offset_s, form="{}:{:02}")))
    assert spans(board.clock) == [near(1, 0, 40, offset_s + 0.3)]


def test_a_tenth_goal_is_read():
    board = read_scoreboard(Film(60, lambda t: bug(t + 4000, "9-0" if t < 30 else "10-0")))
    assert scores(board) == [(9, 0), (10, 0)]


def test_a_scorebug_may_appear_late_and_move():
    film = Film(
        120, lambda t: bug(t + 700, "1-0") if t > 33 else [], lambda t: (30, 20) if t < 80 else (350, 310)
    )
    board = read_scoreboard(film)
    assert spans(board.clock) == [near(1, 33, 120, 700.3)]
    assert scores(board) == [(1, 0)]


def test_another_games_score_is_not_this_games():
    film = Film(100, lambda t: bug(t + 700, "1-0", ("MCI", "CHE")) if 40 < t < 65 else bug(t + 700))
    board = read_scoreboard(film)
    assert (scores(board), board.teams) == ([(0, 0)], ("ARS", "LIV"))


def test_teams_that_change_sides_keep_their_goals():
    film = Film(100, lambda t: bug(t + 700, "2-0") if t < 60 else bug(t + 700, "0-2", ("LIV", "ARS")))
    assert [(c.score, round(c.last_seen_s)) for c in read_scoreboard(film).scores] == [((2, 0), 100)]


def test_a_scorebug_laid_out_wrongly_at_first_is_put_right(monkeypatch):
    find, searches = watcher.find_scorebugs, count()

    def mistaken_once(*arguments):
        (found,) = find(*arguments)
        return [found if next(searches) else replace(found, score=replace(found.score, score=(8, 0)))]

    monkeypatch.setattr(watcher, "find_scorebugs", mistaken_once)
    board = read_scoreboard(Film(30, lambda t: bug(t + 700, "3-0")))
    assert [(change.video_s, change.score) for change in board.scores] == [(0, (3, 0))]


def test_a_sped_up_clip_has_a_score_and_no_clock():
    board = read_scoreboard(Film(5, lambda t: bug(1.8 * t + 700)))
    assert (board.clock, scores(board)) == ((), [(0, 0)])


def test_the_time_of_day_is_no_clock():
    assert read_scoreboard(Film(40, lambda t: [["20:45"]])) == Scoreboard()


@pytest.mark.parametrize("duration_s", [0.04, 0.08, 0.8])
def test_a_clip_of_a_few_frames_is_read(duration_s):
    board = read_scoreboard(Film(duration_s, lambda t: bug(t + 700)))
    assert ([span.offset_s for span in board.clock], scores(board)) == (near(700.3), [(0, 0)])


def test_footage_without_graphics_is_never_searched(monkeypatch):
    monkeypatch.setattr(watcher, "find_scorebugs", lambda *_: pytest.fail("searched"))
    assert read_scoreboard(Film(600, lambda t: [])) == Scoreboard()


def test_the_papers_method_reads_the_clock():
    program("tesseract")
    board = read_scoreboard(Film(4, lambda t: [[clock(t + 1234)]]), method="paper")
    assert ([span.offset_s for span in board.clock], board.scores) == (near(1234), ())


def test_the_papers_method_says_when_tesseract_is_missing(monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(InputError, match="tesseract"):
        read_scoreboard(Film(4, bug), method="paper")


def test_a_real_goal_changes_the_score():
    board = read_scoreboard(Footage([sample("footage/clips/benfica-porto-goal-score-change.mp4")]))
    assert [span.shown_s(4.444) for span in board.clock] == pytest.approx([3638], abs=1)
    assert scores(board) == [(0, 0), (1, 0)]
    assert 9.4 <= board.scores[1].video_s <= 10.6


def test_a_real_clock_too_small_to_read_is_not_misread():
    board = read_scoreboard(Footage([sample("footage/clips/palace-arsenal-live.mp4")]))
    assert scores(board) == [(0, 0)]
    assert [span for span in board.clock if abs(span.shown_s(3.48) - 225) > 2] == []
