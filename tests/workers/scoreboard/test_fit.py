import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.scoreboard.fit import Reading, fit_clock


def readings(times_s, shown):
    return [Reading(float(video_s), math.floor(shown(video_s))) for video_s in times_s]


@given(
    offset_s=st.floats(0, 5000),
    rate=st.sampled_from([1, -1]),
    misread=st.dictionaries(st.integers(1, 58), st.integers(0, 8000), max_size=12),
)
def test_misreadings_do_not_move_the_line(offset_s, rate, misread):
    true = readings(np.arange(60) * 7.3, lambda video_s: 500 + offset_s + rate * video_s)
    seen = [Reading(r.video_s, misread[i] + 97 * i) if i in misread else r for i, r in enumerate(true)]
    (span,) = fit_clock(seen)
    assert (span.rate, span.start_s, span.end_s) == (rate, 0, true[-1].video_s)
    assert span.offset_s == pytest.approx(500 + offset_s, abs=0.5)


@given(st.lists(st.tuples(st.integers(20, 400), st.integers(3, 55)), min_size=1, max_size=6))
def test_each_edit_starts_a_span(pieces):
    seen, expected, start_s, offset_s = [], [], 0, 0
    for length_s, jump_s in pieces:
        offset_s += jump_s
        seen += [Reading(video_s, video_s + offset_s) for video_s in range(start_s, start_s + length_s, 4)]
        expected.append((start_s, offset_s + 0.5))
        start_s += length_s
    assert [(span.start_s, span.offset_s) for span in fit_clock(seen)] == expected


@given(
    st.lists(st.tuples(st.floats(0, 100), st.integers(0, 120)), max_size=60, unique_by=lambda pair: pair[0])
)
def test_spans_never_overlap(pairs):
    edges_s = [
        edge_s for span in fit_clock(map(Reading._make, pairs)) for edge_s in (span.start_s, span.end_s)
    ]
    assert edges_s == sorted(edges_s)


@given(speed=st.floats(1.45, 6) | st.floats(0.3, 0.6), phase_s=st.floats(0, 1))
def test_footage_at_another_speed_gives_no_span(speed, phase_s):
    times_s = np.arange(0, 5 if speed > 1 else 12, 0.2)
    assert fit_clock(readings(times_s, lambda video_s: 900 + phase_s + speed * video_s)) == []


def test_a_stoppage_is_a_span_of_rate_0():
    seen = readings(range(0, 300, 2), lambda video_s: min(video_s, 100) + max(0, video_s - 160))
    assert [(span.rate, round(span.offset_s - 0.1)) for span in fit_clock(seen)] == [
        (1, 0),
        (0, 100),
        (1, -60),
    ]


def test_a_digit_misread_for_ten_minutes_is_no_break():
    seen = readings(range(3600, 5400, 15), lambda video_s: video_s - 3000 * (4200 <= video_s < 4800))
    assert [(span.start_s, span.end_s) for span in fit_clock(seen)] == [(3600, 5385)]


def test_two_readings_are_too_few():
    assert fit_clock([Reading(0, 10), Reading(30, 40)]) == []
