"""From a game's scoreboard and claims to events and clip plans, asking for frames only where they matter."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace

from workers.clipping.protocol import plan_clip, wiped_replays
from workers.clipping.rules import ClipRule, default_rule
from workers.pipeline.game import Analysis, GameInput, Highlight
from workers.scoreboard.result import Scoreboard
from workers.spans import Span
from workers.timeline.clocks import Timetable, format_time
from workers.timeline.events import Event
from workers.timeline.evidence import Evidence
from workers.timeline.fusion import (
    LONGEST_WINDOW_S,
    conclude,
    needs_kickoff,
    rejected,
    to_search,
    unexplained_replays,
)
from workers.timeline.kinds import CARDS
from workers.timeline.leads import Lead, gather
from workers.timeline.periods import find_timetable
from workers.timeline.scores import find_goals
from workers.timeline.sides import home_is_first

# Looks at every frame of these spans, and gives all the evidence so far.
Look = Callable[[Sequence[Span]], Evidence]

_INSTANT_S = 8  # a window no longer than this is clipped as an instant: any goal's clip covers it
_SAME_MOVE_S = 5  # a shot and the goal that it leads to share their replay
_FOLLOW_S = 15  # a replay that is still running is followed in steps of this length...
_LONGEST_REPLAY_S = 120  # ...for this long at most
_REGULAR_PERIODS = 2


def interpret(
    game: GameInput, scoreboard: Scoreboard, duration_s: float, look: Look, *, full_pass: bool = False
) -> Analysis:
    timetable = find_timetable(scoreboard.clock, game.kickoffs_s, game.period_minutes, duration_s)
    goals, notices = find_goals(scoreboard.scores)
    leads, home_first = gather(game.claims, goals, timetable, home_is_first(scoreboard.teams, game.teams))
    scored = [Span(change.video_s, change.last_seen_s) for change in scoreboard.scores]
    evidence = look([Span(0, duration_s)] if full_pass else [span for span in map(to_search, leads) if span])
    while True:
        events = [conclude(lead, evidence, timetable, scored) for lead in leads]
        events = _kept(events, leads, game, timetable)
        more = look([span for event in events for span in _anchor_spans(event, game, evidence)])
        if more.searched == evidence.searched:
            break
        evidence = more
    events.sort(key=lambda event: math.inf if event.video_s is None else event.video_s)
    moments = unexplained_replays(events, evidence, timetable) if full_pass else []
    declined = rejected(moments, game.claims, timetable)
    moments = [moment for index, moment in enumerate(moments) if index not in declined]
    wanted = {*range(1, _REGULAR_PERIODS + 1), *(e.period for e in events if e.video_s is None and e.period)}
    missing = tuple(period for period in sorted(wanted) if needs_kickoff(period, timetable))
    if home_first is None and any(lead.goal and not (lead.claim and lead.claim.side) for lead in leads):
        notices.append(_sides_notice(scoreboard, game))
    return Analysis(
        duration_s=duration_s,
        highlights=tuple(_highlight(event, [*events, *moments], game, evidence) for event in events),
        periods=timetable.periods,
        breaks=timetable.breaks,
        missing_kickoffs=missing,
        notices=(*_notices(events, leads, scoreboard, timetable, missing), *notices),
        scoreboard=scoreboard,
        shots=evidence.shots,
        searched=evidence.searched,
        loudness_db=evidence.loudness_db,
        moments=tuple(_highlight(moment, [*events, *moments], game, evidence) for moment in moments),
    )


def _kept(events: list[Event], leads: list[Lead], game: GameInput, timetable: Timetable) -> list[Event]:
    claimed = [event for event, lead in zip(events, leads, strict=True) if lead.claim]
    found = [event for event, lead in zip(events, leads, strict=True) if not lead.claim]
    declined = rejected(found, game.claims, timetable)
    return claimed + [event for index, event in enumerate(found) if index not in declined]


def _rule(event: Event, game: GameInput) -> ClipRule:
    return game.rules.get(event.kind) or default_rule(event.kind)


def _subject(event: Event) -> Span | None:
    """What the clip has to show."""
    if event.video_s is None or event.window is None or event.window.duration_s > LONGEST_WINDOW_S:
        return None
    exact = not event.needs_review and event.window.duration_s <= _INSTANT_S
    return Span(event.video_s, event.video_s) if exact else event.window


def _anchor_spans(event: Event, game: GameInput, evidence: Evidence) -> list[Span]:
    """The video whose cuts and logos decide this event's clip."""
    subject, rule = _subject(event), _rule(event, game)
    if subject is None or game.style == "static":
        return []
    before_s = max(rule.start_earliest_s, rule.start_default_s) + 1
    limit_s = end_s = subject.end_s + max(rule.search_s, rule.end_latest_s) + 1
    for replay in wiped_replays(evidence.shots):
        if replay.whole.start_s < end_s and end_s - _FOLLOW_S / 3 < replay.whole.end_s:
            # Its end is seen only once the search has gone a little past it.
            unfinished = replay.stop_s == replay.whole.end_s
            end_s = min(
                replay.whole.end_s + _FOLLOW_S / (1 if unfinished else 3), limit_s + _LONGEST_REPLAY_S
            )
    return [Span(subject.start_s - before_s, subject.start_s + 1), Span(subject.end_s - 1, end_s)]


def _highlight(event: Event, events: list[Event], game: GameInput, evidence: Evidence) -> Highlight:
    if (subject := _subject(event)) is None:
        return Highlight(event, ())
    next_event_s = _next_event_s(event.kind, subject.end_s, events, evidence)
    rule = _rule(event, game)
    segments = plan_clip(
        subject, evidence.shots, rule, game.style, evidence.duration_s, next_event_s=next_event_s
    )
    return Highlight(event, segments)


def _next_event_s(kind: str, after_s: float, events: list[Event], evidence: Evidence) -> float:
    """When the next event happens that later replays belong to."""
    later = []
    for other in events:
        if other.video_s is None or other.video_s <= after_s + _SAME_MOVE_S or other.kind == "substitution":
            continue
        # A card shown during a goal's celebration does not take the goal's first replay.
        replayed = any(after_s < logo.start_s < other.video_s for logo in evidence.shots.logos)
        if replayed or kind != "goal" or other.kind not in {*CARDS, "other"}:
            known_s = other.window.start_s if other.window and other.needs_review else other.video_s
            later.append(known_s if known_s > after_s + _SAME_MOVE_S else other.video_s)
    return min(later, default=math.inf)


def _sides_notice(scoreboard: Scoreboard, game: GameInput) -> str:
    first = f" ({scoreboard.teams[0]})" if scoreboard.teams and scoreboard.teams[0] else ""
    cause = "The scorebug's names match neither team" if any(game.teams) else "The teams are not named"
    return f"{cause}, so the side that the scorebug shows first{first} is taken as the home side."


def _notices(
    events: list[Event],
    leads: list[Lead],
    scoreboard: Scoreboard,
    timetable: Timetable,
    missing: tuple[int, ...],
) -> list[str]:
    notices = []
    if any(event.video_s is None and event.period in missing for event in events):
        periods = f"period{'s' * (len(missing) > 1)} {' and '.join(map(str, missing))}"
        notices.append(
            f"No match clock was found for {periods}. Give each kick-off to place events by minute."
        )
    if not scoreboard.scores and not leads:
        notices.append(
            "No score was read from the picture, so goals cannot be found in it. Tag them or add a report."
        )
    elif not leads:
        notices.append("The score never changes in this video. Tag an event or add a report to get clips.")
    for gap in timetable.breaks:
        what = "of play is missing" if gap.jump_s > 0 else "passes with the match clock stopped or off air"
        notices.append(f"At {format_time(gap.video_s)}, {format_time(abs(gap.jump_s))} {what}.")
    if unplaced := sum(_subject(event) is None for event in events):
        notices.append(
            f"{unplaced} of {len(events)} events could not be placed in the video, and have no clip."
        )
    if any(lead.claim and lead.claim.kind == "goal" and lead.claim.minute is not None for lead in leads):
        notices += [
            f"The score changes at {format_time(lead.goal.new_score_s)}, but the report has no goal then."
            for lead in leads
            if lead.goal and lead.kind == "goal" and not lead.claim
        ]
    return notices


def on_frames(highlights: tuple[Highlight, ...], snap: Callable[[float], float]) -> tuple[Highlight, ...]:
    """The same plans with each edge moved to a frame's start."""
    moved = []
    for highlight in highlights:
        segments = (Span(snap(span.start_s), snap(span.end_s)) for span in highlight.segments)
        moved.append(replace(highlight, segments=tuple(span for span in segments if span.duration_s > 0)))
    return tuple(moved)
