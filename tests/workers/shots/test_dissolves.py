import numpy as np
import pytest

from tests.workers.shots.films import cut, dissolve, in_frames, shot, shots_of


def close_to(start, count):
    return pytest.approx([start, start + count], abs=1 + count // 6)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("count", [2, 5, 12, 25, 50])
def test_dissolve_between_moving_shots_is_one_gradual_transition(count, seed):
    found = shots_of(dissolve(shot(seed, 40 + count), shot(seed + 1, 40 + count), count))
    assert in_frames(found.gradual) == [close_to(40, count)]
    assert not found.cuts
    assert not found.logos


@pytest.mark.parametrize("level", [0, 255])
def test_fade_out_and_in_again_is_one_transition(level):
    blank = np.full_like(shot(0, 28), level)
    found = shots_of(dissolve(dissolve(shot(1, 52), blank, 12), shot(2, 52), 12))
    assert in_frames(found.gradual) == [close_to(40, 28)]
    assert not found.cuts
    assert not found.logos


def test_fades_at_the_ends_of_the_video_are_found():
    frames = shot(1, 100) * np.interp(range(100), [0, 20, 79, 99], [0, 1, 1, 0]).reshape(-1, 1, 1, 1)
    assert in_frames(shots_of(frames).gradual) == [close_to(0, 20), close_to(80, 20)]


def test_dissolve_soon_after_a_cut_leaves_the_cut():
    found = shots_of(cut(shot(1, 40), dissolve(shot(2, 18), shot(3, 50), 8)))
    assert in_frames(found.cuts) == [40]
    assert in_frames(found.gradual) == [close_to(50, 8)]


def test_fade_through_black_to_a_plain_title_card_is_one_transition():
    card = np.full_like(shot(0, 50), (60, 170, 30))
    card[:, 25:28, 35:60] = 255
    share = np.abs(np.linspace(-1, 1, 16)).reshape(-1, 1, 1, 1)
    found = shots_of(
        cut(shot(1, 48) * np.pad(share[:8], ((40, 0), *[(0, 0)] * 3), "edge"), card[:8] * share[8:], card)
    )
    assert in_frames(found.gradual) == [close_to(41, 14)]
    assert not found.logos
