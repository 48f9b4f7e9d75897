from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe
from workers.synthetic.truth import read_truth
from workers.video.footage import Footage
from workers.video.frames import Box

BUSY = Recipe(
    size=(320, 180),
    period_minutes=(5, 5),
    goals=2,
    disallowed_goals=1,
    cards=1,
    substitutions=1,
    chances=1,
    adverts=1,
    edits=1,
    other_scores=1,
)
SHORT = Recipe(size=(160, 90), fps=29.97, period_minutes=(1,), goals=0, chances=1, pre_match_s=0)


def difference(one, other):
    return np.abs(one.astype(int) - other).mean()


def test_a_seed_always_gives_the_same_match_and_another_seed_another():
    first, again, other = (Match(replace(BUSY, seed=seed)) for seed in (1, 1, 2))
    pictures = [next(match.frames_at([60])).rgb() for match in (first, again, other)]
    assert first.truth == again.truth != other.truth
    assert difference(pictures[0], pictures[1]) == 0 < difference(pictures[0], pictures[2])


@settings(max_examples=40)
@given(st.integers(0, 999), st.sampled_from([12, 25, 29.97, 50]))
def test_the_truth_holds_what_was_asked_for_and_agrees_with_the_scorebug(seed, fps):
    match = Match(replace(BUSY, seed=seed, fps=fps))
    truth = match.truth
    assert (len(truth.goals), len(truth.events), len(truth.breaks), len(truth.claims())) == (2, 6, 2, 4)
    assert len(truth.shots.logos) == 2 * len(truth.shots.replays)
    assert all(a.start_s < b.start_s for a, b in pairwise(match.script.takes))
    assert sum(truth.scoreboard.scores[-1].score) == 2
    for change in truth.scoreboard.scores:
        assert match.display(change.video_s).score == match.display(change.last_seen_s).score == change.score
    for span in truth.scoreboard.clock:
        if display := match.display(middle_s := (span.start_s + span.end_s) / 2):
            assert display.clock_s == pytest.approx(span.shown_s(middle_s) - 0.5, abs=0.51)


@pytest.mark.parametrize("seed", range(4))
def test_a_crop_is_that_part_of_the_picture(seed):
    match, box = Match(replace(BUSY, seed=seed)), Box(13, 5, 250, 170)
    for frame in match.frames_at(take.start_s + 0.1 for take in match.script.takes):
        assert difference(frame.crop(box), frame.rgb()[5:170, 13:250]) < 0.3


def test_the_picture_jumps_at_each_true_cut():
    match = Match(BUSY)
    for cut_s in match.truth.shots.cuts:
        earlier, before, after = (frame.gray((32, 18)) for frame in match.frames(cut_s - 0.08, cut_s + 0.04))
        assert difference(before, after) > difference(earlier, before)


def test_a_single_camera_has_no_cuts_and_no_graphics():
    truth = Match(replace(BUSY, single_camera=True)).truth
    assert (truth.shots.cuts, truth.shots.logos, truth.scoreboard.scores) == ((), (), ())
    assert len(truth.goals) == 2


def test_too_much_for_the_periods_is_refused():
    with pytest.raises(ValueError, match="cannot hold"):
        Match(Recipe(goals=9))


def test_the_file_holds_the_same_frames_the_roar_and_can_be_another_matchs_play(tmp_path):
    match = Match(SHORT)
    video = match.write(tmp_path / "game.mp4")
    footage, truth = Footage([video]), read_truth(video)
    assert truth == match.truth
    assert footage.frame_times_s == pytest.approx(match.frame_times_s, abs=0.002)
    assert footage.keyframe_times_s == pytest.approx(match.keyframe_times_s, abs=0.002)
    times_s = [cut_s + 0.01 for cut_s in truth.shots.cuts]
    for stored, drawn in zip(footage.frames_at(times_s), match.frames_at(times_s), strict=True):
        assert difference(stored.gray(), drawn.gray()) < 10
    loudness_db = footage.loudness_db()
    assert loudness_db[int(truth.roars[0].start_s) + 1] > np.median(loudness_db) + 2

    borrowed = Match(replace(SHORT, seed=7, play=tmp_path, scorebug=False))
    assert difference(next(borrowed.frames_at([2])).gray(), next(footage.frames_at([2])).gray()) < 4
