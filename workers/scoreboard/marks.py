"""Finding digits that stand alone, by their ink.

The text detector misses most of these, and read in a line they are confused with the bars, crests and
colour strips between them. Their outlines tell them apart: a score's two numbers are equally tall.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.scoreboard.boxes import around, cut, gap_x, grown, height, share_inside, size_of, width
from workers.scoreboard.fields import read_number
from workers.video.frames import Box, Pixels

_WORK_HEIGHT = 36  # a line is scaled to this many pixels, so that thin strokes hold together
_SHORTEST, _TALLEST = 0.36, 1.5  # a digit's height, in heights of the line beside it
_WIDEST = 1.05  # of its own height
_LEVELS = range(30, 240, 20)  # the grey levels at which ink is told from ground
_LEAST_CONTRAST = 45
_ROUGHEST_GROUND = 0.3  # the spread of the pixels around a digit, as a share of its contrast
_SOLID = 0.88  # ink that fills this much of its hull has no shape: a bar, a strip or the hole of a 0
_DIGIT_GAP = 0.3  # in heights: the digits of one number are closer than this


@dataclass(frozen=True)
class Mark:
    box: Box  # in the picture
    ink: float  # grey levels
    ground: float
    solid: bool
    glyphs: int
    picture: Pixels  # the mark alone on its ground, with a margin

    def read(self) -> int | None:
        return read_number(self.picture)


@dataclass(frozen=True)
class _Blot:
    box: Box
    ink: float
    ground: float
    solid: bool
    off_centre: float  # how far its outline's grey level lies from halfway between ink and ground


def alike(one: Box, other: Box) -> bool:
    """Whether two marks are as tall as two digits of one font, give or take a pixel."""
    return abs(height(one) - height(other)) <= max(1, 0.13 * max(height(one), height(other)))


def level(one: Box, other: Box) -> bool:
    return alike(one, other) and abs(one.bottom - other.bottom) <= max(1, 0.13 * height(one))


def find_marks(rgb: Pixels, region: Box, line_height: float) -> list[Mark]:
    """The shapes in a region that could be numbers of one or two digits, from left to right."""
    zoom = _WORK_HEIGHT / line_height
    gray = cv2.cvtColor(cut(rgb, region), cv2.COLOR_RGB2GRAY)
    gray = cv2.resize(
        gray, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC if zoom > 1 else cv2.INTER_AREA
    )
    groups: list[list[_Blot]] = []
    for blot in sorted(_distinct(_blots(gray)), key=lambda blot: blot.box):
        group = next((group for group in groups if _continues(group[-1], blot)), None)
        if group:
            group.append(blot)
        else:
            groups.append([blot])
    marks = []
    for group in groups:
        if len(group) <= 2:
            box, first = around(*(blot.box for blot in group)), group[0]
            origin = (region.left, region.top) * 2
            place = Box(*(round(side / zoom) + start for side, start in zip(box, origin, strict=True)))
            solid = all(blot.solid for blot in group)
            marks.append(Mark(place, first.ink, first.ground, solid, len(group), _alone(gray, box, first)))
    return marks


def _blots(gray: Pixels) -> list[_Blot]:
    """Every digit-sized patch that is lighter or darker than an even ground around it."""
    blots = []
    for threshold in _LEVELS:
        for inked in (gray > threshold, gray <= threshold):
            _, labels, stats, _ = cv2.connectedComponentsWithStats(inked.view(np.uint8))
            xs, ys, ws, hs, _ = stats.T
            sized = (hs >= _SHORTEST * _WORK_HEIGHT) & (hs <= _TALLEST * _WORK_HEIGHT) & (ws <= _WIDEST * hs)
            whole = (xs > 0) & (ys > 0) & (xs + ws < gray.shape[1]) & (ys + hs < gray.shape[0])
            for label in np.flatnonzero(sized & whole & (ws > 1)):
                x, y, w, h, _ = stats[label].tolist()
                box = Box(x, y, x + w, y + h)
                patch = grown(box, 4, 4, size_of(gray))
                if blot := _measured(
                    box, cut(gray, patch), (cut(labels, patch) == label).view(np.uint8), threshold
                ):
                    blots.append(blot)
    return blots


def _measured(box: Box, gray: Pixels, mask: Pixels, threshold: int) -> _Blot | None:
    distance = cv2.distanceTransform(1 - mask, cv2.DIST_L2, 3)
    ring, inside = np.sort(gray[(distance > 1.5) & (distance < 4)]), np.sort(gray[mask > 0])
    if not len(ring):
        return None
    ground = float(ring[len(ring) // 2])
    ink = float(inside[len(inside) * (4 if inside[0] > threshold else 1) // 5])
    contrast, spread = abs(ink - ground), int(ring[len(ring) * 4 // 5]) - int(ring[len(ring) // 5])
    if contrast < _LEAST_CONTRAST or spread > _ROUGHEST_GROUND * contrast:
        return None
    hull = cv2.fillConvexPoly(np.zeros_like(mask), cv2.convexHull(cv2.findNonZero(mask)), 1)
    solid = len(inside) >= _SOLID * np.count_nonzero(hull)
    return _Blot(box, ink, ground, solid, abs(threshold - (ink + ground) / 2) / contrast)


def _distinct(blots: list[_Blot]) -> list[_Blot]:
    """One blot for each shape: not its copies at other levels, the holes in it or the panel behind it."""
    shapes: list[_Blot] = []
    for blot in sorted(blots, key=lambda blot: blot.off_centre):
        copies = (other for other in shapes if (other.ink > other.ground) == (blot.ink > blot.ground))
        if not any(max(share_inside(blot.box, o.box), share_inside(o.box, blot.box)) > 0.6 for o in copies):
            shapes.append(blot)
    unwanted = set()
    for inner in shapes:
        for outer in shapes:
            if height(inner.box) < height(outer.box) and share_inside(inner.box, outer.box) > 0.9:
                unwanted.add(inner if inner.solid and width(outer.box) < 0.85 * height(outer.box) else outer)
    return [shape for shape in shapes if shape not in unwanted]


def _continues(last: _Blot, blot: _Blot) -> bool:
    reach = _DIGIT_GAP * height(blot.box) * (1.3 if last.solid != blot.solid else 1)  # a bare 1 stands apart
    same_ink = abs(last.ink - blot.ink) < 0.35 * abs(blot.ink - blot.ground)
    return same_ink and level(last.box, blot.box) and gap_x(last.box, blot.box) < reach


def _alone(gray: Pixels, box: Box, blot: _Blot) -> Pixels:
    """Black on white, with nothing beside it."""
    patch = cut(gray, grown(box, 2, 2, size_of(gray))).astype(np.float32)
    paper = np.clip((patch - blot.ink) * 255 / (blot.ground - blot.ink), 0, 255).astype(np.uint8)
    down, across = round(0.2 * height(box)), round(0.4 * height(box))
    return np.dstack([np.pad(paper, ((down, down), (across, across)), constant_values=255)] * 3)
