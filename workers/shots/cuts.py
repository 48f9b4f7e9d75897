"""Cuts: one step that no movement explains, that stands out from its neighbours, and that lasts."""

import cv2
import numpy as np

from workers.shots.pictures import Floats
from workers.shots.strip import Change, Strip

_NEIGHBOURS_S = 0.16  # reaches past repeated frames, and outlasts a photographer's flash
_LEAST_STEP = 4.0  # levels; two wide shots of the same grass differ by more
_LEAST_MISMATCH = 0.35  # cuts mostly pass 0.6; a banner that pops up stays under 0.3
_LEAST_LEAD = 0.42  # over the neighbours; shake and fast close-ups have steps as large, but not just one
_DOUBT = 0.15  # either side of those two limits
_MOVED_COLOURS = 0.4  # the most that even violent movement replaces, for good, in one step
_COLOUR_NOISE = 0.02


def find_cuts(strip: Strip) -> list[Change]:
    """The cuts, and the near misses."""
    reach = max(2, strip.frames_in(_NEIGHBOURS_S))
    # Next to fast motion a cut need not be the largest step in level, but then it is the largest in colour.
    colour_leads = strip.colour_steps / (_highest_neighbour(strip.colour_steps, reach) + _COLOUR_NOISE)
    level_leads = strip.steps / (_highest_neighbour(strip.steps, reach) + 1)
    candidates = (strip.steps >= _LEAST_STEP) & (np.maximum(colour_leads, level_leads) >= 1.3)
    return [
        Change(index - 1, index, margin)
        for index in np.flatnonzero(candidates).tolist()
        if (margin := _margin(strip, index, reach, colour_leads[index])) > -1
    ]


def _highest_neighbour(values: Floats, reach: int) -> Floats:
    others = np.ones((1, 2 * reach + 1), np.uint8)
    others[0, reach] = 0
    return cv2.dilate(values[None], others)[0]


def _margin(strip: Strip, index: int, reach: int, colour_lead: float) -> float:
    if strip.mismatch(index - 1, index) < _LEAST_MISMATCH - _DOUBT:
        return -np.inf
    before = range(max(1, index - reach), index)
    after = range(index + 1, min(len(strip), index + reach + 1))
    # After a flash or a damaged frame the picture comes back.
    pairs = [(index - 1, later) for later in after] + [(earlier - 1, index) for earlier in before]
    closest = min(pairs, key=lambda pair: strip.colour_change(*pair), default=(index - 1, index))
    lasting = min(strip.mismatch(index - 1, index), strip.mismatch(*closest))
    busiest = [max(side, key=lambda other: strip.steps[other]) for side in (before, after) if side]
    movement = max((strip.mismatch(other - 1, other) for other in busiest), default=0.0)
    if not (before and after):
        movement += _DOUBT  # at the video's edge, one side's movement is unknown
    # Each doubling of the lead in colour counts as much as a quarter of the detail.
    lead = lasting - movement + 0.25 * np.log2(np.clip(colour_lead, 0.5, 4))
    lead += max(0.0, strip.colour_change(*closest) - _MOVED_COLOURS) / 2
    return float(min(lasting - _LEAST_MISMATCH, lead - _LEAST_LEAD)) / _DOUBT
