import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.datasets.halves import Mark, place
from workers.errors import InputError
from workers.spans import Span

HALVES = [Span(30, 2800), Span(3700, 6500)]


def placed(*times_s, periods=HALVES, **more):
    return place([Mark(video_s, "soccer-ball", "Goal", **more) for video_s in times_s], periods, 2, 9000)


def places(result):
    return [label[:2] for label in result.labels]


@settings(max_examples=80, derandomize=True)
@given(st.lists(st.floats(30, 3697) | st.floats(3700, 8999), max_size=6))
def test_a_position_points_at_its_own_picture_within_its_half(times_s):
    result = placed(*times_s)
    for video_s, label in zip(sorted(times_s), result.labels, strict=True):
        half = result.halves[label.half - 1]
        assert half.start_s + label.position_ms / 1000 == pytest.approx(video_s, abs=0.001)
        assert half.start_s <= video_s < half.end_s
    assert result.halves[0].end_s <= result.halves[1].start_s == 3700


def test_a_game_that_fits_has_no_notes():
    result = placed(90.5, 3800)
    assert (places(result), result.halves, result.notes) == ([(1, 60_500), (2, 100_000)], (*HALVES,), ())


@pytest.mark.parametrize(
    ("result", "expected", "note"),
    [
        (placed(3699), [(2, 0)], "moved to it (1)"),
        (placed(2812), [(1, 2_782_000)], "Half 1 runs on for 01:00"),
        (placed(10, periods=[Span(-120, 2800), HALVES[1]]), [(1, 10_000)], "Half 1 starts 02:00 after"),
        (placed(2810, periods=[HALVES[0], Span(2500, 6000)]), [(2, 10_000)], "Half 2 starts 05:00 after"),
        (placed(50, 7000, periods=[*HALVES, Span(6800, 7700)]), [(1, 20_000)], "with its events (1)"),
    ],
)
def test_each_way_of_fitting_a_game_is_noted(result, expected, note):
    assert places(result) == expected
    assert [note in each for each in result.notes] == [True]


def test_a_label_stays_in_the_half_that_its_data_set_gave():
    assert places(placed(99.5, periods=[Span(0, 100), Span(100, 200)], half=1)) == [(1, 99_500)]


@pytest.mark.parametrize(
    ("video_s", "periods", "words"),
    [(27, HALVES, "before its half's kick-off"), (8000, [Span(0, 50), Span(60, 99)], "over two hours")],
)
def test_an_event_outside_any_half_is_refused(video_s, periods, words):
    with pytest.raises(InputError, match=words):
        placed(video_s, periods=periods)
