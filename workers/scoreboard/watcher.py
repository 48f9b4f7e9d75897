"""Reading frames with the scorebugs found so far, and deciding when to search for another."""

from collections import Counter

import numpy as np

from workers.scoreboard.boxes import grown
from workers.scoreboard.fit import BAND_S, Reading
from workers.scoreboard.panel import Panel, Sighting
from workers.scoreboard.scorebug import COMPLETE, Scorebug, find_scorebugs
from workers.scoreboard.steady import GRID, steady_strokes, text_regions
from workers.video.frames import Box, Frame, Pixels

_MOST_PANELS = 8  # each costs a little in every frame that has no scorebug
_TRIES = 3  # searches in vain before some steady text counts as a channel's logo or a hoarding
_ZOOMS = (1.0, 1.5, 0.8)  # each new try looks at another scale
_AUDITS = (6, 24, 72, 216)  # the readings of a panel at which its layout, taken from one frame, is checked
_PATIENCE_ROUNDS = 4  # how often in a video such text gets a new chance


class _Backoff:
    """Lets fewer and fewer chances through while they come to nothing."""

    def __init__(self, longest: int) -> None:
        self._longest = longest
        self._left = 0
        self.failures = 0

    def is_due(self) -> bool:
        self._left -= 1
        return self._left < 0

    def note(self, *, success: bool) -> None:
        self.failures = 0 if success else self.failures + 1
        self._left = min(self._longest, 2**self.failures // 2)


class Watcher:
    def __init__(self, planned_frames: int) -> None:
        self.panels: list[Panel] = []
        self.discoveries = 0
        self.discredited: set[Panel] = set()
        self._disputed: Panel | None = None
        self._uses: Counter[Panel] = Counter()
        self._planned_frames = planned_frames
        longest_wait = max(2, planned_frames // 20)
        self._when_absent, self._when_partial = _Backoff(longest_wait), _Backoff(longest_wait)
        self._when_unreadable = _Backoff(longest_wait)
        self._searched_in_vain = np.zeros(GRID[::-1], np.uint8)
        self._watched = 0
        self._last_clock: Reading | None = None

    def read(self, frame: Frame) -> Sighting | None:
        """The fullest reading that a known scorebug gives."""
        best = None
        for panel in self.panels:
            if best and best.completeness >= panel.bug.completeness:
                continue
            sighting = panel.read(frame)
            if sighting and (not best or sighting.completeness > best.completeness):
                best = sighting
        if best:
            self._uses[best.panel] += 1
        return best

    def watch(self, frame: Frame, other: Frame) -> Sighting | None:
        """As `read`, for frames in order, but search when something is missing. `other` is a nearby frame."""
        self._watched += 1
        if self._watched % max(2 * _TRIES, self._planned_frames // _PATIENCE_ROUNDS) == 0:
            self._searched_in_vain //= 2
        seen = self.read(frame)
        if seen and seen.score and (self._uses[seen.panel] in _AUDITS or seen.panel is self._disputed):
            seen = self._audit(frame, seen)
        elif seen and self._lost_a_digit(frame, seen):
            seen = self._search_around(frame, seen) or seen
        elif seen and seen.completeness < seen.panel.bug.completeness:
            if self._when_unreadable.is_due():
                better = self._search_around(frame, seen)
                self._when_unreadable.note(success=better is not None)
                seen = better or seen
        elif not seen or seen.completeness < COMPLETE:
            seen = self._search_anywhere(frame, other, seen) or seen
        if seen and seen.clock_s is not None:
            self._last_clock = Reading(frame.video_s, seen.clock_s)
        return seen

    def _audit(self, frame: Frame, seen: Sighting) -> Sighting:
        """Lay the scorebug out afresh. A panel that two frames in a row contradict was laid out wrongly."""
        rgb, disputed, self._disputed = frame.rgb(), self._disputed, None
        bug = next(iter(find_scorebugs(rgb, [_surroundings(frame, seen)])), None)
        if not bug or not bug.score or bug.completeness < seen.completeness or bug.score.score == seen.score:
            return seen
        if seen.panel is not disputed:
            self._disputed = seen.panel
            return seen
        self.panels.remove(seen.panel)
        self.discredited.add(seen.panel)
        return self._adopt(bug, rgb)

    def _lost_a_digit(self, frame: Frame, seen: Sighting) -> bool:
        """Whether the clock is tens of minutes behind, as when 10:00 has outgrown the box of 9:59."""
        if seen.clock_s is None or not self._last_clock:
            return False
        behind_s = self._last_clock.shown_s + frame.video_s - self._last_clock.video_s - seen.clock_s
        return behind_s > 300 and abs((behind_s + 300) % 600 - 300) <= BAND_S

    def _search_around(self, frame: Frame, seen: Sighting) -> Sighting | None:
        return self._search(frame, [_surroundings(frame, seen)], seen, self._when_unreadable.failures)

    def _search_anywhere(self, frame: Frame, other: Frame, seen: Sighting | None) -> Sighting | None:
        backoff = self._when_partial if seen and seen.score else self._when_absent
        if not backoff.is_due():
            return None
        strokes = steady_strokes(frame, other)
        regions = text_regions(strokes & (self._searched_in_vain < _TRIES), frame.size)
        if seen and seen.score:  # its clock or names may only have been hard to read
            elsewhere = regions if backoff.failures % _TRIES == 0 else []
            regions = [_surroundings(frame, seen), *elsewhere]
        if not regions:
            return None
        found = self._search(frame, regions, seen, backoff.failures)
        backoff.note(success=found is not None)
        if not found:
            self._searched_in_vain[strokes & (self._searched_in_vain < _TRIES)] += 1
        return found

    def _search(self, frame: Frame, regions: list[Box], seen: Sighting | None, tries: int) -> Sighting | None:
        rgb = frame.rgb()
        bugs = find_scorebugs(rgb, regions, _ZOOMS[tries % len(_ZOOMS)])
        if not bugs or (seen and not _tells_more(bugs[0], seen)):
            return None
        return self._adopt(bugs[0], rgb)

    def _adopt(self, bug: Scorebug, rgb: Pixels) -> Sighting:
        panel = Panel(bug, rgb)
        if len(self.panels) == _MOST_PANELS:
            self.panels.remove(min(self.panels, key=lambda known: self._uses[known]))
        self.panels = sorted([panel, *self.panels], key=lambda known: -known.bug.completeness)
        self.discoveries += 1
        return panel.first_sighting()


def _surroundings(frame: Frame, seen: Sighting) -> Box:
    return grown(seen.panel.bug.box, 0.1 * frame.size[0], 0.07 * frame.size[1], frame.size)


def _tells_more(bug: Scorebug, seen: Sighting) -> bool:
    corrects_clock = bug.clock is not None and seen.clock_s not in (None, bug.clock.shown_s)
    return bug.completeness > seen.completeness or (bug.completeness == seen.completeness and corrects_clock)
