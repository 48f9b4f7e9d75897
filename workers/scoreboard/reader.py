"""The clock and score of a video."""

from collections import Counter
from itertools import chain, pairwise
from typing import Literal

from workers.progress import Progress, no_progress, part_of
from workers.scoreboard.fit import BAND_S, Reading, keeps_time
from workers.scoreboard.game import Track, own_game, summary
from workers.scoreboard.panel import Sighting
from workers.scoreboard.result import Scoreboard
from workers.scoreboard.sampling import Sampler, unsettled
from workers.scoreboard.scorebug import COMPLETE
from workers.scoreboard.still import read_picture
from workers.scoreboard.watcher import Watcher
from workers.spans import Span
from workers.video.frames import Frame, FrameSource

Method = Literal["default", "paper"]

# Frames that bisection may read, for each of the evenly spread ones and in any case. It is reached only
# where the clock never settles, as in a long video that is sped up.
_EXTRA_FRAMES = 2, 300
_GLIMPSE_S = 3
_LONGEST_WAIT_S = 150  # for a new score; any longer is half time
_SHORT_CLIP_STEP_S = 3  # with frames this close, every edge of the scorebug is worth finding exactly


def read_scoreboard(
    source: FrameSource, *, method: Method = "default", progress: Progress = no_progress
) -> Scoreboard:
    """Find the scorebug and read its clock and score. Footage without one gives an empty `Scoreboard`."""
    if len(source.frame_times_s) < 3:  # too few to agree over time
        return read_still_scoreboard(next(source.frames()), method=method)
    if method == "paper":
        from workers.scoreboard.paper import read_as_the_paper

        return read_as_the_paper(source, progress)
    sampler = Sampler(source)
    times_s = sampler.evenly()
    watcher = Watcher(len(times_s))
    sightings = _first_pass(source, times_s, watcher, part_of(progress, 0, 0.8))
    budget = _EXTRA_FRAMES[0] * len(times_s) + _EXTRA_FRAMES[1]
    done = 0.8
    while True:
        teams, track = own_game(sightings)
        wanted_s = sorted(_next_frames(track, sampler) - sightings.keys())[:budget]
        if not wanted_s:
            progress(1.0)
            return summary(teams, track, source.duration_s, sampler.precision_s)
        budget -= len(wanted_s)
        done += (1 - done) / 4
        for video_s, frame in zip(wanted_s, source.frames_at(wanted_s), strict=True):
            sightings[video_s] = watcher.read(frame)
            progress(done)


def read_still_scoreboard(still: Frame, *, method: Method = "default") -> Scoreboard:
    """The same for one picture: its clock is a span from 0 to 0."""
    if method == "paper":
        from workers.scoreboard.paper import read_picture_as_the_paper

        return read_picture_as_the_paper(still.rgb())
    return read_picture(still.rgb())


def _first_pass(
    source: FrameSource, times_s: list[float], watcher: Watcher, progress: Progress
) -> dict[float, Sighting | None]:
    sightings: dict[float, Sighting | None] = {}
    known_then: dict[float, int] = {}
    pairs = pairwise(source.frames_at(times_s))
    first, second = next(pairs)
    later = ((frame, previous) for previous, frame in chain([(first, second)], pairs))
    for video_s, (frame, other) in zip(times_s, chain([(first, second)], later), strict=True):
        sightings[video_s] = watcher.watch(frame, other)
        known_then[video_s] = watcher.discoveries
        progress(len(sightings) / len(times_s))
    for video_s, seen in sightings.items():
        if seen and seen.panel in watcher.discredited:
            sightings[video_s] = None
    # A scorebug is often found some time after it appeared.
    stale_s = [
        video_s
        for video_s, seen in sightings.items()
        if known_then[video_s] < watcher.discoveries and (not seen or seen.completeness < COMPLETE)
    ]
    for video_s, frame in zip(stale_s, source.frames_at(stale_s), strict=True):
        sightings[video_s] = watcher.read(frame) or sightings[video_s]
        progress(1.0)
    return sightings


def _next_frames(track: Track, sampler: Sampler) -> set[float]:
    """Frames that narrow down each break of the clock, each change of the score and each long absence."""
    clocks = [(video_s, seen.clock_s if seen else None) for video_s, seen in track]
    added = [(video_s, seen.added_s if seen else None) for video_s, seen in track]
    scores = [(video_s, seen.score if seen else None) for video_s, seen in track]
    presence = [(video_s, True if seen else None) for video_s, seen in track]

    frames_showing = Counter(shown_s for _, shown_s in (*clocks, *added))

    def in_step(earlier: tuple[float, int], later: tuple[float, int]) -> bool:
        unproven_stop = (
            earlier[1] == later[1] and later[0] - earlier[0] > BAND_S and frames_showing[later[1]] < 5
        )
        return keeps_time(Reading(*earlier), Reading(*later)) and not unproven_stop

    changes: set[Span] = {
        *unsettled(clocks, in_step),
        *unsettled(added, in_step),
        *unsettled(scores, lambda earlier, later: earlier[1] == later[1]),
    }
    absences = unsettled(presence, lambda earlier, later: later[0] - earlier[0] < 2.5 * sampler.step_s)
    # Between a goal and its replay the scorebug may be back for only a few seconds.
    scored = [(video_s, score) for video_s, score in scores if score]
    waits = [
        Span(a_s, b_s) for (a_s, a), (b_s, b) in pairwise(scored) if a != b and b_s - a_s < _LONGEST_WAIT_S
    ]
    gaps = (
        Span(start_s, end_s) for (start_s, _), (end_s, _) in pairwise(track) if end_s - start_s > _GLIMPSE_S
    )
    unwatched = [gap for gap in gaps if any(map(gap.overlaps, waits))]
    in_short_clip = sampler.step_s < _SHORT_CLIP_STEP_S
    return {
        *chain.from_iterable(sampler.within(gap, exactly=True) for gap in changes),
        *chain.from_iterable(sampler.within(gap, exactly=in_short_clip) for gap in (*absences, *unwatched)),
    }
