"""Telling which numbers in a picture are the score, from where they stand among the names."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, pairwise

from workers.scoreboard.boxes import (
    around,
    cut,
    gap_x,
    gap_y,
    grown,
    height,
    in_a_row,
    middle_x,
    middle_y,
    share_inside,
    size_of,
    width,
)
from workers.scoreboard.fields import Score, read_pair
from workers.scoreboard.marks import Mark, alike, find_marks, level
from workers.scoreboard.words import Word
from workers.video.frames import Box, Pixels

# Distances are in line heights.
_NAME_REACH = 7  # from a number to its team's name: banners leave room for the longest name
_NAMES_APART = 16
_CLOCK_REACH = 8  # from a score with no names to the clock that vouches for it
_OTHER_NUMBERS = re.compile(r"(AGG\w*|PENS?|GLOBAL|GLB|IDA)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class ScoreField:
    """A score and where it stands: one box for `2-1`, or one for each side's number."""

    score: Score
    boxes: tuple[Box, ...]
    teams: tuple[Word, Word] | None = None

    @property
    def box(self) -> Box:
        return around(*self.boxes, *(team.box for team in self.teams or ()))


def find_scores(rgb: Pixels, words: list[Word], clocks: list[Box]) -> list[ScoreField]:
    """Every score that has a name on each side or a clock beside it, the most plainly laid out first."""
    names = sorted((word for word in words if word.kind == "name"), key=lambda word: word.box)
    found: list[ScoreField] = []

    def free(*boxes: Box) -> bool:
        return not any(share_inside(box, field.box) > 0.5 for box in boxes for field in found)

    pairs = [word for word in words if word.kind == "pair" and not _is_aggregate(word)]
    for pair in pairs:
        teams = _flanking(pair.box, names)
        if teams and (score := read_pair(cut(rgb, pair.box))):
            found.append(ScoreField(score, (pair.box,), teams))
    for teams in _opponents(names):
        if free(teams[0].box, teams[1].box) and (field := _numbers_of(rgb, teams, words)):
            found.append(field)
    for clock in clocks:
        if not any(_near(field.box, clock) for field in found):
            found.extend(_beside_clock(rgb, clock, [pair for pair in pairs if free(pair.box)], words))
    return found


def read_again(rgb: Pixels, boxes: tuple[Box, ...]) -> Score | None:
    """The score that now stands in a field's boxes. The picture must have a margin around them."""
    if len(boxes) == 1:
        (box,) = boxes
        # A wider crop goes first, because a tenth goal does not fit the old box.
        wider = read_pair(cut(rgb, grown(box, 0.4 * height(box), 0, size_of(rgb))))
        plain = read_pair(cut(rgb, box))
        return wider if wider and plain in (None, wider) else plain if not wider else _longer(wider, plain)
    numbers = []
    for box in boxes:
        cell = grown(box, 1.3 * height(box), 0.5 * height(box), size_of(rgb))
        marks = [mark for mark in find_marks(rgb, cell, 1.5 * height(box)) if level(mark.box, box)]
        marks = [mark for mark in marks if gap_x(mark.box, box) < 0]
        if len(marks) != 1 or (number := marks[0].read()) is None:
            return None
        numbers.append(number)
    return numbers[0], numbers[1]


def _longer(wider: Score, plain: Score | None) -> Score | None:
    """Of two readings that differ: a tens digit in the wider crop is real only if it is a 1 before a 0."""
    return wider if 10 in wider else plain


def _is_aggregate(pair: Word) -> bool:
    bracketed = pair.before.rstrip().endswith(("(", "[")) and pair.after.lstrip().startswith((")", "]"))
    return bracketed or bool(_OTHER_NUMBERS.search(pair.before))


def _near(box: Box, clock: Box) -> bool:
    return gap_x(box, clock) < _CLOCK_REACH * height(clock) and gap_y(box, clock) < 1.5 * height(clock)


def _same_size(one: Box, other: Box) -> bool:
    return max(height(one), height(other)) <= 1.6 * min(height(one), height(other))


def _flanking(box: Box, names: list[Word]) -> tuple[Word, Word] | None:
    """The nearest name on each side of a score."""
    row = [n for n in names if in_a_row(n.box, box) and gap_x(n.box, box) < _NAME_REACH * height(n.box)]
    row = [name for name in row if share_inside(name.box, box) < 0.5]
    left = [name for name in row if middle_x(name.box) < box.left]
    right = [name for name in row if middle_x(name.box) > box.right]
    return (left[-1], right[0]) if left and right and _same_size(left[-1].box, right[0].box) else None


def _opponents(names: list[Word]) -> list[tuple[Word, Word]]:
    """Names that may be the two teams: next to each other in a row, or one above the other."""
    rows, stacks = [], []
    for one, other in combinations(names, 2):
        tall = max(height(one.box), height(other.box))
        if not _same_size(one.box, other.box) or (one.text and one.text == other.text):
            continue
        if in_a_row(one.box, other.box):
            between = Box(one.box.right, one.box.top, other.box.left, one.box.bottom)
            parted = any(len(name.text) > 2 and share_inside(name.box, between) > 0.6 for name in names)
            if 0 < width(between) < _NAMES_APART * tall and not parted:
                rows.append((one, other))
        elif gap_x(one.box, other.box) < 0 and -0.3 * tall < gap_y(one.box, other.box) < 1.5 * tall:
            ends = zip(
                (one.box.left, middle_x(one.box), one.box.right),
                (other.box.left, middle_x(other.box), other.box.right),
                strict=True,
            )
            if any(abs(a - b) < 0.5 * tall for a, b in ends):
                stacks.append((one, other) if one.box.top < other.box.top else (other, one))
    # Two codes of one length are the likeliest teams, and unread names the least.
    return sorted(
        rows + stacks,
        key=lambda teams: (not (teams[0].text and teams[1].text), len(teams[0].text) != len(teams[1].text)),
    )


def _loose_marks(rgb: Pixels, region: Box, line_height: float, words: list[Word]) -> list[Mark]:
    """The marks that are no part of a word or a time, and not in brackets."""
    taken = [word.box for word in words if (word.kind != "pair" and word.text) or _is_aggregate(word)]
    marks = find_marks(rgb, region, line_height)
    return [mark for mark in marks if not any(share_inside(mark.box, box) > 0.7 for box in taken)]


def _numbers_of(rgb: Pixels, teams: tuple[Word, Word], words: list[Word]) -> ScoreField | None:
    first, second = teams[0].box, teams[1].box
    tall = (height(first) + height(second)) / 2
    region = grown(around(first, second), _NAME_REACH * tall, 0.6 * tall, size_of(rgb))
    marks = _loose_marks(rgb, region, tall, [*words, *(Word("label", "?", team.box) for team in teams)])
    if not in_a_row(first, second):
        return _best(_stacked(marks, first, second), teams)
    marks = [mark for mark in marks if in_a_row(mark.box, first) and in_a_row(mark.box, second)]
    inner = [mark for mark in marks if first.right < middle_x(mark.box) < second.left]
    if field := _best(_level_pairs(inner, inner), teams):
        return field
    # In a small picture the digits run together, and only the recogniser can part them.
    between = Box(first.right, min(first.top, second.top), second.left, max(first.bottom, second.bottom))
    empty = not any(share_inside(word.box, between) > 0.5 for word in words if word.kind != "pair")
    if empty and tall < width(between) < 6 * tall and (score := read_pair(cut(rgb, between))):
        return ScoreField(score, (between,), teams)
    before = [mark for mark in marks if mark.box.right <= first.left]
    after = [mark for mark in marks if mark.box.left >= second.right]
    outside = [
        (left, right)
        for left, right in _level_pairs(before, after)
        if abs(gap_x(left.box, first) - gap_x(right.box, second)) < 2.5 * tall
    ]
    return _best([*outside, *_level_pairs(inner, after), *_level_pairs(before, inner)], teams)


def _level_pairs(lefts: list[Mark], rights: list[Mark]) -> list[tuple[Mark, Mark]]:
    return [(a, b) for a in lefts for b in rights if a.box.right < b.box.left and level(a.box, b.box)]


def _stacked(marks: list[Mark], first: Box, second: Box) -> list[tuple[Mark, Mark]]:
    uppers, lowers = ([mark for mark in marks if in_a_row(mark.box, name)] for name in (first, second))
    return [
        (upper, lower)
        for upper in uppers
        for lower in lowers
        if alike(upper.box, lower.box)
        and middle_y(lower.box) - middle_y(upper.box) > height(upper.box)
        and gap_x(upper.box, lower.box) < 0
    ]


def _best(pairs: list[tuple[Mark, Mark]], teams: tuple[Word, Word] | None) -> ScoreField | None:
    """The one pair of marks that reads as a score. Shapeless strokes count only where nothing else does."""
    numbers = {id(mark): mark for pair in pairs for mark in pair}
    values = {key: mark.read() for key, mark in numbers.items()}
    ranked = []
    for left, right in pairs:
        goals = values[id(left)], values[id(right)]
        if goals[0] is None or goals[1] is None:
            continue
        strokes = [(mark, value) for mark, value in zip((left, right), goals, strict=True) if mark.solid]
        if strokes and not _are_ones(strokes, left, right):
            continue
        ranked.append(
            (len(strokes), height(left.box), ScoreField((goals[0], goals[1]), (left.box, right.box), teams))
        )
    ranked.sort(key=lambda entry: (entry[0], -entry[1]))
    for (strokes, tall, field), (rival_strokes, rival_tall, rival) in pairwise(ranked[:2]):
        if strokes == rival_strokes and rival_tall > 0.85 * tall and rival.score != field.score:
            return None
    return ranked[0][2] if ranked else None


def _are_ones(strokes: list[tuple[Mark, int | None]], left: Mark, right: Mark) -> bool:
    """Whether bare strokes are 1s, and not bars or strips of a team's colour: they have their partner's ink."""
    same_ink = abs(left.ink - right.ink) < 0.25 * abs(left.ink - left.ground)
    return same_ink and all(value in (1, 11) for _, value in strokes)


def _beside_clock(rgb: Pixels, clock: Box, pairs: list[Word], words: list[Word]) -> Iterator[ScoreField]:
    """A score between crests, or between names that were not found."""
    for pair in sorted(pairs, key=lambda pair: gap_x(pair.box, clock)):
        if _near(pair.box, clock) and (score := read_pair(cut(rgb, pair.box))):
            yield ScoreField(score, (pair.box,))
            return
    tall = height(clock)
    marks = _loose_marks(rgb, grown(clock, _CLOCK_REACH * tall, 2.2 * tall, size_of(rgb)), tall, words)
    marks = [mark for mark in marks if not mark.solid and mark.glyphs == 1]
    close = [(a, b) for a, b in _level_pairs(marks, marks) if gap_x(a.box, b.box) < 4 * height(a.box)]
    if field := _best(close, None):
        yield field
