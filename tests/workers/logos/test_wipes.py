import msgspec
import numpy as np
import pytest

from tests.workers.shots.films import Film, cut, in_frames, shot, shots_of, wipe
from workers.errors import InputError
from workers.logos.memory import MOST_WIPES, read_wipes, write_wipes
from workers.shots.finder import find_shots

FAINT = {"opacity": 0.6, "radius": 17}  # a small translucent badge
CLOSING = {"colour": (10, 190, 220), "text": "AX"}


def broadcast(styles, first_seed=0):
    """Shots of 3 s, with a wipe of 14 frames between each two."""
    frames = shot(first_seed, 75 + 14)
    for index, style in enumerate(styles, 1):
        frames = wipe(frames, shot(first_seed + index, 75 + 28), 14, **style)
    return frames


@pytest.mark.parametrize("style", [{}, {"opacity": 0.7}, {"radius": 26}])
@pytest.mark.parametrize("count", [2, 6, 20, 50])
def test_wipe_seen_once_is_a_logo_and_nothing_else(count, style):
    found = shots_of(wipe(shot(1, 50 + count), shot(2, 50 + count), count, **style))
    assert in_frames(found.logos) == [pytest.approx([50, 50 + count], abs=count // 7)]
    assert not found.cuts
    assert not found.gradual


def test_wipes_that_differ_still_bound_a_replay():
    found = shots_of(broadcast([{}, CLOSING]))
    assert found.replays == ((found.logos[0].end_s, found.logos[1].start_s),)


def test_faint_wipe_is_discovered_by_recurring_and_then_known_in_the_next_game():
    next_game = broadcast([FAINT], first_seed=21)
    assert not shots_of(next_game).logos

    found, wipes = find_shots(Film(broadcast([FAINT] * 6)))
    assert (len(found.logos), len(found.replays), found.cuts) == (6, 3, ())
    assert len(shots_of(next_game, known_wipes=wipes).logos) == 1


def test_remembered_closing_wipe_ends_a_replay_that_began_before_the_video():
    wipes = find_shots(Film(broadcast([{}, CLOSING] * 2))).wipes
    assert sorted(np.sign([known.role for known in read_wipes(wipes)])) == [-1, 1]

    clip = broadcast([CLOSING], first_seed=10)
    assert shots_of(clip).replays[0].start_s > 0
    found = shots_of(clip, known_wipes=wipes)
    assert found.replays == ((0, found.logos[0].start_s),)


def test_game_without_wipes_keeps_the_memory_and_one_sighting_adds_nothing():
    wipes = find_shots(Film(broadcast([{}, {}]))).wipes
    assert len(read_wipes(wipes)) == 1
    assert find_shots(Film(shot(5, 30)), known_wipes=wipes).wipes == wipes
    assert find_shots(Film(broadcast([CLOSING])), known_wipes=wipes).wipes == wipes


def test_recurring_caption_is_no_wipe():
    frames = shot(1, 500, 0.3)
    for start in range(40, 460, 50):
        frames[start : start + 20, 38:52] = (110, 30, 200)
        frames[start : start + 20, 42:48, ::5] = 255
    assert not shots_of(frames).logos


def test_recurring_short_shot_is_no_wipe():
    bench = shot(50, 300, 0)[..., ::-1]
    parts = [part for index in range(8) for part in (shot(index, 50), bench[index * 35 :][:35])]
    found = shots_of(cut(*parts, shot(9, 50)))
    assert (len(found.cuts), found.logos) == (16, ())


def test_memory_is_bounded():
    (known,) = read_wipes(find_shots(Film(broadcast([{}, {}]))).wipes)
    assert read_wipes(write_wipes([known] * 100)) == (known,) * MOST_WIPES


@pytest.mark.parametrize(
    "data",
    [
        b"not wipes",
        msgspec.msgpack.encode({"type": "wipes-0", "wipes": []}),
        msgspec.msgpack.encode({"type": "wipes-1", "wipes": [{"signature": {"frames": bytes(2000)}}]}),
    ],
    ids=["garbage", "other format", "part of a frame"],
)
def test_damaged_memory_is_refused_with_advice(data):
    with pytest.raises(InputError, match="remembered wipes are damaged"):
        find_shots(Film(shot(1, 5)), known_wipes=data)


def test_stray_frame_at_a_splice_is_a_transition_but_opens_no_replay():
    found = shots_of(cut(shot(1, 40), 255 - shot(5, 1), shot(2, 40)))
    assert (in_frames(found.gradual), found.logos, found.replays) == ([[40, 41]], (), ())
