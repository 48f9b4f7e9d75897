"""Moments that may be a graphic wipe: between two shots, colours that belong to neither come and go."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import cv2
import msgspec
import numpy as np
from numpy.typing import NDArray

from workers.logos.signatures import Signature, sign
from workers.shots.pictures import Floats, palette
from workers.shots.strip import LONGEST_S, Change, Strip, peaks
from workers.shots.votes import vote
from workers.spans import Span

_GROWTH = 2  # a colour may grow this many times over through movement before the rest of it is foreign
_LEAST_COVER = 0.07  # of the picture, at the graphic's largest
_EDGE_COVER = 0.012  # below this the graphic has not begun, or is over
_LEAST_MISMATCH = 0.25
_SHORT_SHOT_VOTES = 3.5
_LEAST_VOTES = -4.0  # of 7: low, since recurrence decides
_SHORTEST_SHOT_S = 0.2


class Sighting(msgspec.Struct, frozen=True):
    span: Span
    votes: float  # for a graphic, from this sighting alone; at most 6
    signature: Signature


class _Window(NamedTuple):
    before: int
    peak: int
    after: int

    def overlaps(self, other: "_Window") -> bool:
        return other.before < self.after - 1 and self.before < other.after - 1


class _Rating(NamedTuple):
    votes: float
    cover: float
    window: _Window


def find_sightings(strip: Strip, changes: Sequence[Change]) -> list[Sighting]:
    """`changes` are the strip's cuts and dissolves."""
    plain = np.zeros(len(strip), bool)  # the steps that those explain
    for change in changes:
        plain[change.before + 1 : change.after + 1] = True
    rated = [
        rating
        for window in _windows(strip)
        if not plain[window.before + 3 : window.after - 1].all()
        or not plain[window.peak : window.peak + 2].all()
        if (rating := _rate(strip, window, plain)) and rating.votes >= _LEAST_VOTES
    ]
    taken: list[_Window] = []
    sightings = []
    for votes, _, best in sorted(rated, reverse=True):
        if any(map(best.overlaps, taken)) or strip.mismatch(best.before, best.after) < _LEAST_MISMATCH:
            continue
        window = _grown(strip, best, taken)
        taken.append(window)
        signature = sign(strip, window.before, window.after, _known(strip, window.before, window.after, 2))
        sightings.append(Sighting(strip.between(window.before, window.after), votes, signature))
    return sorted(sightings, key=lambda sighting: sighting.span)


def _windows(strip: Strip) -> Iterator[_Window]:
    palettes = strip.palettes[:, strip.palettes.max(axis=0) > 0.002]
    frames = np.arange(len(strip))
    seen = set()
    for reach in strip.reaches():
        ends = np.maximum(
            palettes.take(frames - reach, 0, mode="clip"), palettes.take(frames + reach, 0, mode="clip")
        )
        for peak in peaks(_foreign(palettes, _GROWTH * ends), _LEAST_COVER, max(1, reach // 2)).tolist():
            window = _trimmed(strip, _Window(strip.clamp(peak - reach), peak, strip.clamp(peak + reach)))
            if window and (window.before, window.after) not in seen:
                seen.add((window.before, window.after))
                yield window


def _foreign(palettes: Floats, known: Floats) -> Floats:
    return np.maximum(palettes - known, 0).sum(axis=-1)


def _known(strip: Strip, before: int, after: int, reach: int) -> Floats:
    """How much of each colour the footage just outside two frames accounts for."""
    earlier, later = (
        strip.palettes[max(0, before - reach) : before + 1],
        strip.palettes[after : after + reach + 1],
    )
    return _GROWTH * np.maximum(earlier.max(axis=0), later.max(axis=0))


def _trimmed(strip: Strip, window: _Window) -> _Window | None:
    """The window without the frames that show none of the colours that are foreign in its middle."""
    first, peak, last = window
    known = _known(strip, first, last, (last - first) // 6)
    colours = strip.palettes[(first + peak + 1) // 2 : (peak + last) // 2 + 1].max(axis=0) > known + 0.002
    cover = _foreign(strip.palettes[first : last + 1, colours], known[colours])
    if cover[peak - first] < _LEAST_COVER:
        return None
    clear = first + np.flatnonzero(cover < max(_EDGE_COVER, cover[peak - first] / 20))
    return _Window(int(clear[clear < peak][-1]), peak, int(clear[clear > peak][0]))


def _grown(strip: Strip, window: _Window, taken: Sequence[_Window]) -> _Window:
    """The whole of a graphic whose climax is in the window: a small badge may spin for long before that."""
    before, peak, after = window
    reach = strip.frames_in(LONGEST_S / 2)
    first = min(before, max([0, before - reach, *(other.after for other in taken if other.peak < peak)]))
    last = max(
        after, min([len(strip) - 1, after + reach, *(other.before for other in taken if other.peak > peak)])
    )
    graphic = strip.palettes[peak]
    colours = np.flatnonzero(
        graphic > 1.5 * np.maximum(strip.palettes[before], strip.palettes[after]) + 0.002
    )
    earlier, later = (
        strip.palettes[first : before + 1, colours][::-1],
        strip.palettes[after : last + 1, colours],
    )
    known = _GROWTH * np.maximum(np.median(earlier, axis=0), np.median(later, axis=0))
    own = np.where(graphic[colours] > 3 * known, graphic[colours], 0)

    def growth(outwards: Floats) -> int:
        shown = np.clip(outwards - known, 0, own).sum(axis=1) >= _EDGE_COVER
        return int(np.argmin(shown))

    return _Window(before - growth(earlier), peak, after + growth(later))


def _rate(strip: Strip, window: _Window, plain: NDArray[np.bool_]) -> _Rating | None:
    before, _, after = window
    reach = max(3, (after - before) // 2)
    first, last = strip.clamp(before - reach), strip.clamp(after + reach)

    mixed = palette(cv2.addWeighted(strip.pixels[before], 0.5, strip.pixels[after], 0.5, 0))
    known = np.maximum(_known(strip, before, after, min(2 * reach, strip.frames_in(1))), _GROWTH * mixed)
    covers = _foreign(strip.palettes[before + 1 : after], known)
    if covers.max() < _LEAST_COVER / 2:
        return None
    peak = before + 1 + int(covers.argmax())
    covered = before + 1 + np.flatnonzero(covers >= covers.max() / 2)
    sharpness = max(_sharpness(strip, index) for index in covered[:: 1 + len(covered) // 5])
    new_shot = min(strip.colour_change(one, other) for one in (first, before) for other in (after, last))

    def lead(steps: Floats, noise: float) -> float:
        """In doublings, how much faster than its footage the picture changes, on the way in and on the way out."""
        leads = []
        for inside, outside in (
            (slice(before + 1, peak + 1), slice(first + 1, before + 1)),
            (slice(peak + 1, after + 1), slice(after + 1, last + 1)),
        ):
            usual = steps[outside][~plain[outside]]
            leads.append(steps[inside].max() / (usual.max() + noise) if len(usual) else 1.0)
        return float(np.log2(min(leads) + 1e-3))

    votes = (
        2 * vote(covers.max(), no=0.1, yes=0.6)
        + 1.5 * vote(new_shot, no=0.25, yes=0.5)
        + 1.5 * vote(np.log2(sharpness), no=3.8, yes=4.7)
        + vote(lead(strip.colour_steps, 0.01), no=0.1, yes=1.2)
        + vote(lead(strip.steps, 1), no=0, yes=0.9)
        - plain[before + 1 : after + 1].any()
        - 3 * (before == 0 or after == len(strip) - 1)
        - _SHORT_SHOT_VOTES * _is_short_shot(strip, _Window(before, peak, after), plain)
    )
    return _Rating(float(votes), float(covers.max()), _Window(before, peak, after))


def _sharpness(strip: Strip, index: int) -> float:
    """The contrast between neighbours in a row: graphics are crisp, whip pans and passers-by blurred."""
    picture = strip.pixels[index]
    return 1 + cv2.norm(picture[:, 1:], picture[:, :-1]) / float(np.sqrt(picture.size))


def _is_short_shot(strip: Strip, window: _Window, plain: NDArray[np.bool_]) -> bool:
    """Whether plain cuts or dissolves lead both to the peak and away from it, with time to see it between."""
    entries = np.flatnonzero(plain[max(0, window.before - 1) : window.peak + 1][::-1])
    exits = np.flatnonzero(plain[window.peak + 1 : window.after + 3])
    return bool(
        len(entries) and len(exits) and (entries[0] + exits[0] + 1) * strip.frame_s >= _SHORTEST_SHOT_S
    )
