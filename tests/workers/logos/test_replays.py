from itertools import accumulate, pairwise

from hypothesis import given
from hypothesis import strategies as st

from workers.logos.replays import LONGEST_REPLAY_S, Logo, find_replays
from workers.spans import Span

MATCH = Span(0, 3000)


def logos(*starts_s, **options):
    return [Logo(Span(start_s, start_s + 1), **options) for start_s in starts_s]


def test_replay_lies_between_its_wipes():
    assert find_replays(MATCH, logos(100, 112, 400, 440), [], []) == [(101, 112), (401, 440)]


def test_short_live_spell_between_two_replays_stays_live():
    assert find_replays(MATCH, logos(100, 110, 118, 128), [], []) == [(101, 110), (119, 128)]


def test_wipe_between_two_angles_joins_two_replays():
    assert find_replays(MATCH, logos(100, 108, 116), [], []) == [(101, 108), (109, 116)]


def test_missing_partner_does_not_invert_what_follows():
    assert find_replays(MATCH, logos(100, 150, 160, 210, 220), [], []) == [(151, 160), (211, 220)]


def test_lone_wipe_opens_a_replay_that_the_next_cut_ends():
    assert find_replays(MATCH, logos(100), [95, 101.5, 115, 120], [107]) == [(101, 115)]


def test_lone_closing_wipe_ends_a_replay_that_the_last_cut_began():
    assert find_replays(MATCH, logos(100, role=-0.8), [80, 90, 115], []) == [(90, 100)]


def test_lone_wipe_with_no_change_near_it_gives_no_replay():
    assert find_replays(MATCH, logos(100), [300], []) == []


def test_replay_runs_to_the_end_of_what_was_scanned_even_across_cuts():
    assert find_replays(Span(75, 150), logos(120), [90, 104, 110, 128, 140], []) == [(121, 150)]


def test_window_that_starts_inside_a_replay():
    found = find_replays(Span(75, 150), logos(80, 115, 130), [100, 106, 110], [122])
    assert found == [(75, 80), (116, 130)]


def test_dissolves_show_which_side_of_a_lone_wipe_is_the_replay():
    assert find_replays(Span(0, 20), logos(12), [17], [6]) == [(0, 12)]


def test_stray_graphic_opens_no_replay():
    assert find_replays(MATCH, [*logos(60, stray=True), *logos(100, 112)], [70], []) == [(101, 112)]


@given(st.lists(st.tuples(st.floats(2, 20), st.floats(80, 200)), max_size=10))
def test_well_separated_pairs_are_all_found(parts_s):
    starts_s = list(accumulate(1 + gap_s for replay_s, live_s in parts_s for gap_s in (live_s, replay_s)))
    expected = [(opener + 1, closer) for opener, closer in zip(starts_s[::2], starts_s[1::2], strict=True)]
    assert find_replays(MATCH, logos(*starts_s), [], []) == expected


@given(
    st.lists(st.tuples(st.floats(1.1, 90), st.floats(-1, 1), st.booleans()), max_size=8),
    st.lists(st.floats(0, 400)).map(sorted),
    st.lists(st.floats(0, 400)).map(sorted),
)
def test_replays_are_ordered_bounded_and_touch_a_wipe_without_holding_one(drawn, cuts, mixes):
    starts_s = list(accumulate(gap_s for gap_s, _, _ in drawn))
    wipes = [Logo(Span(at_s, at_s + 1), *rest) for at_s, (_, *rest) in zip(starts_s, drawn, strict=True)]
    stretch = Span(0, max(starts_s, default=0) + 20)
    replays = find_replays(stretch, wipes, cuts, mixes)
    assert all(one.end_s <= other.start_s for one, other in pairwise(replays))
    for replay in replays:
        assert stretch.start_s <= replay.start_s < replay.end_s <= stretch.end_s
        assert replay.duration_s <= LONGEST_REPLAY_S
        assert not any(replay.overlaps(logo.span) for logo in wipes)
        assert any(replay.start_s == logo.span.end_s or replay.end_s == logo.span.start_s for logo in wipes)
