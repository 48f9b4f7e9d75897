"""Telling which numbers in a picture are the score, from where they stand among the names."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import combinations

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
    shifted,
    size_of,
    width,
)
from workers.scoreboard.fields import Score, read_pair
from workers.scoreboard.marks import Mark, alike, find_marks, level
from workers.scoreboard.words import Word
from workers.video.frames import Box, Pixels

Names = tuple[Word, Word]
Marks = tuple[Mark, Mark]

# Distances are in line heights.
_NAME_REACH = 7  # from a number to its team's name: banners leave room for the longest name
_NAMES_APART = 16
_CLOCK_REACH = 8  # from a score with no names to the clock that vouches for it
_MOST_OPPONENTS = 6  # a row of hoardings is a great many pairs of names
_OTHER_NUMBERS = re.compile(r"(AGG\w*|PENS?|GLOBAL|GLB|IDA)\W*$", re.IGNORECASE)


@dataclass(frozen=True)
class ScoreField:
    """A score and where it stands: one box for `2-1`, or one for each side's number."""

    score: Score
    boxes: tuple[Box, ...]
    teams: Names | None = None

    @property
    def box(self) -> Box:
        return around(*self.boxes, *(team.box for team in self.teams or ()))


def find_scores(rgb: Pixels, words: list[Word], clocks: list[Box]) -> list[ScoreField]:
    """Every score that has two names or a clock beside it, the most plainly laid out first."""
    names = sorted((word for word in words if word.kind == "name"), key=lambda word: word.box)
    pairs = [word for word in words if word.kind == "pair" and not _is_aggregate(word)]
    found: list[ScoreField] = []

    def free(*boxes: Box) -> bool:
        return not any(share_inside(box, field.box) > 0.5 for box in boxes for field in found)

    def add(field: ScoreField | None) -> None:
        found.extend([field] if field else [])

    def settled() -> bool:
        return any(_near(field.box, clock) for field in found for clock in clocks)

    @cache
    def marks_of(teams: Names) -> list[Mark]:
        tall = _line_height(teams)
        banner = gap_x(teams[0].box, teams[1].box) > _NAME_REACH * tall  # its digits may be two lines tall
        both = around(teams[0].box, teams[1].box)
        region = grown(both, _NAME_REACH * tall, (2 if banner else 0.8) * tall, size_of(rgb))
        return _loose_marks(rgb, region, tall, words, teams)

    for pair in pairs:
        if teams := _flanking(pair.box, names):
            add(_pair_in(rgb, pair.box, teams))
    layouts: tuple[Callable[[Names], ScoreField | None], ...] = (
        lambda teams: _best(_between_or_stacked(marks_of(teams), teams), teams),
        lambda teams: _run_together(rgb, teams, words),
        lambda teams: _best(_at_the_ends(marks_of(teams), teams), teams),
    )
    opponents = _opponents(names, clocks)[:_MOST_OPPONENTS]
    for layout in layouts:
        for teams in opponents:
            if not settled() and free(teams[0].box, teams[1].box):
                add(layout(teams))
    for clock in clocks:
        if not any(_near(field.box, clock) for field in found):
            add(_beside_clock(rgb, clock, [pair for pair in pairs if free(pair.box)], words))
    return found


def read_again(rgb: Pixels, boxes: tuple[Box, ...]) -> Score | None:
    """The score that now stands in a field's boxes. The picture must have a margin around them."""
    if len(boxes) == 1:
        (box,) = boxes
        wider = _read_pair(rgb, grown(box, 0.4 * height(box), 0, size_of(rgb)))  # room for a tenth goal
        return wider if wider and max(wider) >= 10 else _read_pair(rgb, box) or wider
    numbers = []
    for box in boxes:
        cell = grown(box, 1.3 * height(box), 0.5 * height(box), size_of(rgb))
        marks = [mark for mark in find_marks(rgb, cell, 1.5 * height(box)) if level(mark.box, box)]
        marks = [mark for mark in marks if gap_x(mark.box, box) < 0]
        if len(marks) != 1 or marks[0].number is None:
            return None
        numbers.append(marks[0].number)
    return numbers[0], numbers[1]


def _is_aggregate(pair: Word) -> bool:
    bracketed = pair.before.rstrip().endswith(("(", "[")) and pair.after.lstrip().startswith((")", "]"))
    return bracketed or bool(_OTHER_NUMBERS.search(pair.before))


def _near(box: Box, clock: Box) -> bool:
    return gap_x(box, clock) < _CLOCK_REACH * height(clock) and gap_y(box, clock) < 1.5 * height(clock)


def _same_size(one: Box, other: Box) -> bool:
    return max(height(one), height(other)) <= 1.6 * min(height(one), height(other))


def _line_height(teams: Names) -> float:
    return (height(teams[0].box) + height(teams[1].box)) / 2


def _pair_in(rgb: Pixels, box: Box, teams: Names | None) -> ScoreField | None:
    score = _read_pair(rgb, box)
    return ScoreField(score, (box,), teams) if score else None


def _read_pair(rgb: Pixels, box: Box) -> Score | None:
    """Ten goals are rarer than a bar or a panel's edge that reads as a 1, so the ink has to bear them out."""
    score = read_pair(cut(rgb, box))
    if not score or max(score) < 10:
        return score
    marks = find_marks(rgb, grown(box, 0.3 * height(box), 0.3 * height(box), size_of(rgb)), height(box))
    inked = {(left.number, right.number) for left, right in _level_pairs(marks, marks)}
    return score if score in inked else None


def _beside(box: Box, names: list[Word], reach: float) -> tuple[list[Word], list[Word]]:
    """The names to the left and to the right of a score, nearest first."""
    row = [name for name in names if in_a_row(name.box, box) and share_inside(name.box, box) < 0.5]
    row = sorted(
        (n for n in row if gap_x(n.box, box) < reach * height(n.box)), key=lambda n: gap_x(n.box, box)
    )
    return [n for n in row if middle_x(n.box) < box.left], [n for n in row if middle_x(n.box) > box.right]


def _flanking(box: Box, names: list[Word]) -> Names | None:
    left, right = _beside(box, names, _NAME_REACH)
    return (left[0], right[0]) if left and right and _same_size(left[0].box, right[0].box) else None


def _one_name(rgb: Pixels, box: Box, words: list[Word]) -> Names | None:
    """The one name that was found right beside a score, and its mirror image as the other's place."""
    left, right = _beside(box, [word for word in words if word.kind == "name" and word.text], 1.5)
    if bool(left) == bool(right):
        return None
    name = (left or right)[0]
    mirrored = shifted(name.box, round(2 * (middle_x(box) - middle_x(name.box))), 0)
    if mirrored.left < 0 or mirrored.right > rgb.shape[1]:
        return None
    unread = Word("name", "", mirrored)
    return (name, unread) if left else (unread, name)


def _opponents(names: list[Word], clocks: list[Box]) -> list[Names]:
    """Names that may be the two teams, likeliest first: neighbours in a row, or one above the other."""
    found = []
    for one, other in combinations(names, 2):
        tall = max(height(one.box), height(other.box))
        if not _same_size(one.box, other.box) or (one.text and one.text == other.text):
            continue
        if in_a_row(one.box, other.box):
            between = Box(one.box.right, one.box.top, other.box.left, one.box.bottom)
            inner = [name for name in names if share_inside(name.box, between) > 0.6]
            # One short word between two names may be a crest, or the score taken for letters.
            parted = len(inner) > 1 or any(len(name.text) > 3 for name in inner)
            if 0 < width(between) < _NAMES_APART * tall and not parted:
                found.append((one, other))
        elif gap_x(one.box, other.box) < 0 and -0.3 * tall < gap_y(one.box, other.box) < 1.5 * tall:
            offsets = one.box.left - other.box.left, one.box.right - other.box.right
            if min(map(abs, (*offsets, sum(offsets) / 2))) < 0.5 * tall:
                found.append((one, other) if one.box.top < other.box.top else (other, one))

    def doubt(teams: Names) -> tuple[bool, ...]:
        first, second = teams
        timed = any(_near(around(first.box, second.box), clock) for clock in clocks)
        codes = len(first.text) == len(second.text) <= 4
        return not timed, not (first.text and second.text), not codes, not alike(first.box, second.box)

    return sorted(found, key=doubt)


def _loose_marks(
    rgb: Pixels, region: Box, tall: float, words: list[Word], teams: tuple[Word, ...]
) -> list[Mark]:
    """The marks that are no part of a word or a time, and not in brackets."""
    taken = [word for word in words if (word.kind != "pair" and word.text) or _is_aggregate(word)]
    marks = find_marks(rgb, region, tall)
    return [m for m in marks if not any(share_inside(m.box, word.box) > 0.7 for word in (*taken, *teams))]


def _level_pairs(lefts: list[Mark], rights: list[Mark]) -> list[Marks]:
    return [(a, b) for a in lefts for b in rights if a.box.right < b.box.left and level(a.box, b.box)]


def _in_line_with(mark: Box, name: Box) -> bool:
    return in_a_row(mark, name) or (height(mark) > height(name) and gap_y(mark, name) < -0.4 * height(name))


def _along_row(marks: list[Mark], teams: Names) -> tuple[list[Mark], list[Mark], list[Mark]]:
    """The marks before, between and after two names in a row."""
    first, second = teams[0].box, teams[1].box
    row = [mark for mark in marks if all(_in_line_with(mark.box, name) for name in (first, second))]
    return (
        [mark for mark in row if middle_x(mark.box) < first.left],
        [mark for mark in row if first.right < middle_x(mark.box) < second.left],
        [mark for mark in row if middle_x(mark.box) > second.right],
    )


def _between_or_stacked(marks: list[Mark], teams: Names) -> list[Marks]:
    first, second = teams[0].box, teams[1].box
    reach = _NAME_REACH * _line_height(teams)
    if in_a_row(first, second):
        _, inner, _ = _along_row(marks, teams)
        pairs = _level_pairs(inner, inner)
        return [(a, b) for a, b in pairs if gap_x(first, a.box) < reach and gap_x(b.box, second) < reach]
    uppers, lowers = ([mark for mark in marks if in_a_row(mark.box, name)] for name in (first, second))
    return [
        (upper, lower)
        for upper in uppers
        for lower in lowers
        if alike(upper.box, lower.box)
        and middle_y(lower.box) - middle_y(upper.box) > height(upper.box)
        and gap_x(upper.box, lower.box) < 0
    ]


def _run_together(rgb: Pixels, teams: Names, words: list[Word]) -> ScoreField | None:
    """In a small picture the digits between two names touch, and only the recogniser can part them."""
    first, second = teams[0].box, teams[1].box
    between = Box(first.right, min(first.top, second.top), second.left, max(first.bottom, second.bottom))
    timed = any(word.kind == "time" and share_inside(word.box, between) > 0.5 for word in words)
    fits = in_a_row(first, second) and 1 < width(between) / _line_height(teams) < 6
    if timed or not fits:
        return None
    inside_panel = grown(between, -0.2 * width(between), 0, size_of(rgb))
    field = _pair_in(rgb, between, teams)
    return field or (_pair_in(rgb, inside_panel, teams) if width(between) > 2.2 * height(between) else None)


def _at_the_ends(marks: list[Mark], teams: Names) -> list[Marks]:
    """`1 HOME AWAY 0`, `HOME 1 AWAY 0` or `1 HOME 0 AWAY`, with both numbers as far from their names."""
    before, inner, after = _along_row(marks, teams)
    first, second, tall = teams[0].box, teams[1].box, _line_height(teams)
    if gap_x(first, second) > 0.5 * _NAMES_APART * tall:
        return []

    def even(left: Box, right: Box) -> bool:
        by_gap = gap_x(left, first) - gap_x(right, second)
        by_middle = abs(middle_x(left) - middle_x(first)) - abs(middle_x(right) - middle_x(second))
        by_start = abs(left.left - first.left) - abs(right.left - second.left)
        return min(map(abs, (by_gap, by_middle, by_start))) < tall

    pairs = [*_level_pairs(before, after), *_level_pairs(inner, after), *_level_pairs(before, inner)]
    return [(left, right) for left, right in pairs if even(left.box, right.box)]


def _best(pairs: list[Marks], teams: Names | None) -> ScoreField | None:
    """The one pair of marks that reads as a score. Shapeless ones count only where nothing else does."""
    ranked = []
    for left, right in pairs:
        shapeless = left.solid + right.solid
        # A bar or a strip of a team's colour is no 1, and shows it by an ink unlike its partner's.
        if shapeless and abs(left.ink - right.ink) > 0.25 * abs(left.ink - left.ground):
            continue
        if left.number is not None and right.number is not None:
            field = ScoreField((left.number, right.number), (left.box, right.box), teams)
            ranked.append((shapeless, height(left.box), field))
    if not ranked:
        return None
    (shapeless, tall, field), *rivals = sorted(ranked, key=lambda entry: (entry[0], -entry[1]))
    tied = [rival for rank, size, rival in rivals if rank == shapeless and size > 0.85 * tall]
    return field if all(rival.score == field.score for rival in tied) else None


def _beside_clock(rgb: Pixels, clock: Box, pairs: list[Word], words: list[Word]) -> ScoreField | None:
    """A score between crests, or between names that were not found."""
    for pair in sorted(pairs, key=lambda pair: gap_x(pair.box, clock)):
        if _near(pair.box, clock) and (field := _pair_in(rgb, pair.box, _one_name(rgb, pair.box, words))):
            return field
    tall = height(clock)
    marks = _loose_marks(rgb, grown(clock, _CLOCK_REACH * tall, 2.2 * tall, size_of(rgb)), tall, words, ())
    marks = [mark for mark in marks if width(mark.box) < height(mark.box)]
    pairs_of_marks = [(a, b) for a, b in _level_pairs(marks, marks) if not (a.solid and b.solid)]
    close = [
        (a, b)
        for a, b in pairs_of_marks
        if gap_x(a.box, b.box) < 4 * height(a.box)
        or share_inside(clock, grown(around(a.box, b.box), 0, tall, size_of(rgb))) > 0.9
    ]
    return _best(close, None)
