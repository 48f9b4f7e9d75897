"""What all the sightings of a video say about its own game."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import groupby, pairwise

from workers.scoreboard.boxes import height
from workers.scoreboard.fields import is_tiny
from workers.scoreboard.fit import BAND_S, Reading, fit_clock
from workers.scoreboard.history import SeenScore, goals_apart, score_changes
from workers.scoreboard.panel import Panel, Sighting
from workers.scoreboard.result import NO_BREAK_S, ClockSpan, Scoreboard
from workers.scoreboard.teams import Teams, same_game
from workers.spans import Span

Track = list[tuple[float, Sighting | None]]  # every frame that was read, in order

# The share of the time in which a tiny clock has to be read right. An illegible digit comes out as 1.
_LEGIBLE, _LEGIBLE_WITH_A_ONE = 0.4, 0.8
_CLOCK_WEIGHT = 5  # a caption or a table of results has no clock, and may stay up for longer in a short clip
_LONGEST_UNSEEN_S = 20  # two spans may be a step of the sampling apart with nothing hidden between them
_UNREAD_REACH_S = 3  # a span takes in the frames this near its ends whose clock was there but unreadable


def own_game(sightings: Mapping[float, Sighting | None]) -> tuple[Teams | None, Track]:
    """The game that is on screen for longest, and the sightings without those of anything else."""
    track = sorted(sightings.items())
    shown_s: dict[Panel, float] = {}
    for (start_s, one), (end_s, other) in pairwise(track):
        for sighting in filter(None, (one, other)):
            shown_s[sighting.panel] = shown_s.get(sighting.panel, 0) + end_s - start_s
    named = {panel: panel.teams for panel in shown_s if panel.teams}

    def weight(panel: Panel) -> tuple[float, float]:
        own = [other for other, teams in named.items() if other is panel or same_game(named[panel], teams)]
        return sum(shown_s[other] * (_CLOCK_WEIGHT if other.bug.clock else 1) for other in own), shown_s[
            panel
        ]

    main = max(named, key=weight, default=None)
    readings: dict[Panel, list[Reading]] = {}
    for video_s, seen in track:
        if seen and seen.panel.bug.clock_apart and seen.clock_s is not None:
            readings.setdefault(seen.panel, []).append(Reading(video_s, seen.clock_s))
    idle = {panel for panel, own in readings.items() if not any(span.rate for span in fit_clock(own))}

    def ours(seen: Sighting) -> Sighting | None:
        panel = seen.panel
        if panel in idle:  # the time of day, or of a kick-off
            seen = replace(seen, clock_s=None)
        if not main or panel is main or (panel.teams and same_game(named[main], panel.teams)):
            return seen if panel.teams or seen.clock_s is not None or seen.score else None
        if panel.teams and same_game(named[main], panel.teams[::-1]):
            return replace(seen, score=seen.score and (seen.score[1], seen.score[0]))
        if panel.teams or seen.clock_s is None:
            return None
        return replace(seen, score=None)  # with no names, it could be any game's

    return main.teams if main else None, [(video_s, seen and ours(seen)) for video_s, seen in track]


def summary(teams: Teams | None, track: Track, duration_s: float, precision_s: float) -> Scoreboard:
    seen = [(video_s, sighting) for video_s, sighting in track if sighting]
    clock = fit_clock(Reading(video_s, s.clock_s) for video_s, s in seen if s.clock_s is not None)
    clock = [span for span in clock if _is_legible(span, seen)]
    added = fit_clock(Reading(video_s, s.added_s) for video_s, s in seen if s.added_s is not None)
    scores = score_changes(_trusted_scores(seen))
    if not clock and not scores:
        return Scoreboard()
    clock = _meeting([_widened(span, track, duration_s, precision_s) for span in clock])
    added = [_widened(span, track, duration_s, precision_s) for span in added if span.rate == 1]
    return Scoreboard(
        tuple(clock), tuple(scores), teams, _hidden(track, duration_s, precision_s), tuple(added)
    )


def _is_legible(span: ClockSpan, seen: list[tuple[float, Sighting]]) -> bool:
    """The seconds test the reader: where it gets many of them wrong, the minutes cannot be trusted either.

    Minutes that never change are misread in the same way in every frame, and so they fit a line.
    """
    if span.end_s - span.start_s > 60:
        return True
    near = [
        (video_s, s)
        for video_s, s in seen
        if span.start_s - _UNREAD_REACH_S <= video_s <= span.end_s + _UNREAD_REACH_S
    ]
    tiny = [
        (video_s, s) for video_s, s in near if s.panel.bug.clock and is_tiny(height(s.panel.bug.clock.box))
    ]
    # Bisection crowds frames together, so each half second counts once.
    right = {
        int(2 * video_s)
        for video_s, s in tiny
        if s.clock_s is not None and abs(span.shown_s(video_s) - s.clock_s) <= BAND_S
    }
    has_a_one = all("1" in str(int(span.shown_s(at_s) // 60)) for at_s in (span.start_s, span.end_s))
    return len(right) >= (_LEGIBLE_WITH_A_ONE if has_a_one else _LEGIBLE) * len(
        {int(2 * video_s) for video_s, _ in tiny}
    )


def _trusted_scores(seen: list[tuple[float, Sighting]]) -> list[SeenScore]:
    """A caption with no clock may recall the first leg or half time, so it must fit the scorebug's scores."""
    scored = [(SeenScore(video_s, s.score), s.panel.bug.clock is not None) for video_s, s in seen if s.score]
    counts = Counter(timed for _, timed in scored)
    if counts[True] < counts[False] / 4:
        return [score for score, _ in scored]
    timed = [score for score, has_clock in scored if has_clock]
    trusted, passed = [], 0
    for score, has_clock in scored:
        passed += has_clock
        neighbours = [other.score for other in timed[max(0, passed - 1) : passed + 1]]
        newest = passed == len(timed) and sum(score.score) > sum(timed[-1].score)
        if score.score in neighbours or (newest and goals_apart(score.score, timed[-1].score) == 1):
            trusted.append(score)
    return trusted


def _widened(span: ClockSpan, track: Track, duration_s: float, precision_s: float) -> ClockSpan:
    """The span up to the nearest frames that were seen not to belong to it."""

    def edge(edge_s: float, outwards: Track, limit_s: float) -> float:
        reached_s = edge_s
        for video_s, seen in outwards:
            if not (seen and seen.clock_s is None and abs(video_s - edge_s) <= _UNREAD_REACH_S):
                return (reached_s + video_s) / 2 if abs(video_s - reached_s) <= 2 * precision_s else reached_s
            reached_s = video_s
        return limit_s

    start_s = edge(span.start_s, [frame for frame in reversed(track) if frame[0] < span.start_s], 0.0)
    end_s = edge(span.end_s, [frame for frame in track if frame[0] > span.end_s], duration_s)
    return replace(span, start_s=start_s, end_s=end_s)


def _meeting(spans: list[ClockSpan]) -> list[ClockSpan]:
    """No overlaps, and no gap where a clock only stopped, started or slipped by a second."""
    for index in range(1, len(spans)):
        one, other = spans[index - 1 : index + 1]
        meetings = [
            at_s
            for at_s in (other.start_s, one.end_s)
            if abs(one.shown_s(at_s) - other.shown_s(at_s)) <= NO_BREAK_S
        ]
        if other.start_s < one.end_s:
            meetings = [(other.start_s + one.end_s) / 2]
        if meetings and other.start_s - one.end_s < _LONGEST_UNSEEN_S:
            spans[index - 1 : index + 1] = (
                replace(one, end_s=meetings[0]),
                replace(other, start_s=meetings[0]),
            )
    return spans


def _hidden(track: Track, duration_s: float, precision_s: float) -> tuple[Span, ...]:
    """Each run of frames without the scorebug, from the first of them to just after the last."""
    ends_s = [*(video_s for video_s, _ in track[1:]), duration_s]
    spans = []
    for absent, group in groupby(zip(track, ends_s, strict=True), lambda entry: entry[0][1] is None):
        if absent:
            run = [(video_s, end_s) for (video_s, _), end_s in group]
            spans.append(Span(run[0][0], min(run[-1][1], run[-1][0] + precision_s)))
    return tuple(spans)
