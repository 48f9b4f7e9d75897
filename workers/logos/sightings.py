"""Moments that may be a graphic wipe: between two shots, colours that belong to neither come and go."""

from collections.abc import Iterator, Sequence
from math import log2, sqrt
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

_GROWTH = 2  # movement can make a colour this many times as common; any more of it is foreign
_TRACE = 0.002  # of the picture: four pixels
_LEAST_COVER = 0.07  # of the picture, at the graphic's largest
_EDGE_COVER = 0.012  # below this the graphic has not begun, or is over
_LEAST_MISMATCH = 0.25  # a graphic that comes and goes within one shot is most likely a caption
_LEAST_VOTES = -4.0  # low, since recurrence decides
_PART_VOTES = 2.5  # a wipe's climax can get this many more votes than the whole of it
_FLASH_COVER, _FLASH_MISMATCH = 0.3, 0.55  # a flash changes the colours at once, but keeps the outlines
_USUAL_S = 0.8  # the longer a window, the more time a camera has to swing away and back
_PLAIN_VOTES = 1.0  # against, when a cut or dissolve in the window would explain the new shot by itself
_BEHIND_VOTES = 2.0  # in favour, when that cut happens behind the graphic
_LEAST_JUMP = 0.2  # of the colours, for such a cut
_ABRUPT_VOTES = 1.5  # against, when a cut is one of its ends
_EDGE_VOTES = 3.5  # against, when there is no footage on one side to compare with
# Footage drifts towards a graphic's colours by less than this share of the picture a second,
# plus this share of its own change from frame to frame.
_DRIFT_PER_S, _DRIFT_PER_STEP = 0.05, 0.05


class Sighting(msgspec.Struct, frozen=True):
    span: Span
    votes: float  # for a graphic, from this sighting alone; a clear one gets about 7
    signature: Signature


class _Window(NamedTuple):
    before: int  # the last frame without the graphic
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
    plain = np.zeros(len(strip), int)  # for each step, the length of the change that explains it
    for change in changes:
        plain[change.before + 1 : change.after + 1] = change.after - change.before
    ratings = [rating for window in _windows(strip) if (rating := _rate(strip, window, plain))]
    ratings = sorted((rating for rating in ratings if rating.votes >= _LEAST_VOTES), reverse=True)
    taken: list[_Window] = []
    sightings = []
    for best in ratings:
        if any(map(best.window.overlaps, taken)):
            continue
        window = _fitted(strip, _whole(best, ratings, taken), taken)
        taken.append(window)
        before, _, after = window
        votes = best.votes if strip.mismatch(before, after) >= _LEAST_MISMATCH else _LEAST_VOTES
        signature = sign(strip, before, after, _known(strip, before, after, 2))
        sightings.append(Sighting(strip.between(before, after), votes, signature))
    return sorted(sightings, key=lambda sighting: sighting.span)


def _foreign(palettes: Floats, known: Floats) -> Floats:
    return np.maximum(palettes - known, 0).sum(axis=-1)


def _known(strip: Strip, before: int, after: int, reach: int) -> Floats:
    """How much of each colour the footage just outside two frames accounts for."""
    earlier = strip.palettes[max(0, before - reach) : before + 1]
    later = strip.palettes[after : after + reach + 1]
    return _GROWTH * np.maximum(earlier.max(axis=0), later.max(axis=0))


def _windows(strip: Strip) -> Iterator[_Window]:
    """Where a frame has colours that those before and after it lack, at every length of transition."""
    palettes = np.ascontiguousarray(strip.palettes[:, strip.palettes.max(axis=0) > _TRACE])
    frames = np.arange(len(strip))
    seen = set()
    for reach in strip.reaches():
        ends = np.maximum(*(palettes.take(frames + step, 0, mode="clip") for step in (-reach, reach)))
        for peak in peaks(_foreign(palettes, _GROWTH * ends), _LEAST_COVER, max(1, reach // 2)).tolist():
            window = _trimmed(strip, _Window(strip.clamp(peak - reach), peak, strip.clamp(peak + reach)))
            if window and (window.before, window.after) not in seen:
                seen.add((window.before, window.after))
                yield window


def _trimmed(strip: Strip, window: _Window) -> _Window | None:
    """The window without the frames that show none of the colours that are foreign in its middle."""
    first, peak, last = window
    known = _known(strip, first, last, (last - first) // 6)
    colours = strip.palettes[(first + peak + 1) // 2 : (peak + last) // 2 + 1].max(axis=0) > known + _TRACE
    cover = _foreign(strip.palettes[first : last + 1, colours], known[colours])
    if cover[peak - first] < _LEAST_COVER:
        return None
    clear = first + np.flatnonzero(cover < max(_EDGE_COVER, cover[peak - first] / 20))
    return _Window(int(clear[clear < peak][-1]), peak, int(clear[clear > peak][0]))


def _rate(strip: Strip, window: _Window, plain: NDArray[np.int_]) -> _Rating | None:
    """The votes for a graphic in the window, or None where it is plainly something else."""
    before, peak, after = window
    if plain[peak : peak + 2].min() > 1 and plain[before + 3 : after - 1].all():
        return None  # a dissolve or a fade
    reach = max(3, (after - before) // 2)
    first, last = strip.clamp(before - reach), strip.clamp(after + reach)

    mixed = palette(cv2.addWeighted(strip.pixels[before], 0.5, strip.pixels[after], 0.5, 0))
    known = np.maximum(_known(strip, before, after, min(2 * reach, strip.frames_in(1))), _GROWTH * mixed)
    covers = _foreign(strip.palettes[before : after + 1], known)
    cover, peak = float(covers.max()), before + int(covers.argmax())
    if cover < _LEAST_COVER / 2:
        return None

    # A cut that brings the foreign colours in, or takes them away, explains them.
    bare = before + np.flatnonzero(covers < cover / 3)
    risen, fallen = int(bare[bare < peak][-1]) + 1, int(bare[bare > peak][0])
    abrupt_ends = int(plain[risen] == 1) + int(plain[fallen] == 1)
    if covers[risen - before] - covers[risen - before - 1] > _FLASH_COVER and _is_flash(strip, risen):
        return None

    covered = before + np.flatnonzero(covers >= cover / 2)
    sharpness = max(_sharpness(strip, index) for index in covered[:: 1 + len(covered) // 5])
    new_shot = min(strip.colour_change(one, other) for one in (first, before) for other in (after, last))
    # Going in and coming out, the picture changes faster than the footage on that side does by itself.
    leads, drifts = [], [0.0]
    for inside, outside, near, far in (
        (slice(before + 1, peak + 1), slice(first + 1, before + 1), before, first),
        (slice(peak + 1, after + 1), slice(after + 1, last + 1), after, last),
    ):
        usual = strip.steps[outside][plain[outside] == 0]
        leads.append((strip.steps[inside].max() + 1) / (usual.max() + 1) if len(usual) else 1.0)
        if not plain[outside].any():
            drifts.append(float(_foreign(strip.palettes[near], _GROWTH * strip.palettes[far])))
    behind = _is_cut_behind(strip, range(risen + 1, fallen), known, cover)
    votes = (
        2 * vote(cover, no=0.1, yes=0.55)
        + 1.6 * vote(log2(sharpness), no=3.8, yes=4.7)
        + 1.5 * vote(new_shot, no=0.28, yes=0.48)
        + 1.3 * vote(log2(min(leads)), no=0, yes=1)
        + 0.6 * vote(log2(cover / (max(drifts) + 0.02)), no=0, yes=3)
        - 0.8 * max(-1.0, log2((after - before) * strip.frame_s / _USUAL_S))
        - _ABRUPT_VOTES * abrupt_ends
        + (_BEHIND_VOTES if behind else -_PLAIN_VOTES * plain[before + 1 : after + 1].any())
        - _EDGE_VOTES * (before == 0 or after == len(strip) - 1)
    )
    return _Rating(float(votes), cover, _Window(before, peak, after))


def _is_cut_behind(strip: Strip, frames: range, known: Floats, cover: float) -> bool:
    """Whether the footage jumps while the foreign colours stay: only something laid over it can do that."""
    if len(frames) < 2:
        return False
    cut = max(frames, key=lambda index: strip.colour_steps[index])
    others = strip.colour_steps[[cut - 1, cut + 1]]
    stays = _foreign(np.minimum(strip.palettes[cut - 1], strip.palettes[cut]), known)
    return bool(strip.colour_steps[cut] >= max(_LEAST_JUMP, 1.8 * others.max()) and stays >= 0.7 * cover)


def _is_flash(strip: Strip, index: int) -> bool:
    """Whether the frame is the one before it in brighter light."""
    brighter = (strip.cells[index] > strip.cells[index - 1]).mean() > 0.9
    return bool(brighter and strip.mismatch(index - 1, index) < _FLASH_MISMATCH)


def _sharpness(strip: Strip, index: int) -> float:
    """The contrast between neighbours in a row: graphics are crisp, whip pans and passers-by blurred."""
    picture = strip.pixels[index]
    return 1 + strip.stretch * cv2.norm(picture[:, 1:], picture[:, :-1]) / sqrt(picture.size)


def _whole(best: _Rating, ratings: Sequence[_Rating], taken: Sequence[_Window]) -> _Window:
    """Of the windows that share the best one's peak and are nearly as good, the one that shows most graphic."""
    rivals = [
        rating
        for rating in ratings
        if rating.votes >= best.votes - _PART_VOTES
        and rating.window.before < best.window.peak < rating.window.after
        and not any(map(rating.window.overlaps, taken))
    ]
    return max(rivals, key=lambda rival: rival.votes + 2 * _PART_VOTES * rival.cover).window


def _fitted(strip: Strip, window: _Window, taken: Sequence[_Window]) -> _Window:
    """From the frames that are mostly graphic outwards, for as long as its colours ebb faster than drift."""
    before, peak, after = window
    reach = strip.frames_in(LONGEST_S / 3)
    first = min(before, max([0, before - reach, *(other.after for other in taken if other.peak < peak)]))
    last = min([len(strip) - 1, after + reach, *(other.before for other in taken if other.peak > peak)])
    last = max(after, last)
    colours = strip.palettes[before + 1 : after].max(axis=0) > _TRACE
    palettes = strip.palettes[first : last + 1, colours]
    before, after = before - first, after - first
    known = _GROWTH * np.maximum(
        np.median(palettes[: before + 1], axis=0), np.median(palettes[after:], axis=0)
    )
    covers = _foreign(palettes[before + 1 : after], known)
    covered = before + 1 + np.flatnonzero(covers >= covers.max() / 2)
    graphic = palettes[covered].max(axis=0)
    shown = np.minimum(palettes, graphic) @ np.maximum(1 - known / (graphic + 1e-6), 0) ** 2
    steps = strip.colour_steps[first : last + 1]

    def ebb(outwards: Floats, usual_steps: Floats) -> int:
        drift = _DRIFT_PER_S * strip.frame_s + _DRIFT_PER_STEP * np.median(usual_steps)
        return 1 + int(np.argmin(outwards + drift * np.arange(len(outwards))))

    start, end = int(covered[0]), int(covered[-1])
    start -= ebb(shown[:start][::-1], steps[: before + 1])
    end += ebb(shown[end + 1 :], steps[after:])
    return _Window(first + start, first + before + 1 + int(covers.argmax()), first + end)
