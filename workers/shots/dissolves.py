"""Dissolves and fades: the middle frame is a mix of two pictures that have nothing to do with each other.

Averaging unrelated pictures halves their contrast and makes colours that neither has. Movement does
neither: it carries the same colours to other places. A fade is a dissolve with one blank picture.
"""

from collections.abc import Iterator, Sequence
from itertools import product
from typing import NamedTuple

import cv2
import numpy as np

from workers.shots.pictures import Floats, palette
from workers.shots.strip import LONGEST_S, Change, Strip, peaks
from workers.shots.votes import vote

_LEAST_UNLIKENESS = 0.3  # of the two ends: 0 for the same picture, 1 for unrelated ones
_LEAST_DIP = 0.4  # of the loss of contrast that mixing the ends would cause
_LEAST_MISMATCH = 0.3  # below this the ends are one shot, moved or in other light
_LEAST_VOTES = 2.2  # of 6.5; dissolves mostly get over 4, and fast movement under 1.5
_DOUBT = 1.5  # votes either side of that limit
_RAMP_SEARCH_S = 0.7  # beyond a window, which may hold only the middle of a transition
_LONGEST_BLANK_S = 1.0  # between a fade out and the fade in that belongs to it
_LONGEST_FLASH_S = 0.3


class _Window(NamedTuple):
    before: int
    middle: int
    after: int


def find_dissolves(strip: Strip, cuts: Sequence[int]) -> list[Change]:
    """The dissolves and fades, and the near misses. `cuts` are the first frames of shots."""
    # A fade out and the fade in that follows are searched for apart, as if a cut lay between them.
    runs = np.flatnonzero(np.diff(strip.blank, prepend=False, append=False)).reshape(-1, 2).tolist()
    cuts = sorted([*cuts, *((start + end) // 2 for start, end in runs if start > 0 and end < len(strip))])
    detail = _detail(strip)
    layout = strip.cells.reshape(len(strip), 3, 3, 4, 4, 3).mean(axis=(2, 4), dtype=np.float32)
    layout = layout.reshape(len(strip), -1)
    rated = [(_votes(strip, detail, layout, window), window) for window in _windows(strip, detail, cuts)]
    mixes: list[Change] = []
    doubtful: list[Change] = []
    for votes, window in sorted(rated, reverse=True):
        if votes + 1 <= _LEAST_VOTES - _DOUBT:
            break
        if any(mix.before <= window.middle <= mix.after for mix in mixes):
            continue
        unrelated = _mismatch(strip, window.before, window.after)
        margin = (votes + vote(unrelated, no=0.35, yes=0.6) - _LEAST_VOTES) / _DOUBT
        if unrelated >= _LEAST_MISMATCH and margin > -1:
            (mixes if margin >= 0 else doubtful).append(Change(*_ramp(strip, window, cuts), margin))
    mixes = _joined(strip, sorted(mixes))
    for mix in doubtful:
        if not any(other.before <= mix.after and mix.before <= other.after for other in mixes):
            mixes.append(mix)
    return [mix for mix in sorted(mixes) if not _is_flash(strip, mix)]


def _detail(strip: Strip) -> Floats:
    """Each frame at half size without its broad colours, as a row."""
    small = strip.shrunk(2).astype(np.float32)
    for picture in small:
        picture -= cv2.blur(picture, (9, 9))
    return small.reshape(len(strip), -1)


def _windows(strip: Strip, detail: Floats, cuts: Sequence[int]) -> Iterator[_Window]:
    """Where contrast dips between unlike frames, at every length of transition."""
    energy = np.vecdot(detail, detail)
    floor = detail.shape[1]  # noise of one level
    shot = np.searchsorted(cuts, np.arange(len(strip)), side="right")
    for reach in strip.reaches():
        first, middle, last = slice(-2 * reach), slice(reach, -reach), slice(2 * reach, None)
        ends = energy[first] + energy[last]
        apart = ends - 2 * np.vecdot(detail[first], detail[last]) + floor
        unlikeness, dip = apart / (ends + 8 * floor), (ends / 2 - energy[middle]) / (apart / 4)
        possible = (unlikeness >= _LEAST_UNLIKENESS) & (dip >= _LEAST_DIP) & (shot[first] == shot[last])
        fit = np.where(possible, unlikeness * np.minimum(dip, 1), 0).astype(np.float32)
        for before in peaks(fit, 0.1, reach // 2).tolist():
            yield _Window(before, before + reach, before + 2 * reach)


def _votes(strip: Strip, detail: Floats, layout: Floats, window: _Window) -> float:
    before, middle, after = window
    mixed = palette(cv2.addWeighted(strip.pixels[before], 0.5, strip.pixels[after], 0.5, 0))
    moved = (strip.palettes[before] + strip.palettes[after]) / 2
    from_mixed, from_moved = (cv2.norm(strip.palettes[middle], each, cv2.NORM_L1) for each in (mixed, moved))

    def apart(rows: Floats, one: int, other: int, norm: int = cv2.NORM_L1) -> float:
        return cv2.norm(rows[strip.clamp(one)], rows[strip.clamp(other)], norm) + 1

    def off_centre(rows: Floats, norm: int) -> float:
        centre = (rows[before] + rows[after]) / 2
        return cv2.norm(rows[middle], centre, norm) / apart(rows, before, after, norm)

    reach = middle - before
    outside = apart(layout, before - reach, before) + apart(layout, after, after + reach)
    return (
        2 * vote(from_mixed / (from_mixed + from_moved + 1e-6), no=0.55, yes=0.33)  # colours of a mix
        + vote(off_centre(layout, cv2.NORM_L1), no=0.45, yes=0.2)  # each region is half way,
        + vote(off_centre(detail, cv2.NORM_L2), no=0.7, yes=0.35)  # and so is the detail
        + vote(outside / apart(layout, before, after), no=1.3, yes=0.6) / 2  # the change stops at both ends
        + vote(strip.colour_change(before, after), no=0.15, yes=0.45)
    )


def _ramp(strip: Strip, window: _Window, cuts: Sequence[int]) -> tuple[int, int]:
    """The ends of the straight ramp that best fits the share of the new picture in each frame."""
    reach = min(window.after - window.before, strip.frames_in(_RAMP_SEARCH_S))
    if strip.blank[window.before : window.after + 1].any():
        reach = strip.frames_in(LONGEST_S)  # a fade's best window is often its first few frames
    first = max([0, window.before - reach, *(cut for cut in cuts if cut <= window.middle)])
    last = min([len(strip) - 1, window.after + reach, *(cut - 1 for cut in cuts if cut > window.middle)])
    frames = np.arange(first, last + 1)
    stride = 1 + len(frames) // 80
    befores, afters = range(window.middle - 1, first - 1, -stride), range(window.middle + 1, last + 1, stride)
    ends = np.array(list(product(befores, afters)))
    ramps = np.clip((frames - ends[:, :1]) / (ends[:, 1:] - ends[:, :1]), 0, 1)
    ramps -= ramps.mean(axis=1, keepdims=True)
    ramps /= np.linalg.norm(ramps, axis=1, keepdims=True)

    # Cells tell look-alike shots apart, and whole rows are not upset by a pan. The better fit wins.
    cells = strip.cells[first : last + 1].astype(np.float32)
    fits = []
    for pictures in (cells.reshape(len(frames), -1), cells.mean(axis=2).reshape(len(frames), -1)):
        shares = np.vecdot(pictures, pictures[window.after - first] - pictures[window.before - first])
        fits.append(np.vecdot(ramps, shares) / (shares.std() + 1e-6))
    before, after = ends[np.max(fits, axis=0).argmax()].tolist()
    return before, after


def _mismatch(strip: Strip, before: int, after: int) -> float:
    """A picture with little detail, such as a title card, would otherwise match a blank one."""
    return 1.0 if strip.blank[before] != strip.blank[after] else strip.mismatch(before, after)


def _joined(strip: Strip, mixes: list[Change]) -> list[Change]:
    """A fade out, a short blank and a fade in are one transition."""
    joined: list[Change] = []
    for mix in mixes:
        gap = mix.before - joined[-1].after if joined else len(strip)
        if gap <= 0 or (
            gap * strip.frame_s <= _LONGEST_BLANK_S and strip.blank[joined[-1].after : mix.before + 1].any()
        ):
            last = joined.pop()
            joined.append(Change(last.before, max(last.after, mix.after), max(last.margin, mix.margin)))
        else:
            joined.append(mix)
    return joined


def _is_flash(strip: Strip, mix: Change) -> bool:
    """Light that comes and dies away mixes the picture with white, but the same shot goes on."""
    reach = strip.frames_in(_LONGEST_FLASH_S)
    if mix.after - mix.before > 2 * reach:
        return False
    across = strip.colour_change(mix.before, mix.after)
    earlier = range(max(0, mix.before - reach), mix.before + 1)
    later = range(mix.after, min(len(strip), mix.after + reach + 1))
    closest = min(strip.colour_change(one, other) for one in earlier for other in later)
    return closest < 0.4 * across or _mismatch(strip, mix.before, mix.after) < _LEAST_MISMATCH
