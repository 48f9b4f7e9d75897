"""Reading one small crop that should hold a clock, a score or a number.

A misreading rarely survives a change of scale, contrast or margin, so a crop is read in several views until
they agree. When they do not, there is no reading.
"""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import TypeVar

import cv2
import numpy as np

from workers.scoreboard.ocr import read_line, spaced
from workers.video.frames import Pixels

Value = TypeVar("Value")
Score = tuple[int, int]

LAST_MINUTE = 139  # extra time and a long stoppage
DASHES = "-–—−一=~·•.:：xX×*"
_BARS = "|/丨｜!ij"  # and what a thin one is taken for

_CERTAIN = 0.99  # one view this confident needs no second
_CONFIDENT = 0.9  # two such views, with none against, are enough
_CONFIDENT_IF_TINY = 0.97
_MAJORITY = 2.3  # otherwise the lead that it takes, in summed squares of confidence
_MAJORITY_IF_TINY = 3.6
_RIVAL_WEIGHT = 2  # a view for another value counts this many times against
_FLAT = 24  # a crop with fewer grey levels than this between its extremes holds no text
_DIGITS_APART = 0.58  # of the crop's height: digits further apart than this are two numbers

_BLURRED_DIGITS = str.maketrans("DTZJSB", "012358")
_CLOCK = re.compile(r"(?<!\d)(?:(\d{2,3}) ?\+ ?)?(\d{1,3}) ?[:：.'’;] ?([0-5]\d)(?!\d)")
_CLOCK_WITHOUT_COLON = re.compile(r"^\D?()(\d{2}) ?([0-5]\d)\D?$")
_PAIR = re.compile(rf"^\D{{0,2}}?([12]?\d)(?: ?[{re.escape(DASHES + _BARS)}] ?| +)([12]?\d)\D{{0,2}}$")
_PADDED_PAIR = re.compile(rf"^([01]\d) ?[{re.escape(DASHES + _BARS)}] ?([01]\d)$")
_NUMBER = re.compile(r"^ ?(\d|[12]\d) ?$")  # the 04 of Schalke 04 is none


def read_clock(rgb: Pixels, *, known_place: bool = False) -> int | None:
    """The seconds that a crop shows as `M:SS`, or as `45+M:SS`.

    Where a clock is known to be, it may lack its colon, which blinks or is lost in a small picture, and
    letters that blurred digits look like count as those digits.
    """
    if known_place:
        return _vote(rgb, (_CLOCK, _CLOCK_WITHOUT_COLON), _seconds, blurred=True)
    return _vote(rgb, (_CLOCK,), _seconds)


def is_tiny(rows: int) -> bool:
    """Whether a line is so low that its digits are about 5 pixels tall, where a 3 can be a confident 1."""
    return rows <= 12


def read_clock_surely(rgb: Pixels) -> int | None:
    """For a lone picture, where no other frame can bear a reading out: a tiny clock needs confident views."""
    return _vote(rgb, (_CLOCK,), _seconds, majority=_MAJORITY_IF_TINY if is_tiny(len(rgb)) else _MAJORITY)


def _seconds(match: re.Match[str]) -> int | None:
    minutes = int(match[1] or 0) + int(match[2])
    return minutes * 60 + int(match[3]) if minutes <= LAST_MINUTE else None


def read_pair(rgb: Pixels) -> Score | None:
    """The score that a crop shows as two numbers with a dash, bar or gap between them."""
    return _vote(rgb, (_PAIR, _PADDED_PAIR), lambda match: (int(match[1]), int(match[2])), gap=_DIGITS_APART)


def read_number(rgb: Pixels) -> int | None:
    """One side's goals, alone in a crop."""
    return _vote(rgb, (_NUMBER,), lambda match: int(match[1]))


def read_text(rgb: Pixels) -> str:
    return "" if np.ptp(rgb) < _FLAT else "".join(glyph.character for glyph in read_line(rgb)).strip()


def _views(rgb: Pixels) -> Iterator[tuple[Pixels, float]]:
    """The crop in several guises, each with the factor to widen it by."""
    yield rgb, 1.1
    smooth, crisp = (_enlarged(rgb, way) for way in (cv2.INTER_LINEAR, cv2.INTER_CUBIC))
    yield crisp[4:-4], 1.4
    yield smooth[9:-9], 0.85
    yield 255 - smooth, 1.4
    yield 255 - crisp[8:-8], 1.0


def _enlarged(rgb: Pixels, interpolation: int) -> Pixels:
    """Grey, 64 pixels high, and from black to white."""
    zoom = 64 / len(rgb)
    gray = cv2.resize(
        cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), None, fx=zoom, fy=zoom, interpolation=interpolation
    )
    darkest, lightest = np.percentile(gray[12:-12], (1, 99))
    return np.dstack(
        [np.clip((gray - darkest) * 255 / max(1, lightest - darkest), 0, 255).astype(np.uint8)] * 3
    )


def _vote(
    rgb: Pixels,
    patterns: tuple[re.Pattern[str], ...],
    value_of: Callable[[re.Match[str]], Value | None],
    *,
    gap: float = math.inf,
    majority: float = _MAJORITY,
    blurred: bool = False,
) -> Value | None:
    if min(rgb.shape[:2]) < 3 or np.ptp(rgb) < _FLAT:
        return None
    votes: defaultdict[Value, list[float]] = defaultdict(list)
    for tried, (view, stretch) in enumerate(_views(rgb), 1):
        widest_step = gap * rgb.shape[0] * view.shape[1] / rgb.shape[1]
        glyphs = spaced(read_line(view, stretch=stretch, numeric=True), widest_step)
        text = "".join(glyph.character for glyph in glyphs)
        if blurred and len(text.replace(" ", "")) <= len("00:00"):
            text = text.translate(_BLURRED_DIGITS)
        match = next(filter(None, (pattern.search(text) for pattern in patterns)), None)
        if match and (value := value_of(match)) is not None:
            digits = [at for at in range(*match.span()) if text[at].isdigit()]
            votes[value].append(min(glyphs[at].confidence for at in digits))
            best = sorted(votes[value], reverse=True)
            unopposed = len(votes) == 1
            bar = _CERTAIN if tried == 1 else _CONFIDENT_IF_TINY if is_tiny(len(rgb)) else _CONFIDENT
            if unopposed and len(best) >= min(tried, 2) and best[min(tried, 2) - 1] >= bar:
                return value
        elif not votes and (tried == 2 or not any(map(str.isdigit, text))):
            return None
    weights = {value: sum(confidence**2 for confidence in own) for value, own in votes.items()}
    total = sum(weights.values())
    return next((v for v, own in weights.items() if own - _RIVAL_WEIGHT * (total - own) >= majority), None)
