"""Splitting the lines of text in a picture into times, scores and names."""

import re
from dataclasses import dataclass
from typing import Literal

import numpy as np

from workers.scoreboard.boxes import cut, height, shifted, width
from workers.scoreboard.fields import DASHES, LAST_MINUTE
from workers.scoreboard.ocr import Glyph, find_lines, read_line, spaced
from workers.video.frames import Box, Pixels

Kind = Literal["time", "pair", "name", "label"]

_LOWEST_LINE = 5  # pixels; nothing lower can be read
_LONGEST_LINE = 45  # in line heights; anything longer is a ticker or a row of adverts
_WORD_GAP = 1.75  # in a line's usual steps from one character to the next
_NAME_GAP = 2.6  # the words of one name are closer than this

_TIME = re.compile(r"(?:\d{2,3}\+)?(\d{1,2}|[\dO]{2,3}) ?[:：.'’] ?[0-5O][\dO](?![\d%])")
_TIME_WITHOUT_COLON = re.compile(r"(\d{2,3})[0-5]\d(?![\d:.%])")  # a closer reading has to find the colon
_PAIR = re.compile(rf"(?:\d{{1,2}}|[Oo]|\b[Il]) ?[{re.escape(DASHES)}] ?(?:\d{{1,2}}(?!\d)|[Oo]|[Il]\b)")
_WORD = re.compile(
    r"\b[A-Z]\d\d\b|\d(?:ST|ND|RD|st|nd|rd|[TºH°ª])\b|[^\W\d_](?:[^\W\d_]|['’.&-](?=[^\W\d_]))+"
)
_DIGITS_AS_LETTERS = re.compile(r"[OoIl]+")
# A team's name starts with a capital. The letters left out here look the same in both cases.
_UNCAPITALISED = re.compile(r"[a-z]*[abd-hjmnqrty][a-z]*\b")
# What scorebugs print beside the teams: periods, states of play and the names of other numbers.
_LABEL = re.compile(
    r"\d.*|AET|AGG\w*|ET|FT|HT|HALF|FULL|TIME|GOAL|LIVE|MINS?|PENS?|VS|HD|KO|[AP]M", re.IGNORECASE
)


@dataclass(frozen=True)
class Word:
    kind: Kind
    text: str
    box: Box
    before: str = ""  # the rest of its line, on either side
    after: str = ""


def find_words(rgb: Pixels, region: Box, zoom: float) -> list[Word]:
    lines = [shifted(line, region.left, region.top) for line in find_lines(cut(rgb, region), zoom)]
    # A lone character is left to the search for digits, which finds many that the detector misses.
    lines = [line for line in lines if height(line) >= _LOWEST_LINE]
    lines = [line for line in lines if 0.9 < width(line) / height(line) < _LONGEST_LINE]
    return [word for line in lines for word in split_line(read_line(cut(rgb, line), stretch=1.15), line)]


def split_line(glyphs: list[Glyph], line: Box) -> list[Word]:
    """The words of a line; one in a script that the recogniser lacks is a name with no text."""
    inked = [glyph for glyph in glyphs if glyph.character != " "]
    if len(inked) < 2:
        unread = width(line) > 1.3 * height(line) and not any(glyph.character.isdigit() for glyph in inked)
        return [Word("name", "", line)] if unread else []
    step = min(float(np.median(np.diff([glyph.x for glyph in inked]))), 0.6 * height(line))
    glyphs = spaced(glyphs, _WORD_GAP * step)
    text = "".join(glyph.character for glyph in glyphs)

    def word(kind: Kind, start: int, end: int) -> Word:
        left, right = glyphs[start].x - 0.9 * step, glyphs[end - 1].x + 0.9 * step
        box = Box(
            line.left + max(0, round(left)), line.top, min(line.right, line.left + round(right)), line.bottom
        )
        return Word(kind, text[start:end], box, text[:start], text[end:])

    words, rest = [], text
    patterns: tuple[tuple[Kind, re.Pattern[str]], ...] = (
        ("time", _TIME),
        ("time", _TIME_WITHOUT_COLON),
        ("pair", _PAIR),
    )
    for kind, pattern in patterns:
        for match in pattern.finditer(rest):
            start, end = match.span()
            if kind == "time" and _has_stray_digit(match, glyphs):
                start += 1
            words.append(word(kind, start, end))
            rest = rest[:start] + "#" * (end - start) + rest[end:]
    names: list[tuple[int, int]] = []
    for match in _WORD.finditer(rest):
        start, end = match.span()
        if _LABEL.fullmatch(match[0]):
            words.append(word("label", start, end))
        elif not _DIGITS_AS_LETTERS.fullmatch(match[0]):
            follows = names and rest[names[-1][1] : start] == " "
            if follows and glyphs[start].x - glyphs[start - 2].x < _NAME_GAP * step:
                start = names.pop()[0]
            names.append((start, end))
    return words + [
        word("label" if _UNCAPITALISED.match(text, start, end) else "name", start, end)
        for start, end in names
    ]


def _has_stray_digit(time: re.Match[str], glyphs: list[Glyph]) -> bool:
    """Whether the first of three minute digits is a neighbour's (`+2` `91:43`) or a dividing bar."""
    minutes = time[1].replace("O", "0")
    if len(minutes) < 3 or time.start(1) != time.start():
        return False
    return not 100 <= int(minutes) <= LAST_MINUTE or glyphs[time.start()].confidence < 0.9
