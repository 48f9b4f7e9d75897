from dataclasses import replace

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workers.pipeline.perfect import analysed
from workers.clipping.rules import ClipRule
from workers.pipeline.game import GameInput
from workers.pipeline.interpretation import interpret
from workers.pipeline.outputs import clip_name, reel_order
from workers.scoreboard.result import Scoreboard, ScoreChange
from workers.shots.result import Shots
from workers.spans import Span, merge
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe
from workers.timeline.events import Claim
from workers.timeline.evidence import Evidence, View
from workers.timeline.kinds import KINDS

BUSY = Recipe(
    period_minutes=(7, 7), goals=3, disallowed_goals=1, cards=2, substitutions=1, chances=3, other_scores=1
)
MATCH = Match(replace(BUSY, seed=2, clock="running"))
TRUTH = MATCH.truth
GOAL = TRUTH.goals[0]


def events(analysis, *kinds):
    return [h.event for h in analysis.highlights if not kinds or h.event.kind in kinds]


def covers(highlight, span):
    return any(part.start_s <= span.start_s and span.end_s <= part.end_s for part in highlight.segments)


@pytest.mark.parametrize(
    "changes", [{}, {"sound": False}, {"wipes": False}, {"adverts": 1, "edits": 1, "late_join_s": 30}]
)
def test_the_scorebug_alone_gives_every_goal_within_three_seconds(changes):
    for seed in range(12):
        match = Match(replace(BUSY, seed=seed, **changes))
        analysis = analysed(match)
        true = [event for event in match.truth.events if "goal" in event.kind]
        assert [(e.kind, e.side) for e in events(analysis)] == [(e.kind, e.side) for e in true]
        assert [e.video_s for e in events(analysis)] == pytest.approx([e.video_s for e in true], abs=3)
        assert len(analysis.breaks) == len(match.truth.breaks)


def test_a_goals_clip_holds_the_goal_and_its_whole_replay_and_no_other():
    for seed in range(12):
        match = Match(replace(BUSY, seed=seed))
        highlights = [h for h in analysed(match).highlights if h.event.kind == "goal"]
        for true, highlight in zip(match.truth.goals, highlights, strict=True):
            assert covers(highlight, Span(true.video_s - 2, true.video_s + 1))
            assert covers(highlight, true.replay)
            assert highlight.segments[-1].end_s < true.replay.end_s + 2


@pytest.mark.parametrize(
    "changes", [{}, {"period_minutes": (6, 6, 3, 3)}, {"scorebug": False}, {"single_camera": True}]
)
def test_every_report_row_is_inside_its_window_and_its_clip(changes):
    for seed in range(12):
        match = Match(replace(BUSY, seed=seed, **changes))
        truth = match.truth
        kickoffs_s = (
            {} if truth.scoreboard.clock else {period.number: period.kickoff_s for period in truth.periods}
        )
        by_key = {
            h.event.key: h for h in analysed(match, claims=truth.claims(), kickoffs_s=kickoffs_s).highlights
        }
        for claim in truth.claims():
            true, highlight = truth.events[int(claim.key.removeprefix("row-")) - 1], by_key[claim.key]
            assert covers(highlight, Span(true.video_s, true.video_s))
            assert highlight.event.window.start_s - 1 <= true.video_s <= highlight.event.window.end_s + 1
            if highlight.event.needs_review:
                assert covers(highlight, highlight.event.window)


def test_a_single_camera_leaves_a_reported_goal_at_its_whole_minute():
    match = Match(Recipe(seed=1, period_minutes=(9,), goals=1, single_camera=True))
    kickoffs_s = {1: match.truth.periods[0].kickoff_s}
    (event,) = events(analysed(match, claims=match.truth.claims(), kickoffs_s=kickoffs_s))
    assert event.needs_review
    assert event.window.duration_s >= 60


def test_only_the_video_round_events_is_searched():
    analysis = analysed(Match(Recipe(seed=3, period_minutes=(45, 45), goals=3)))
    assert 0 < sum(span.duration_s for span in analysis.searched) < 3 * 150


def test_static_clips_of_tags_search_nothing():
    analysis = analysed(MATCH, scoreboard=Scoreboard(), claims=(Claim("goal", video_s=50),), style="static")
    assert analysis.searched == ()
    assert analysis.highlights[0].segments == ((40, 75),)


def test_a_leagues_rule_replaces_the_default():
    rules = {"goal": ClipRule(static_before_s=3, static_after_s=4)}
    claims = (Claim("goal", video_s=50),)
    analysis = analysed(MATCH, scoreboard=Scoreboard(), claims=claims, style="static", rules=rules)
    assert analysis.highlights[0].segments == ((47, 54),)


@pytest.mark.parametrize("off_s", [-6, 0.4, 25])
def test_a_tag_and_a_score_change_are_one_event_at_the_tags_time(off_s):
    goals = events(analysed(MATCH, claims=(Claim("goal", "tag", video_s=GOAL.video_s + off_s),)), "goal")
    assert len(goals) == len(TRUTH.goals)
    assert (goals[0].key, goals[0].video_s, goals[0].side) == ("tag", GOAL.video_s + off_s, GOAL.side)
    assert not goals[0].needs_review


def test_a_row_takes_the_time_of_a_tag_of_the_same_event_and_the_reel_shows_it_once():
    card = next(event for event in TRUTH.events if event.kind == "yellow")
    claims = (
        Claim("yellow", "tag", video_s=card.video_s),
        Claim("yellow", "row", minute=card.minute, added=card.added),
    )
    cards = [h for h in analysed(MATCH, claims=claims).highlights if h.event.kind == "yellow"]
    assert [h.event.video_s for h in cards] == [card.video_s] * 2
    assert reel_order([h.segments for h in cards]) == [0]


def test_a_rejection_suppresses_only_the_goal_near_it():
    goals = events(analysed(MATCH, claims=(Claim("goal", video_s=GOAL.video_s + 2, rejected=True),)), "goal")
    assert [goal.video_s for goal in goals] == pytest.approx(
        [goal.video_s for goal in TRUTH.goals[1:]], abs=3
    )


def test_a_report_that_is_a_minute_out_still_finds_its_goal():
    claims = (Claim("goal", "row", minute=GOAL.minute + 1, side=GOAL.side),)
    analysis = analysed(MATCH, claims=claims)
    assert (events(analysis, "goal")[0].key, len(events(analysis, "goal"))) == ("row", len(TRUTH.goals))
    assert any("the report has no goal then" in notice for notice in analysis.notices)


def test_with_no_clock_reported_goals_are_placed_by_the_score_and_the_rest_ask_for_kickoffs():
    analysis = analysed(MATCH, scoreboard=replace(TRUTH.scoreboard, clock=()), claims=TRUTH.claims())
    goals = events(analysis, "goal")
    assert [goal.player for goal in goals] == [goal.player for goal in TRUTH.goals]
    assert [goal.video_s for goal in goals] == pytest.approx([goal.video_s for goal in TRUTH.goals], abs=3)
    assert analysis.missing_kickoffs == (1, 2)
    assert "kick-off" in events(analysis, "substitution")[0].reasons[-1]


def test_a_reported_goal_that_the_score_denies_needs_review():
    match = Match(Recipe(seed=4, period_minutes=(12,), goals=0, chances=1))
    (event,) = events(analysed(match, claims=(Claim("goal", minute=match.truth.events[0].minute),)))
    assert event.needs_review


def test_a_reports_seconds_narrow_its_minute():
    match = Match(Recipe(period_minutes=(9,), goals=0, single_camera=True))
    (event,) = events(analysed(match, claims=(Claim("red", minute=3, clock_s=140),), kickoffs_s={1: 10}))
    assert (event.video_s, event.window) == (150, (135, 165))


def test_sides_follow_the_names_or_the_report_and_an_assumption_is_said():
    sides = [goal.side for goal in TRUTH.goals]
    swapped = analysed(MATCH, teams=TRUTH.teams[::-1])
    assert all(event.side != side for event, side in zip(events(swapped, "goal"), sides, strict=True))
    assert not swapped.notices
    assert "taken as the home side" in analysed(MATCH, teams=("", "")).notices[0]
    assert not analysed(MATCH, teams=("", ""), claims=TRUTH.claims()).notices


def test_the_full_pass_offers_the_replays_that_no_event_explains():
    match = Match(Recipe(seed=5, period_minutes=(12, 12), goals=2, chances=4))
    chances_s = [event.video_s for event in match.truth.events if event.kind == "chance"]
    assert analysed(match).moments == ()
    moments = analysed(match, full_pass=True).moments
    assert [moment.event.video_s for moment in moments] == pytest.approx(chances_s, abs=3)
    decided = Claim("chance", video_s=chances_s[0]), Claim("other", video_s=chances_s[1], rejected=True)
    assert analysed(match, full_pass=True, claims=decided).moments == moments[2:]


def scripted(scoreboard, duration_s, shots, close_ups, loudness_db=(), claims=()):
    views = tuple(View(at_s, not any(a <= at_s < b for a, b in close_ups)) for at_s in range(duration_s))
    searched = []

    def look(spans):
        searched[:] = merge([*searched, *(Span(max(0, a), min(duration_s, b)) for a, b in spans)])
        end_s = searched[-1].end_s if searched else 0
        logos = tuple(logo for logo in shots.logos if logo.end_s <= end_s)
        replays = tuple(
            Span(start_s, min(stop_s, end_s)) for start_s, stop_s in shots.replays if start_s < end_s
        )
        return Evidence(
            duration_s, tuple(searched), replace(shots, logos=logos, replays=replays), views, loudness_db
        )

    return interpret(GameInput((), claims), scoreboard, duration_s, look)


def changing_at(video_s, until_s, hidden_s=0):
    return Scoreboard(
        scores=(ScoreChange(0, (0, 0), video_s - hidden_s - 0.1), ScoreChange(video_s, (1, 0), until_s))
    )


def test_the_search_follows_a_replay_that_runs_long():
    shots = Shots(logos=(Span(139, 140), Span(200, 201)), replays=(Span(140, 200),))
    analysis = scripted(Scoreboard(), 400, shots, [], claims=(Claim("goal", video_s=100),))
    assert analysis.highlights[0].segments == ((90, 108), (139, 200.5))


def test_a_penalty_is_not_mistaken_for_the_replayed_foul_before_it():
    shots = Shots(
        (100, 140, 146, 152, 160, 190), logos=(Span(108, 109), Span(125, 126)), replays=(Span(109, 125),)
    )
    (event,) = events(scripted(changing_at(150, 400), 400, shots, [(100, 140), (146, 190)]))
    assert event.video_s == pytest.approx(144, abs=1)


def test_a_score_that_waits_for_the_replays_still_leads_back_to_the_goal():
    shots = Shots(
        (60, 63, 103, 110, 165, 168), logos=(Span(120, 121), Span(150, 151)), replays=(Span(121, 150),)
    )
    (event,) = events(scripted(changing_at(160, 400), 400, shots, [(60, 63), (103, 120), (165, 168)]))
    assert (event.video_s, event.needs_review) == (100.5, False)


def test_a_score_change_over_one_unbroken_shot_gets_a_clip_of_the_whole_window():
    loudness_db = tuple(-15.0 if 180 <= second < 192 else -30.0 for second in range(400))
    (highlight,) = scripted(changing_at(200, 400), 400, Shots(), [], loudness_db).highlights
    assert (highlight.event.video_s, highlight.event.needs_review) == (180, True)
    assert covers(highlight, Span(140, 199))


def test_a_score_that_changed_while_the_scorebug_was_long_off_gives_no_endless_clip():
    (highlight,) = scripted(changing_at(1500, 2000, hidden_s=1200), 2000, Shots(), []).highlights
    assert highlight.event.needs_review
    assert highlight.event.window.duration_s > 1200
    assert highlight.segments == ()


any_claim = st.builds(
    Claim,
    kind=st.sampled_from([*KINDS, "goal", "goal", "unheard-of"]),
    video_s=st.none() | st.floats(-10, 1000),
    minute=st.none() | st.integers(0, 20),
    added=st.sampled_from([0, 0, 0, 1, 9]),
    period=st.sampled_from([None, None, 1, 2, 5]),
    side=st.sampled_from([None, "home", "away"]),
    rejected=st.booleans(),
    window=st.none() | st.floats(-50, 1000).map(lambda start_s: Span(start_s, start_s + 30)),
)


@settings(max_examples=60)
@given(st.lists(any_claim, max_size=6), st.sampled_from(["short", "full", "static"]))
def test_every_claim_that_is_not_rejected_gives_exactly_one_event(claims, style):
    claims = tuple(replace(claim, key=str(index)) for index, claim in enumerate(claims))
    analysis = analysed(MATCH, claims=claims, style=style)
    assert sorted(e.key for e in events(analysis) if e.key) == [c.key for c in claims if not c.rejected]
    for highlight in analysis.highlights:
        event = highlight.event
        assert event.reasons
        if event.video_s is None:
            assert (event.needs_review, highlight.segments) == (True, ())
        else:
            assert covers(highlight, Span(event.video_s, event.video_s))


def test_file_names_are_safe_whatever_was_typed():
    event = replace(
        events(analysed(MATCH))[0], kind="goal", minute=45, added=2, player='../Éd "X"\n' + "y" * 300
    )
    assert clip_name(3, event).startswith("03-goal-45-2min-ed-x-y")
    assert len(clip_name(3, event)) < 100


def test_an_event_that_wants_no_clip_is_placed_for_nothing_and_takes_no_replay():
    claims = (
        Claim("throw_in", "tag", video_s=GOAL.video_s + 6, clip=False),
        Claim("corner", "row", minute=9, clip=False),
    )
    plain, analysis = analysed(MATCH), analysed(MATCH, claims=claims)
    assert analysis.searched == plain.searched
    assert tuple(h for h in analysis.highlights if not h.event.key) == plain.highlights
    assert [(h.event.period, h.segments) for h in analysis.highlights if h.event.key] == [
        (GOAL.period, ()),
        (2, ()),
    ]


def test_a_wide_replay_with_no_wipes_is_never_a_confident_goal():
    shots, close_ups = Shots((30, 32, 40, 60)), [(30, 32), (40, 60)]
    (highlight,) = scripted(changing_at(45, 100), 100, shots, close_ups).highlights
    assert highlight.event.needs_review
    assert covers(highlight, Span(25, 30))


def test_a_shot_with_the_scorebug_off_is_taken_for_a_replay():
    shots, close_ups = Shots((30, 32, 40, 50)), [(30, 32), (40, 50)]
    (event,) = events(scripted(changing_at(51, 100, hidden_s=19), 100, shots, close_ups))
    assert event.video_s == 27.5


def test_an_analysts_instance_is_a_window_that_evidence_may_narrow():
    claims = (
        Claim("goal", "goal", window=Span(GOAL.video_s - 25, GOAL.video_s + 5)),
        Claim("shot", "shot", window=Span(10, 40)),
    )
    by_key = {h.event.key: h for h in analysed(MATCH, claims=claims).highlights}
    assert by_key["goal"].event.video_s == pytest.approx(GOAL.video_s, abs=3)
    assert (by_key["goal"].event.needs_review, by_key["shot"].event.needs_review) == (False, True)
    assert covers(by_key["shot"], Span(10, 40))


def test_with_no_grass_in_sight_a_goal_gets_its_whole_window():
    (highlight,) = scripted(changing_at(105, 400), 400, Shots((100,)), [(0, 400)]).highlights
    assert highlight.event.needs_review
    assert covers(highlight, Span(40, 104))
