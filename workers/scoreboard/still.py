"""The clock and score of a single picture."""

from workers.scoreboard.boxes import cut, size_of
from workers.scoreboard.fields import read_clock_surely
from workers.scoreboard.result import ClockSpan, Scoreboard, ScoreChange
from workers.scoreboard.scorebug import BANDS, ClockField, find_scorebugs, in_band
from workers.video.frames import Pixels

_SMALL_PRINT_ZOOM = 1.6


def read_picture(rgb: Pixels) -> Scoreboard:
    """What an RGB picture's scorebug shows, as a video of one frame at time 0."""
    bands = [in_band(size_of(rgb), band) for band in BANDS]
    bugs = find_scorebugs(rgb, bands) or find_scorebugs(rgb, bands[:2], _SMALL_PRINT_ZOOM)
    if not bugs:
        return Scoreboard()
    bug, field = bugs[0], bugs[0].score
    return Scoreboard(
        clock=_instant(rgb, bug.clock),
        scores=(ScoreChange(0.0, field.score, 0.0),) if field else (),
        teams=(field.teams[0].text, field.teams[1].text) if field and field.teams else None,
        added=_instant(rgb, bug.added),
    )


def _instant(rgb: Pixels, clock: ClockField | None) -> tuple[ClockSpan, ...]:
    if not clock or read_clock_surely(cut(rgb, clock.box)) != clock.shown_s:
        return ()
    return (ClockSpan(0.0, 0.0, float(clock.shown_s)),)
