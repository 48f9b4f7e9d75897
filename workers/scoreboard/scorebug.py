"""Finding the scorebugs in one picture: which time is the clock, and which score goes with it."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice

from workers.scoreboard.boxes import around, cut, gap_x, gap_y, grown, height, in_a_row, middle_y, size_of
from workers.scoreboard.fields import read_clock
from workers.scoreboard.score_layout import ScoreField, find_scores
from workers.scoreboard.words import Word, find_words
from workers.video.frames import Box, Pixels, Size

# Scorebugs scale with the picture, so any picture is searched as if it were 1100 x 620.
_SEARCH_PIXELS = 1100 * 620
# Where to look, as shares of the height, likeliest first. They overlap so that none cuts a scorebug in two.
BANDS = ((0.0, 0.25), (0.68, 1.0), (0.14, 0.8))
_CLOSE_LINE_HEIGHT = 30  # a second look brings a line to this many pixels
_LONGEST_ADDED_S = 25 * 60
_SAME_GRAPHIC = 14  # line heights, as `_distance` counts them, from a clock to the rest of its scorebug
_EDGE = 0.22  # a clock with no score beside it lies within this share of the top or bottom

_NOT_THE_CLOCK_BEFORE = re.compile(
    r"(G[O0]AL ?TIME|KICK.?[O0]FF|\bK[O0]|\bAT|\d[:/.]|[/€$£])\W?$", re.IGNORECASE
)
_NOT_THE_CLOCK_AFTER = re.compile(
    r" ?([AP]\.?M\b|CES?T|GMT|BST|UTC|UHR|HS?\b|KM|[/€$£])|[:.]\d", re.IGNORECASE
)


@dataclass(frozen=True)
class ClockField:
    shown_s: int
    box: Box


@dataclass(frozen=True)
class Scorebug:
    clock: ClockField | None
    score: ScoreField | None
    added: ClockField | None = None  # a second clock that runs while the first stands at the period's end
    clock_apart: bool = False  # the clock is a graphic of its own, so it could be the time of day

    @property
    def box(self) -> Box:
        return around(*(field.box for field in (self.clock, self.score, self.added) if field))

    @property
    def completeness(self) -> int:
        """From 1, for a clock alone, to `COMPLETE`, for a clock, a score and both names."""
        return bool(self.clock) + 2 * bool(self.score) + bool(self.score and self.score.teams)


COMPLETE = 4


def ends_a_period(shown_s: int) -> bool:
    """Whether a clock may be held here while added time runs. Periods are any number of minutes long."""
    return shown_s > 0 and shown_s % 60 == 0


def in_band(size: Size, band: tuple[float, float]) -> Box:
    return Box(0, int(band[0] * size[1]), size[0], max(1, round(band[1] * size[1])))


def find_scorebugs(rgb: Pixels, regions: Iterable[Box], zoom: float = 1.0) -> list[Scorebug]:
    """The scorebugs in the regions, best first. The first region that has a whole one ends the search."""
    zoom *= math.sqrt(_SEARCH_PIXELS / (rgb.shape[0] * rgb.shape[1]))
    found: list[Scorebug] = []
    for region in regions:
        words = find_words(rgb, region, zoom)
        bugs = _assemble(rgb, words)
        if not any(bug.completeness == COMPLETE for bug in bugs):
            bugs += _closer_look(rgb, words, bugs)
        found += bugs
        if any(bug.completeness == COMPLETE for bug in bugs):
            break
    return _joined(sorted(found, key=lambda bug: (-bug.completeness, bug.box.top)))


def find_added_clock(rgb: Pixels, clock: ClockField) -> ClockField | None:
    tall = height(clock.box)
    region = grown(clock.box, _SAME_GRAPHIC * tall, 2.5 * tall, size_of(rgb))
    return _added_to(clock, _clocks(rgb, find_words(rgb, region, _CLOSE_LINE_HEIGHT / tall)))


def _closer_look(rgb: Pixels, words: list[Word], bugs: list[Scorebug]) -> list[Scorebug]:
    """Search again around a part of a scorebug. At another scale the detector cuts lines differently."""
    parts = [word.box for word in words if word.kind in ("time", "pair")]
    parts += [bug.score.teams[0].box for bug in bugs if bug.score and bug.score.teams]
    if not parts:
        return []
    part = min(parts, key=lambda box: box.top)
    region = grown(part, _SAME_GRAPHIC * height(part), 2.5 * height(part), size_of(rgb))
    return _assemble(rgb, find_words(rgb, region, _CLOSE_LINE_HEIGHT / height(part)))


def _clocks(rgb: Pixels, words: list[Word]) -> list[ClockField]:
    clocks: list[ClockField] = []
    for word in words:
        if word.kind == "time" and not _is_decoy(word, words):
            boxes = [word.box]
            if not word.before and not word.text[1].isalnum():  # the detector may have cut off a tens digit
                boxes.insert(0, word.box._replace(left=max(0, word.box.left - height(word.box) // 2)))
            readings = ((read_clock(cut(rgb, box)), box) for box in boxes)
            clocks += islice(
                (ClockField(shown_s, box) for shown_s, box in readings if shown_s is not None), 1
            )
    return clocks


def _is_decoy(time: Word, words: list[Word]) -> bool:
    """Whether the text beside a time says that it is something else: a goal's time, a date, a price."""
    beside = [
        word
        for word in words
        if in_a_row(word.box, time.box) and gap_x(word.box, time.box) < height(time.box)
    ]
    lead = next((word.before + word.text for word in beside if word.box.left < time.box.left), "")
    return bool(
        _NOT_THE_CLOCK_BEFORE.search(time.before.strip() or lead) or _NOT_THE_CLOCK_AFTER.match(time.after)
    )


def _distance(clock: Box, other: Box) -> float:
    """In line heights. A scorebug is wide and low, so a step down counts for more than a step across."""
    return (max(0, gap_x(clock, other)) + 4 * max(0, gap_y(clock, other))) / height(clock)


def _added_to(clock: ClockField, clocks: list[ClockField]) -> ClockField | None:
    if not ends_a_period(clock.shown_s):
        return None
    shorter = [other for other in clocks if other.shown_s < min(clock.shown_s, _LONGEST_ADDED_S)]
    return next((other for other in shorter if _distance(clock.box, other.box) < _SAME_GRAPHIC), None)


def _assemble(rgb: Pixels, words: list[Word]) -> list[Scorebug]:
    clocks = _clocks(rgb, words)
    added = {clock: _added_to(clock, clocks) for clock in clocks}
    clocks = [clock for clock in clocks if clock not in added.values()]
    bugs = []
    for score in find_scores(rgb, words, [clock.box for clock in clocks]):
        near = [clock for clock in clocks if _distance(clock.box, score.box) < _SAME_GRAPHIC]
        clock = min(near, key=lambda clock: _distance(clock.box, score.box), default=None)
        bugs.append(Scorebug(clock, score, added[clock] if clock else None))
    for clock in clocks:
        at_edge = not _EDGE < middle_y(clock.box) / len(rgb) < 1 - _EDGE
        if at_edge and not any(bug.clock and _distance(clock.box, bug.box) < _SAME_GRAPHIC for bug in bugs):
            bugs.append(Scorebug(clock, None, added[clock], clock_apart=True))
    return bugs


def _joined(bugs: list[Scorebug]) -> list[Scorebug]:
    """Without second sightings of the same fields, and with a lone clock given to a score that has none."""
    kept: list[Scorebug] = []
    for bug in bugs:
        same = next(
            (other for other in kept if max(gap_x(bug.box, other.box), gap_y(bug.box, other.box)) < 0), None
        )
        lacking = same or (kept[0] if kept and not bug.score else None)
        if lacking and bug.clock and not lacking.clock and (same or in_a_row(bug.box, lacking.box)):
            kept[kept.index(lacking)] = Scorebug(bug.clock, lacking.score, bug.added, clock_apart=not same)
        elif not same:
            kept.append(bug)
    return kept
