"""Labelled frames to train on, kept in groups so that frames which look alike stay on one side of a split."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from workers.errors import InputError
from workers.progress import Progress, no_progress
from workers.spans import SAME_FRAME_S, Span
from workers.video.frames import FrameSource, Pixels, Size

MIN_GROUPS = 3  # one each to train, validate and test on
MIN_FRAMES = 15  # of each class; fewer leave one or two frames to test on
MAX_FRAMES = 20_000  # in all: 2.2 GB at the largest size

_HELD_OUT_SHARE = 0.2  # for validation, and again for the test

# One broadcast's wipes are near copies of each other, so more of them add time and little else.
_WIPES_PER_VIDEO = 30
_FRAMES_PER_WIPE = 20
_BACKGROUND_PER_LOGO_FRAME = 3
_MIN_BACKGROUND_FRAMES = 300  # footage varies however few the wipes
_BACKGROUND_GROUPS = 20
_WIPE_MARGIN_S = 0.5  # a wipe's faint first and last frames may lie outside its span


@dataclass(frozen=True)
class Examples:
    """Each group is RGB [frame, row, column, 3]: one wipe in order, or frames of one stretch of footage."""

    logo: tuple[Pixels, ...] = ()
    background: tuple[Pixels, ...] = ()
    crests: tuple[Pixels, ...] = ()  # RGBA pictures, for synthetic wipes
    notes: tuple[str, ...] = ()  # what a reader of the test figures should know

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(
            self.logo + other.logo,
            self.background + other.background,
            self.crests + other.crests,
            tuple(dict.fromkeys(self.notes + other.notes)),
        )

    @property
    def frame_count(self) -> int:
        return sum(map(len, self.logo + self.background))


def examples_from_video(
    source: FrameSource, logos: Sequence[Span], size: Size, progress: Progress = no_progress
) -> Examples:
    """Frames of the given wipes, and background from all over the video. `logos` should list every wipe."""
    times_s = source.frame_times_s
    wipes = [times_s[slice(*np.searchsorted(times_s, np.subtract(span, SAME_FRAME_S)))] for span in logos]
    wipes = [wipe for wipe in wipes if len(wipe)]
    wipes = [
        _thin(wipes[index], _FRAMES_PER_WIPE) for index in _thin(np.arange(len(wipes)), _WIPES_PER_VIDEO)
    ]

    wanted = max(_BACKGROUND_PER_LOGO_FRAME * sum(map(len, wipes)), _MIN_BACKGROUND_FRAMES)
    clear_s = _away_from(logos, source.keyframe_times_s)  # these cost one decode each
    if len(clear_s) < wanted:
        clear_s = _away_from(logos, times_s)
    stretches = [part for part in np.array_split(_thin(clear_s, wanted), _BACKGROUND_GROUPS) if len(part)]

    groups = []
    for group_s in wipes + stretches:
        groups.append(np.stack([frame.rgb(size) for frame in source.frames_at(group_s)]))
        progress(len(groups) / (len(wipes) + len(stretches)))
    return Examples(logo=tuple(groups[: len(wipes)]), background=tuple(groups[len(wipes) :]))


def split(examples: Examples, seed: int) -> tuple[Examples, Examples, Examples]:
    """Training, validation and test examples: 60, 20 and 20% of the groups, as in the paper."""
    if examples.frame_count > MAX_FRAMES:
        raise InputError(f"There are {examples.frame_count:,} frames; train on at most {MAX_FRAMES:,}.")
    shuffler = random.Random(seed)
    test, validation, training = map(
        Examples,
        _deal(examples.logo, shuffler, "logo", "wipes"),
        _deal(examples.background, shuffler, "background", "stretches of footage"),
    )
    return training + Examples(crests=examples.crests), validation, test


def _deal(
    groups: Sequence[Pixels], shuffler: random.Random, label: str, unit: str
) -> list[tuple[Pixels, ...]]:
    groups = [group for group in groups if len(group)]
    frames = sum(map(len, groups))
    if len(groups) < MIN_GROUPS or frames < MIN_FRAMES:
        raise InputError(
            f"Too few {label} frames to train on (frames: {frames}; {unit}: {len(groups)}). "
            f"Give at least {MIN_FRAMES} frames from {MIN_GROUPS} {unit}: add games or pictures."
        )
    shuffler.shuffle(groups)
    held_out = max(1, round(_HELD_OUT_SHARE * len(groups)))
    return [tuple(groups[start:stop]) for start, stop in pairwise([0, held_out, 2 * held_out, len(groups)])]


def _thin(values: np.ndarray, most: int) -> np.ndarray:
    """At most this many of the values, evenly spread."""
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]


def _away_from(logos: Sequence[Span], times_s: np.ndarray) -> np.ndarray:
    for start_s, end_s in logos:
        times_s = times_s[(times_s < start_s - _WIPE_MARGIN_S) | (times_s >= end_s + _WIPE_MARGIN_S)]
    return times_s
