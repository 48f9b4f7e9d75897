"""A scorebug that has been found, and how to read it cheaply in any other frame."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from workers.scoreboard.boxes import cut, grown, height, shifted, size_of, width
from workers.scoreboard.fields import Score, read_clock, read_text
from workers.scoreboard.score_layout import read_again
from workers.scoreboard.scorebug import ClockField, Scorebug, ends_a_period, find_added_clock
from workers.scoreboard.teams import Teams, same_print
from workers.scoreboard.words import Word
from workers.video.frames import Box, Frame, Pixels

Print = NDArray[np.float32]

_PRINT_HEIGHT = 20
# The largest difference between two prints of the same characters, as a share of their contrast. Turning
# a 0 into an 8 changes a whole stroke, by 0.5 or more.
_UNCHANGED = 0.25
# Correlations of two prints of a name: it needs no reading, it looks right, it is worth reading.
_SAME_NAME, _LIKE_NAME, _SOME_NAME = 0.9, 0.7, 0.15
_REMEMBERED_SCORES = 12


@dataclass(frozen=True)
class Sighting:
    panel: "Panel"
    clock_s: int | None
    score: Score | None
    added_s: int | None = None

    @property
    def completeness(self) -> int:
        """On the scale of `Scorebug.completeness`."""
        return (self.clock_s is not None) + 2 * (self.score is not None) + (self.panel.teams is not None)


class _Name(NamedTuple):
    box: Box
    print: Print
    texts: set[str]  # none in a script that the recogniser lacks


class Panel:
    """Its boxes are counted from the corner of its area, the one part of a frame that it converts."""

    def __init__(self, bug: Scorebug, rgb: Pixels) -> None:
        self.bug = bug
        self._size = size_of(rgb)
        self._score_boxes: tuple[Box, ...] = bug.score.boxes if bug.score else ()
        tall = max(map(height, (*self._score_boxes, *([bug.clock.box] if bug.clock else []))))
        self._area = grown(bug.box, 1.5 * tall, 0.6 * tall, self._size)
        area = cut(rgb, self._area)

        names = bug.score.teams if bug.score else None
        self.teams: Teams | None = (names[0].text, names[1].text) if names else None
        self._names = [self._name(area, name) for name in names or ()]
        self._score_boxes = tuple(map(self._local, self._score_boxes))
        self._scores = [(self._score_print(area), bug.score.score)] if bug.score else []
        self._clock_boxes = (
            (self._local(bug.clock.box), self._local(_roomy(rgb, bug.clock))) if bug.clock else None
        )
        self._added_box = _roomy(rgb, bug.added) if bug.added else None  # in the frame: it comes and goes
        self._times_shown: Counter[int] = Counter()

    def first_sighting(self) -> Sighting:
        clock_s, added_s = (clock.shown_s if clock else None for clock in (self.bug.clock, self.bug.added))
        return Sighting(self, clock_s, self.bug.score.score if self.bug.score else None, added_s)

    def read(self, frame: Frame) -> Sighting | None:
        """None when this scorebug, with these teams, is not on screen."""
        if frame.size != self._size or not self._shows_teams(area := frame.crop(self._area)):
            return None
        clock_s = self._clock_s(area)
        if self._names or clock_s is not None:
            return Sighting(self, clock_s, self._score(area), self._added_s(frame, clock_s))
        return None

    def _local(self, box: Box) -> Box:
        return shifted(box, -self._area.left, -self._area.top)

    def _name(self, area: Pixels, word: Word) -> _Name:
        rgb = cut(area, box := self._local(word.box))
        return _Name(box, _print(rgb), {word.text, read_text(rgb)} if word.text else set())

    def _shows_teams(self, area: Pixels) -> bool:
        """Another game has two other teams, so one name has to be certain and the other only look right."""
        legible = [name for name in self._names if name.texts]
        likeness = [_correlation(_print(cut(area, name.box)), name.print) for name in legible or self._names]

        def reads_right(name: _Name) -> bool:
            text = read_text(cut(area, name.box))
            return any(same_print(text, known) for known in name.texts)

        if min(likeness, default=1) >= _LIKE_NAME:
            return not legible or max(likeness) >= _SAME_NAME or any(map(reads_right, legible))
        # A see-through panel changes with what is behind it.
        return bool(legible) and min(likeness) > _SOME_NAME and all(map(reads_right, legible))

    def _clock_s(self, area: Pixels) -> int | None:
        if not self._clock_boxes:
            return None
        readings = (read_clock(cut(area, box), known_place=bool(self._names)) for box in self._clock_boxes)
        shown_s = next(readings)
        if shown_s is not None and shown_s >= 600:
            return shown_s
        wider_s = next(readings)  # 10:00 may have outgrown the box of 9:59
        return wider_s if shown_s is None or (wider_s and (wider_s - shown_s) % 600 == 0) else shown_s

    def _score_print(self, area: Pixels) -> Print:
        margin = 0.25 if len(self._score_boxes) == 2 else 0  # a lone digit's box has none of its own
        cells = (grown(b, 0.5 * height(b), margin * height(b), size_of(area)) for b in self._score_boxes)
        return np.hstack([_print(cut(area, cell)) for cell in cells])

    def _score(self, area: Pixels) -> Score | None:
        if not self._scores:
            return None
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
        if added := find_added_clock(rgb, ClockField(clock_s, self.bug.clock.box)):
            self._added_box = _roomy(rgb, added)
        return added.shown_s if added else None


def _print(rgb: Pixels) -> Print:
    """A small grey copy from 0 to 1, blurred enough to hide the noise of compression."""
    size = max(2, round(rgb.shape[1] * _PRINT_HEIGHT / len(rgb))), _PRINT_HEIGHT
    gray = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    blurred = np.asarray(cv2.GaussianBlur(gray.astype(np.float32), (3, 3), 0), np.float32)[2:-2]
    return (blurred - blurred.min()) / max(1.0, float(np.ptp(blurred)))


def _correlation(one: Print, other: Print) -> float:
    one, other = one - one.mean(), other - other.mean()
    return float((one * other).sum()) / max(1e-6, float(np.linalg.norm(one) * np.linalg.norm(other)))


def _roomy(rgb: Pixels, clock: ClockField) -> Box:
    """The clock's box with room for one more digit, on the sides where no neighbour gets in the way."""
    box = clock.box
    room = min(round(width(box) / 5), height(box))
    for left, right in ((room, room), (room // 2, room), (room, room // 2), (room // 2, room // 2)):
        wider = Box(max(0, box.left - left), box.top, min(rgb.shape[1], box.right + right), box.bottom)
        if read_clock(cut(rgb, wider)) == clock.shown_s:
            return wider
    return box
