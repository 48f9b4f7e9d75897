from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from workers.clipping.protocol import plan_clip, wiped_replays
from workers.clipping.rules import ClipRule, default_rule
from workers.errors import InputError
from workers.shots.result import Shots
from workers.spans import Span

GOAL = Span(100, 100)


def plan(style="short", event=GOAL, rule=None, duration_s=1000, next_event_s=1e9, **anchors):
    return plan_clip(
        event, Shots(**anchors), rule or ClipRule(), style, duration_s, next_event_s=next_event_s
    )


def replays(*spans):
    """Replays between wipes of one second."""
    logos = [wipe for start, end in spans for wipe in (Span(start - 1, start), Span(end, end + 1))]
    return {"replays": tuple(Span(*span) for span in spans), "logos": tuple(logos)}


@pytest.mark.parametrize(
    ("cuts", "expected"),
    [
        ((), (90, 125)),
        ((87.9, 95.1, 107.9, 125.1), (90, 125)),
        ((88, 95, 108, 125), (88, 125)),
        ((89, 93, 109, 118), (89, 118)),
        ((95, 108), (95, 108)),
    ],
)
@pytest.mark.parametrize("style", ["short", "full"])
def test_without_logos_the_clip_runs_from_the_earliest_cut_to_the_last_untrimmed(style, cuts, expected):
    assert plan(style, cuts=cuts) == (expected,)


def test_a_dissolve_is_a_scene_change_that_stays_outside_the_clip():
    assert plan(gradual=(Span(90.5, 91), Span(120, 120.5))) == ((91, 120),)


def test_full_ends_in_the_middle_of_the_last_logo():
    assert plan("full", cuts=(106, 112), **replays((120, 135))) == ((90, 135.5),)


@pytest.mark.parametrize(("cuts", "trim_s"), [((103, 106, 109), 106), ((103, 111), 108)])
def test_short_drops_the_celebration_from_the_first_cut_in_range(cuts, trim_s):
    assert plan(cuts=cuts, **replays((120, 135))) == ((90, trim_s), (119, 135.5))


@pytest.mark.parametrize(("last_cut_s", "resume_s"), [(116, 116), (111, 114)])
def test_a_lead_in_keeps_the_end_of_the_last_shot(last_cut_s, resume_s):
    segments = plan(rule=ClipRule(lead_in_s=5), cuts=(last_cut_s,), **replays((120, 135)))
    assert segments[1].start_s == resume_s


def test_an_early_replay_leaves_nothing_to_trim():
    assert plan(**replays((106, 120))) == ((90, 120.5),)


def test_logos_that_were_never_paired_follow_the_paper():
    assert plan(logos=(Span(119, 120), Span(135, 136))) == ((90, 108), (119, 135.5))


def test_a_lone_logo_trims_nothing_since_its_replay_may_lie_before_it():
    assert plan(logos=(Span(130, 131),)) == ((90, 130.5),)


def test_a_replay_with_one_wipe_is_kept_whole():
    assert plan(logos=(Span(119, 120),), replays=(Span(120, 133),)) == ((90, 108), (119, 133))
    assert plan(logos=(Span(133, 134),), replays=(Span(120, 133),)) == ((90, 108), (120, 133.5))


def test_a_replay_is_followed_past_the_search_and_into_its_next_angle():
    assert plan(**replays((140, 165), (168, 175), (200, 210)))[-1] == (139, 175.5)


def test_the_next_events_replay_is_left_alone():
    assert plan(next_event_s=135, **replays((115, 125), (145, 155)))[-1].end_s == 125.5
    assert plan(next_event_s=112, **replays((120, 140))) == ((90, 119),)


def test_a_clip_does_not_start_in_the_replay_before_it():
    assert plan(cuts=(89,), **replays((80, 96)))[0].start_s == 97


def test_static_ignores_every_anchor():
    assert plan("static", cuts=(89, 110), **replays((120, 135))) == ((90, 125),)


def test_cards_and_substitutions_have_their_own_rules():
    assert plan(rule=default_rule("yellow")) == ((88, 115),)
    assert plan(rule=default_rule("substitution"), **replays((112, 125))) == ((95, 111),)


@st.composite
def broadcasts(draw):
    edges = sorted(draw(st.sets(st.integers(1, 66), max_size=10)))
    spans = [(3 * start, 3 * end) for start, end in zip(edges[::2], edges[1::2], strict=False)]
    cuts = sorted(tenths / 10 for tenths in draw(st.sets(st.integers(1, 1999), max_size=30)))
    return Shots(cuts=tuple(cuts), **replays(*spans))


@given(
    shots=broadcasts(),
    start_s=st.floats(0, 199),
    length_s=st.sampled_from([0, 0, 20, 60]),
    style=st.sampled_from(["short", "full", "static"]),
    kind=st.sampled_from(["goal", "red", "substitution"]),
    next_after_s=st.floats(1, 200),
)
def test_every_plan_is_ordered_inside_the_video_and_shows_the_event(
    shots, start_s, length_s, style, kind, next_after_s
):
    event = Span(start_s, min(200, start_s + length_s))
    arguments = event, shots, default_rule(kind)
    next_event_s = event.end_s + next_after_s
    segments = plan_clip(*arguments, style, 200, next_event_s=next_event_s)
    edges = [edge for segment in segments for edge in segment]
    assert all(a < b for a, b in pairwise(edges))
    assert 0 <= edges[0] <= event.start_s <= event.end_s <= edges[1] <= edges[-1] <= 200
    if style != "static":
        assert not any(replay.start_s < edges[-1] < replay.end_s for replay in shots.replays)
        others = [replay.whole for replay in wiped_replays(shots) if replay.whole.start_s > next_event_s]
        assert not any(
            segment.overlaps(Span(other.start_s + 1, other.end_s)) for segment in segments for other in others
        )
        assert plan_clip(*arguments, "full", 200, next_event_s=next_event_s) == ((edges[0], edges[-1]),)


@pytest.mark.parametrize(
    "numbers",
    [
        {"start_latest_s": 13},
        {"end_latest_s": 7},
        {"trim_latest_s": 4},
        {"static_after_s": 0},
        {"search_s": -1},
    ],
)
def test_a_rule_that_makes_no_sense_is_refused(numbers):
    with pytest.raises(InputError):
        ClipRule(**numbers)
