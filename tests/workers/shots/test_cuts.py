import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workers.shots.films import FPS, Film, cut, in_frames, shot, shots_of
from workers.shots.finder import find_shots
from workers.shots.result import Shots


@settings(max_examples=15)
@given(st.integers(0, 1000), st.lists(st.integers(12, 40), min_size=2, max_size=4), st.floats(0, 3))
def test_every_cut_is_found_to_the_frame(seed, lengths, speed):
    found = shots_of(cut(*(shot(seed + index, length, speed) for index, length in enumerate(lengths))))
    assert in_frames(found.cuts) == np.cumsum(lengths[:-1]).tolist()
    assert not found.gradual
    assert not found.logos


def test_cut_between_two_fast_pans_is_found():
    assert in_frames(shots_of(cut(shot(1, 30, 9), shot(2, 30, 9))).cuts) == [30]


def test_jump_to_another_view_from_the_same_camera_is_a_cut():
    pan = shot(3, 260, 1)
    assert in_frames(shots_of(cut(pan[:30], pan[200:230])).cuts) == [30]


def test_cut_is_found_between_black_bars():
    frames = np.pad(cut(shot(1, 30), shot(2, 30)), ((0, 0), (0, 0), (70, 70), (0, 0)))
    assert in_frames(shots_of(frames).cuts) == [30]


def test_cut_has_its_frames_own_time_when_the_rate_varies():
    times_s = np.cumsum(np.random.default_rng(0).uniform(0.02, 0.07, 60))
    times_s -= times_s[0]
    assert find_shots(Film(cut(shot(1, 30), shot(2, 30)), times_s)).shots.cuts == (times_s[30],)


@pytest.mark.parametrize("repeats", [2, 3])
def test_repeated_frames_make_no_cut_and_hide_none(repeats):
    frames = np.repeat(cut(shot(1, 25, 6), shot(2, 25, 6)), repeats, axis=0)
    assert shots_of(frames) == Shots(cuts=(25 * repeats / FPS,))


def whip_pan(seed):
    return shot(seed, 70, np.pad(26 * np.hanning(14), 28) + 0.3)


def shaking(seed):
    return shot(seed, 70, shake=5)


def flash(seed):
    frames = shot(seed, 70)
    frames[35:37] = frames[35:37] * 1.3 + np.reshape([110, 50], (2, 1, 1, 1))
    return frames


def damaged_frame(seed):
    frames = shot(seed, 70)
    frames[35] = 128
    return frames


def dimming(seed):
    return shot(seed, 70) * np.interp(range(70), [30, 38], [1, 0.5]).reshape(-1, 1, 1, 1)


def passer_by(seed):
    frames = shot(seed, 70)
    for index in range(12):
        frames[30 + index, :, max(0, 13 * index - 55) : 13 * index] = (25, 25, 60)
    return frames


def banner(seed):
    frames = shot(seed, 90)
    frames[25:65, 41:52, 4:92] = (20, 20, 110)
    frames[25:65, 44:49, 8:88:4] = 255
    return frames


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("film", [whip_pan, shaking, flash, damaged_frame, dimming, passer_by, banner])
def test_what_happens_within_a_shot_is_no_transition(film, seed):
    assert shots_of(film(seed)) == Shots()
