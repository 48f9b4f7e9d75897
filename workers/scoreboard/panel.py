"""A scorebug that has been found, and how to read it cheaply in any other frame."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.scoreboard.boxes import around, cut, grown, height, shifted, size_of, width
from workers.scoreboard.fields import Score, read_clock, read_text
from workers.scoreboard.score_layout import read_again
from workers.scoreboard.scorebug import ClockField, Scorebug, ends_a_period, find_added_clock
from workers.scoreboard.teams import Teams, same_print
from workers.video.frames import Box, Frame, Pixels

Print = NDArray[np.float32]

_PRINT_HEIGHT = 20
# The largest difference between two prints of the same characters, as a share of their contrast. Turning
# a 0 into an 8 changes a whole stroke, by 0.5 or more.
_UNCHANGED = 0.25
_SAME_NAME = 0.9  # correlation of two prints that needs no reading; other names in one style reach 0.8
_LIKE_NAME = 0.7
_SOME_NAME = 0.15  # below this there is nothing worth reading
_REMEMBERED_SCORES = 12


@dataclass(frozen=True)
class Sighting:
    panel: "Panel"
    clock_s: int | None
    score: Score | None
    added_s: int | None = None

    @property
    def completeness(self) -> int:
        named = self.panel.teams is not None
        return (self.clock_s is not None) + 2 * (self.score is not None) + named


def _print(rgb: Pixels) -> Print:
    """A small grey copy from 0 to 1, blurred enough to hide the noise of compression."""
    size = max(2, round(rgb.shape[1] * _PRINT_HEIGHT / len(rgb))), _PRINT_HEIGHT
    gray = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    blurred = cv2.GaussianBlur(gray.astype(np.float32), (3, 3), 0)[2:-2]
    return np.asarray((blurred - blurred.min()) / max(1, np.ptp(blurred)), np.float32)


def _correlation(one: Print, other: Print) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float((one * other).sum() / max(1e-6, np.linalg.norm(one) * np.linalg.norm(other)))


class _Name(NamedTuple):
    box: Box
    print: Print
    texts: set[str]  # none in a script that the recogniser lacks


class _Look(NamedTuple):
    name: _Name
    rgb: Pixels
    likeness: float


def _reads_right(look: _Look) -> bool:
    text = read_text(look.rgb)
    return any(same_print(text, known) for known in look.name.texts)


class Panel:
    def __init__(self, bug: Scorebug, rgb: Pixels) -> None:
        self.bug = bug
        self.size = size_of(rgb)
        names = bug.score.teams if bug.score else None
        self.teams: Teams | None = (names[0].text, names[1].text) if names else None
        self._names = [
            _Name(
                name.box,
                _print(cut(rgb, name.box)),
                {name.text, read_text(cut(rgb, name.box))} if name.text else set(),
            )
            for name in names or ()
        ]
        self._clock_box = _roomy(rgb, bug.clock) if bug.clock else None
        self._added_box = _roomy(rgb, bug.added) if bug.added else None
        self._times_shown: Counter[int] = Counter()
        self._scores = [(self._score_print(cut(rgb, self._score_area)), bug.score.score)] if bug.score else []

    def first_sighting(self) -> Sighting:
        clock, score, added = self.bug.clock, self.bug.score, self.bug.added
        return Sighting(
            self,
            clock.shown_s if clock else None,
            score.score if score else None,
            added.shown_s if added else None,
        )

    def read(self, frame: Frame) -> Sighting | None:
        """None when this scorebug, with these teams, is not on screen."""
        if frame.size != self.size or not self._shows_teams(frame):
            return None
        clock_s = self._clock_s(frame)
        score = self._score(frame) if self.bug.score else None
        if not self._names and clock_s is None:
            return None
        return Sighting(self, clock_s, score, self._added_s(frame, clock_s))

    def _clock_s(self, frame: Frame) -> int | None:
        if not self.bug.clock or not self._clock_box:
            return None
        known_place = bool(self._names)
        shown_s = read_clock(frame.crop(self.bug.clock.box), known_place=known_place)
        if shown_s is not None and shown_s >= 600:
            return shown_s
        # 10:00 may have outgrown the box of 9:59.
        wider_s = read_clock(frame.crop(self._clock_box), known_place=known_place)
        return wider_s if shown_s is None or (wider_s and (wider_s - shown_s) % 600 == 0) else shown_s

    def _shows_teams(self, frame: Frame) -> bool:
        """Another game has two other teams, so one name has to be certain and the other only look right."""
        crops = [frame.crop(name.box) for name in self._names]
        looks = [
            _Look(name, rgb, _correlation(_print(rgb), name.print))
            for name, rgb in zip(self._names, crops, strict=True)
        ]
        if not any(name.texts for name in self._names):
            return all(look.likeness >= _LIKE_NAME for look in looks)
        looks = [look for look in looks if look.name.texts]
        if all(look.likeness >= _LIKE_NAME for look in looks):
            return any(look.likeness >= _SAME_NAME for look in looks) or any(map(_reads_right, looks))
        # A see-through panel changes with what is behind it.
        return all(look.likeness > _SOME_NAME for look in looks) and all(map(_reads_right, looks))

    @cached_property
    def _score_area(self) -> Box:
        assert self.bug.score
        tall = height(self.bug.score.boxes[0])
        return grown(around(*self.bug.score.boxes), 1.5 * tall, 0.6 * tall, self.size)

    @cached_property
    def _score_boxes(self) -> tuple[Box, ...]:
        """Within the score's area."""
        assert self.bug.score
        return tuple(
            shifted(box, -self._score_area.left, -self._score_area.top) for box in self.bug.score.boxes
        )

    def _score_print(self, area: Pixels) -> Print:
        margin = 0.25 if len(self._score_boxes) == 2 else 0  # a lone digit's box has none of its own
        cells = (
            grown(b, 2 * margin * height(b), margin * height(b), size_of(area)) for b in self._score_boxes
        )
        return np.hstack([_print(cut(area, cell)) for cell in cells])

    def _score(self, frame: Frame) -> Score | None:
        area = frame.crop(self._score_area)
        now = self._score_print(area)
        change, score = min((float(np.abs(now - known).max()), score) for known, score in self._scores)
        if change < _UNCHANGED:
            return score
        if read := read_again(area, self._score_boxes):
            self._scores = [*self._scores[-_REMEMBERED_SCORES:], (now, read)]
        return read

    def _added_s(self, frame: Frame, clock_s: int | None) -> int | None:
        if not self.bug.clock or clock_s is None or not ends_a_period(clock_s):
            return None
        if self._added_box and (added_s := read_clock(frame.crop(self._added_box))) is not None:
            return added_s
        # Few scorebugs have a second clock, so look only in the 2nd, 4th, 8th… frame with this time.
        self._times_shown[clock_s] += 1
        if self._times_shown[clock_s] < 2 or self._times_shown[clock_s].bit_count() > 1:
            return None
        rgb = frame.rgb()
        added = find_added_clock(rgb, ClockField(clock_s, self.bug.clock.box))
        if not added:
            return None
        self._added_box = _roomy(rgb, added)
        return added.shown_s


def _roomy(rgb: Pixels, clock: ClockField) -> Box:
    """The clock's box with room for one more digit, on the sides where no neighbour gets in the way."""
    box, room = clock.box, round(width(clock.box) / 5)
    for left, right in ((room, room), (room // 2, room), (room, room // 2), (room // 2, room // 2)):
        wider = Box(max(0, box.left - left), box.top, min(rgb.shape[1], box.right + right), box.bottom)
        if read_clock(cut(rgb, wider)) == clock.shown_s:
            return wider
    return box
