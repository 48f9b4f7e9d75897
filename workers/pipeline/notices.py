"""What a person should be told about a game as a whole."""

from collections.abc import Iterator, Sequence

from workers.pipeline.planning import subject_of
from workers.scoreboard.result import Scoreboard
from workers.timeline.clocks import Timetable, format_time
from workers.timeline.events import Event
from workers.timeline.leads import Lead

_LISTED_BREAKS = 3  # a highlights package has dozens


def event_notices(events: Sequence[Event], missing_kickoffs: Sequence[int]) -> Iterator[str]:
    if any(event.video_s is None and event.period in missing_kickoffs for event in events):
        periods = f"period{'s' * (len(missing_kickoffs) > 1)} {' and '.join(map(str, missing_kickoffs))}"
        yield f"No match clock was found for {periods}. Give each kick-off to place events by minute."
    if unplaced := sum(subject_of(event) is None for event in events):
        yield f"No clip was made for {unplaced} of {len(events)} events: their time is not known."


def score_notices(leads: Sequence[Lead], scoreboard: Scoreboard) -> Iterator[str]:
    if not leads and not scoreboard.scores:
        yield "No score was read from the picture, so goals cannot be found in it. Tag them or add a report."
    elif not leads:
        yield "The score never changes in this video. Tag an event or add a report to get clips."
    if any(lead.claim and lead.kind == "goal" and lead.claim.minute is not None for lead in leads):
        for lead in leads:
            if lead.goal and lead.kind == "goal" and not lead.claim:
                when = format_time(lead.goal.new_score_s)
                yield f"The score changes at {when}, but the report has no goal then."


def break_notices(timetable: Timetable) -> Iterator[str]:
    breaks = timetable.breaks
    if len(breaks) > _LISTED_BREAKS:
        yield f"The clock stops or jumps {len(breaks)} times, first at {format_time(breaks[0].video_s)}."
        return
    for gap in breaks:
        what = "of play is missing" if gap.jump_s > 0 else "passes with the match clock stopped or off air"
        yield f"At {format_time(gap.video_s)}, {abs(gap.jump_s):.0f} s {what}."


def sides_notice(scoreboard: Scoreboard, teams: tuple[str, str]) -> str:
    first = f" ({scoreboard.teams[0]})" if scoreboard.teams and scoreboard.teams[0] else ""
    cause = "The scorebug's names do not tell the teams apart" if any(teams) else "The teams are not named"
    return f"{cause}, so the side that the scorebug shows first{first} is taken as the home side."
