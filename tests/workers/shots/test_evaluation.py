from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.shots.evaluation import Counts, Scores, match, score, within
from workers.shots.result import Shots
from workers.spans import Span

spans = st.lists(
    st.builds(lambda start, length: Span(start, start + length), st.integers(0, 12), st.integers(0, 3)),
    max_size=5,
)


def instants(*times_s):
    return [Span(time_s, time_s) for time_s in times_s]


def near(first, second, tolerance_s):
    return first.start_s - tolerance_s <= second.end_s and second.start_s - tolerance_s <= first.end_s


@given(spans, spans, st.integers(0, 2))
def test_matching_is_one_to_one_and_as_large_as_any(truth, found, tolerance_s):
    pairs = match(truth, found, tolerance_s)
    fewer, more = sorted([truth, found], key=len)
    most = max(
        sum(near(*pair, tolerance_s) for pair in zip(fewer, order, strict=False))
        for order in permutations(more)
    )
    assert len(pairs) == len({label for label, _ in pairs}) == len({other for _, other in pairs}) == most
    assert all(near(truth[label], found[other], tolerance_s) for label, other in pairs)


def test_the_nearest_detection_is_the_one_matched():
    assert match(instants(10), instants(9.5, 10.1, 10.9), 0.96) == [(0, 1)]


@pytest.mark.parametrize(("frames_off", "found"), [(24, 1), (-24, 1), (25, 0), (-25, 0)])
def test_the_tolerance_is_24_frames(frames_off, found):
    assert score(Shots(cuts=(100.04,)), Shots(cuts=(100.04 + frames_off / 25,))).overall.found == found


def test_kinds_are_those_of_the_labels():
    truth = Shots(cuts=(10, 20), gradual=(Span(30, 31),), logos=(Span(40, 41), Span(50, 51)))
    found = Shots(cuts=(10, 30.5, 40, 41, 70), logos=(Span(59.8, 60.2),))
    scores = score(truth, found, other_s=[60])
    assert scores == Scores(
        overall=Counts(found=4, false=2, missed=2),
        abrupt=Counts(found=1, missed=1),
        gradual=Counts(found=1),
        logo=Counts(found=1, false=1, missed=1),
    )
    assert scores.all_kinds == Counts(3, 1, 2)
    assert (scores + scores).logo == Counts(2, 2, 2)


def test_ratios_follow_the_papers_definitions():
    counts = Counts(found=6, false=2, missed=4)
    assert (counts.precision, counts.recall, counts.f1) == (0.75, 0.6, pytest.approx(2 * 0.75 * 0.6 / 1.35))


def test_a_video_without_labels_has_only_false_detections():
    assert score(Shots(), Shots(cuts=(1,))) == Scores(overall=Counts(false=1))
    assert score(Shots(), Shots()).overall.f1 == 0


def test_within_drops_what_lies_outside_the_labelled_part():
    shots = Shots(cuts=(1, 15), gradual=(Span(12, 13), Span(19.9, 21)), logos=(Span(2, 3),))
    assert within(shots, Span(10, 20)) == Shots(cuts=(15,), gradual=(Span(12, 13),))
