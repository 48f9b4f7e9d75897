"""Finding digits that stand alone, by their ink.

The text detector misses most of these, and read in a line they are confused with the bars, crests and
colour strips between them. Their outlines tell them apart: a score's two numbers are equally tall.
"""

import re
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from workers.scoreboard.boxes import around, cut, gap_x, grown, height, share_inside, size_of, width
from workers.scoreboard.fields import read_number, read_text
from workers.video.frames import Box, Pixels

_WORK_HEIGHT = 30  # a line is scaled to this many pixels, so that thin strokes hold together
_SHORTEST, _TALLEST = 0.36, 2.0  # a digit's height, in heights of the line beside it
_WIDEST = 1.1  # of its own height
_NARROW, _ROUND = 0.45, 0.95  # of its own height: only a 1 is narrower, and only a badge is wider
_LEVELS = range(32, 240, 24)  # the grey levels at which ink is told from ground
_LEAST_CONTRAST = 45
_ROUGHEST_GROUND = 0.3  # the spread of the pixels around a digit, as a share of its contrast
_SOLID = 0.88  # ink that fills this much of its hull has no shape: a bar, a strip, a dot or a very bold 0
_SQUARE = 0.95  # a hull that fills this much of its box is a panel's
_DIGIT_GAP = 0.3  # in heights: the digits of one number are closer than this
_CROWDED = 0.3  # with this much ink just beside it, a shape is part of a word
_NO_GOALS = re.compile(r"\+ ?\d|\(\d+\)|\d['’]")  # added time, a shoot-out or aggregate, a minute


@dataclass(frozen=True, eq=False)
class Mark:
    box: Box  # in the picture
    ink: float  # grey levels
    ground: float
    solid: bool
    picture: Pixels  # the mark alone on its ground, with a margin
    context: Pixels  # as it is, with room for one character on either side

    @cached_property
    def number(self) -> int | None:
        number = read_number(self.picture)
        shape = width(self.box) / height(self.box)
        if number not in (1, 11) and self.solid and not _NARROW < shape < _ROUND:
            return None
        if number == 0 and shape >= _ROUND and height(self.box) > 8:  # a ball or a crest, unless it is blur
            return None
        return None if number is None or _NO_GOALS.search(read_text(self.context)) else number


@dataclass(frozen=True, eq=False)
class _Blot:
    box: Box
    ink: float
    ground: float
    solid: bool
    square: bool
    off_centre: float  # how far its outline's grey level lies from halfway between ink and ground


def alike(one: Box, other: Box) -> bool:
    """Whether two marks are as tall as two digits of one font, give or take a pixel."""
    return abs(height(one) - height(other)) <= max(1, 0.13 * max(height(one), height(other)))


def level(one: Box, other: Box) -> bool:
    return alike(one, other) and abs(one.bottom - other.bottom) <= max(1, 0.13 * height(one))


def find_marks(rgb: Pixels, region: Box, line_height: float) -> list[Mark]:
    """The shapes in a region that could be numbers of one or two digits, from left to right."""
    zoom = _WORK_HEIGHT / line_height
    smoothly = cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
    original = cv2.cvtColor(cut(rgb, region), cv2.COLOR_RGB2GRAY)
    gray = np.asarray(cv2.resize(original, None, fx=zoom, fy=zoom, interpolation=smoothly), np.uint8)
    groups: list[list[_Blot]] = []
    for blot in sorted(_shapes(gray), key=lambda blot: blot.box):
        if group := next((group for group in groups if _continues(group[-1], blot)), None):
            group.append(blot)
        else:
            groups.append([blot])
    marks = []
    for group in groups:
        box, first = around(*(blot.box for blot in group)), group[0]
        if len(group) <= 2 and not _is_crowded(gray, box, first):
            origin = (region.left, region.top) * 2
            place = Box(*(round(side / zoom) + start for side, start in zip(box, origin, strict=True)))
            solid = all(blot.solid for blot in group)
            context = cut(rgb, grown(place, 0.85 * height(place), 0.3 * height(place), size_of(rgb)))
            marks.append(Mark(place, first.ink, first.ground, solid, _alone(gray, box, first), context))
    return marks


def _shapes(gray: Pixels) -> list[_Blot]:
    """The digit-sized shapes, without the holes in them or the panels behind them."""
    shapes = [*_distinct(_blots(gray, light=True)), *_distinct(_blots(gray, light=False))]
    unwanted = set()
    for outer in shapes:
        for inner in shapes:
            if height(inner.box) < height(outer.box) and share_inside(inner.box, outer.box) > 0.9:
                round_badge = width(outer.box) > _ROUND * height(outer.box)
                unwanted.add(outer if round_badge or (outer.square and not inner.square) else inner)
    return [shape for shape in shapes if shape not in unwanted]


def _blots(gray: Pixels, *, light: bool) -> list[_Blot]:
    """Every patch that is lighter, or darker, than an even ground around it."""
    blots = []
    for threshold in _LEVELS:
        inked = gray > threshold if light else gray <= threshold
        _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
        xs, ys, ws, hs, _ = stats.T
        sized = (hs >= _SHORTEST * _WORK_HEIGHT) & (hs <= _TALLEST * _WORK_HEIGHT) & (ws <= _WIDEST * hs)
        whole = (xs > 0) & (ys > 0) & (xs + ws < gray.shape[1]) & (ys + hs < gray.shape[0])
        for label in np.flatnonzero(sized & whole & (ws > 1)):
            x, y, w, h, _ = stats[label].tolist()
            box = Box(x, y, x + w, y + h)
            patch = grown(box, 4, 4, size_of(gray))
            mask = (labels[patch.top : patch.bottom, patch.left : patch.right] == label).view(np.uint8)
            if blot := _measured(box, cut(gray, patch), mask, threshold):
                blots.append(blot)
    return blots


def _measured(box: Box, gray: Pixels, mask: Pixels, threshold: int) -> _Blot | None:
    distance = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3)
    ring, inside = np.sort(gray[(distance > 1.2) & (distance < 3.5)]), np.sort(gray[mask > 0])
    if not len(ring):
        return None
    ground = float(ring[len(ring) // 2])
    ink = float(inside[len(inside) * (4 if inside[0] > threshold else 1) // 5])
    contrast, spread = abs(ink - ground), int(ring[len(ring) * 4 // 5]) - int(ring[len(ring) // 5])
    if contrast < _LEAST_CONTRAST or spread > _ROUGHEST_GROUND * contrast:
        return None
    hull = np.count_nonzero(cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(cv2.findNonZero(mask)), 1))
    solid, square = len(inside) >= _SOLID * hull, hull >= _SQUARE * width(box) * height(box)
    return _Blot(box, ink, ground, bool(solid), bool(square), abs(threshold - (ink + ground) / 2) / contrast)


def _distinct(blots: list[_Blot]) -> list[_Blot]:
    """Each shape once, at the grey level that outlines it best."""
    shapes: list[_Blot] = []
    for blot in sorted(blots, key=lambda blot: blot.off_centre):
        near = (shape.box for shape in shapes if gap_x(shape.box, blot.box) < 0)
        if not any(max(share_inside(blot.box, box), share_inside(box, blot.box)) > 0.6 for box in near):
            shapes.append(blot)
    return shapes


def _continues(last: _Blot, blot: _Blot) -> bool:
    narrowest = min(width(last.box), width(blot.box)) / height(blot.box)
    reach = _DIGIT_GAP * height(blot.box) * (1.3 if narrowest < _NARROW else 1)  # a 1 stands further apart
    same_ink = abs(last.ink - blot.ink) < 0.35 * abs(blot.ink - blot.ground)
    return gap_x(last.box, blot.box) < reach and same_ink and level(last.box, blot.box)


def _paper(gray: Pixels, blot: _Blot) -> Pixels:
    """With the blot's ink as black and its ground as white."""
    return np.clip((gray - blot.ink) * 255 / (blot.ground - blot.ink), 0, 255).astype(np.uint8)


def _is_crowded(gray: Pixels, box: Box, blot: _Blot) -> bool:
    reach = max(2, round(0.22 * height(box)))
    rows = gray[box.top : box.bottom]
    sides = rows[:, max(0, box.left - reach) : box.left], rows[:, box.right : box.right + reach]
    return any((_paper(side, blot) < 128).mean(axis=0).max() > _CROWDED for side in sides)


def _alone(gray: Pixels, box: Box, blot: _Blot) -> Pixels:
    paper = _paper(cut(gray, grown(box, 2, 2, size_of(gray))), blot)
    down, across = round(0.2 * height(box)), round(0.4 * height(box))
    return np.dstack([np.pad(paper, ((down, down), (across, across)), constant_values=255)] * 3)
