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
_LEAST_COVER = 0.05  # of the picture, at the graphic's largest
_EDGE_COVER = 0.012  # below this the graphic has not begun, or is over
_LEAST_MISMATCH = 0.25  # a graphic that comes and goes within one shot is most likely a caption
_LEAST_VOTES = -4.0  # low, since recurrence decides
_ONE_FRAME_VOTES = 3.0  # at most, too few for a logo: careless edits leave one frame of another shot
_COLOUR_NOISE = 0.02
_FILLING_COVER, _CRISP = 0.65, 4.6  # such a graphic is a wipe even between shots that look alike

# What is plainly something else.
_MOSTLY_MIXED = 0.8  # of the frames, lying in a dissolve or fade
_FLASH_COVER, _FLASH_MISMATCH = 0.3, 0.55  # a flash changes the colours at once, but keeps the outlines
_SHORTEST_SHOT_S, _STEADY_COVER = 0.9, 0.6  # a shot keeps its colours; a wipe that long is animated

# Votes besides those for the picture itself.
_USUAL_S = 0.8  # the longer a window, the more time a camera has to swing away and back
_PLAIN_VOTES = 1.0  # against, when a cut or dissolve in the window would explain the new shot by itself
_BEHIND_VOTES = 2.0  # in favour, when that cut happens behind the graphic
_LEAST_JUMP = 0.2  # of the colours, for such a cut
_ABRUPT_VOTES = 1.5  # against, for each end that is a cut
_EDGE_VOTES = 3.5  # against, when there is no footage on one side to compare with

# Finding the ends.
_PART_VOTES = 2.5  # a wipe's climax can get this many more votes than the whole of it
_WHOLE_VOTES = 8.0  # what covering the whole picture is worth, in choosing between the two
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
    fills: bool  # the picture with crisp detail, as no caption and no passer-by does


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
        whole = _whole(best, ratings, taken)
        window = _fitted(strip, whole.window, taken)
        taken.append(window)
        before, _, after = window
        votes = (
            best.votes if whole.fills or strip.mismatch(before, after) >= _LEAST_MISMATCH else _LEAST_VOTES
        )
        if after - before == 2:
            votes = min(votes, _ONE_FRAME_VOTES)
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
    before, _, after = window
    reach = max(3, (after - before) // 2)
    mixed = palette(cv2.addWeighted(strip.pixels[before], 0.5, strip.pixels[after], 0.5, 0))
    known = np.maximum(_known(strip, before, after, min(2 * reach, strip.frames_in(1))), _GROWTH * mixed)
    covers = _foreign(strip.palettes[before : after + 1], known)
    cover, window = float(covers.max()), _Window(before, before + int(covers.argmax()), after)
    if cover < _LEAST_COVER / 2:
        return None
    bare = before + np.flatnonzero(covers < cover / 3)
    shown = range(int(bare[bare < window.peak][-1]) + 1, int(bare[bare > window.peak][0]))
    if _is_explained(strip, shown, covers[shown.start - before - 1 : shown.stop - before], plain):
        return None

    first, last = strip.clamp(before - reach), strip.clamp(after + reach)
    sharpness = max(_sharpness(strip, index) for index in shown[:: 1 + len(shown) // 5])
    new_shot = min(strip.colour_change(one, other) for one in (first, before) for other in (after, last))
    lead, drift = _against_footage(strip, window, first, last, plain)
    behind = _is_cut_behind(strip, shown[1:], known, cover)
    filled = before + np.flatnonzero(covers >= _FILLING_COVER)
    fills = any(log2(_sharpness(strip, index)) >= _CRISP for index in filled[:: 1 + len(filled) // 5])
    new_shot_vote = vote(new_shot, no=0.28, yes=0.48)
    votes = (
        2 * vote(cover, no=0.1, yes=0.55)
        + 1.6 * vote(log2(sharpness), no=3.8, yes=4.7)
        + 1.5 * (max(new_shot_vote, -0.5) if fills else new_shot_vote)
        + 1.3 * vote(log2(lead), no=0, yes=1)
        + 0.6 * vote(log2(cover / drift), no=0, yes=3)
        - 0.8 * max(-1.0, log2((after - before) * strip.frame_s / _USUAL_S))
        - _ABRUPT_VOTES * (plain[[shown.start, shown.stop]] == 1).sum()
        + (_BEHIND_VOTES if behind else -_PLAIN_VOTES * plain[before + 1 : after + 1].any())
        - _EDGE_VOTES * (before == 0 or after == len(strip) - 1)
    )
    return _Rating(float(votes), cover, window, fills)


def _is_explained(strip: Strip, shown: range, covers: Floats, plain: NDArray[np.int_]) -> bool:
    """Whether the frames with foreign colours are a dissolve, a short shot or a flash.

    `covers` begin one frame before them.
    """
    if (plain[shown.start : shown.stop + 1] > 1).mean() >= _MOSTLY_MIXED:
        return True
    if plain[shown.start] and plain[shown.stop]:
        held = covers[1:][plain[shown.start : shown.stop] == 0]
        if len(held) * strip.frame_s >= _SHORTEST_SHOT_S and held.min() >= _STEADY_COVER * held.max():
            return True
    brighter = (strip.cells[shown.start] > strip.cells[shown.start - 1]).mean() > 0.9
    sudden = covers[1] - covers[0] > _FLASH_COVER
    return bool(brighter and sudden and strip.mismatch(shown.start - 1, shown.start) < _FLASH_MISMATCH)


def _against_footage(
    strip: Strip, window: _Window, first: int, last: int, plain: NDArray[np.int_]
) -> tuple[float, float]:
    """How the window compares with the footage from `first` to it, and from it to `last`.

    Gives how many times faster the picture changes, on the side where it does so least, and the share of
    foreign colour that the footage brings by itself, on the side where that is most.
    """
    before, peak, after = window
    leads, drifts = [], [0.0]
    for inside, outside, near, far in (
        (slice(before + 1, peak + 1), slice(first + 1, before + 1), before, first),
        (slice(peak + 1, after + 1), slice(after + 1, last + 1), after, last),
    ):
        usual = strip.steps[outside][plain[outside] == 0]
        leads.append(float((strip.steps[inside].max() + 1) / (usual.max() + 1)) if len(usual) else 1.0)
        if not plain[outside].any():
            drifts.append(float(_foreign(strip.palettes[near], _GROWTH * strip.palettes[far])))
    return min(leads), max(drifts) + _COLOUR_NOISE


def _is_cut_behind(strip: Strip, frames: range, known: Floats, cover: float) -> bool:
    """Whether the footage jumps while the foreign colours stay: only something laid over it can do that."""
    if len(frames) < 2:
        return False
    cut = max(frames, key=lambda index: strip.colour_steps[index])
    others = strip.colour_steps[[cut - 1, cut + 1]]
    stays = _foreign(np.minimum(strip.palettes[cut - 1], strip.palettes[cut]), known)
    return bool(strip.colour_steps[cut] >= max(_LEAST_JUMP, 1.8 * others.max()) and stays >= 0.7 * cover)


def _sharpness(strip: Strip, index: int) -> float:
    """The contrast between neighbours in a row: graphics are crisp, whip pans and passers-by blurred."""
    picture = strip.pixels[index]
    return 1 + strip.stretch * cv2.norm(picture[:, 1:], picture[:, :-1]) / sqrt(picture.size)


def _whole(best: _Rating, ratings: Sequence[_Rating], taken: Sequence[_Window]) -> _Rating:
    """The best window may be one phase of a wipe. This is the one around it that shows the most graphic."""
    before, peak, after = best.window
    rivals = [
        rival
        for rival in ratings
        if rival.window.before < peak < rival.window.after
        and (rival.votes >= best.votes - _PART_VOTES or before - 2 <= rival.window.peak <= after + 2)
        and not any(map(rival.window.overlaps, taken))
    ]
    return max(rivals, key=lambda rival: rival.votes + _WHOLE_VOTES * rival.cover)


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
