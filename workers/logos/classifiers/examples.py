"""Labelled frames to train on, kept in groups so that frames which look alike stay on one side of a split."""

import random
from collections.abc import Sequence, Sized
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from workers.errors import InputError
from workers.progress import Progress, no_progress
from workers.spans import SAME_FRAME_S, Span
from workers.video.frames import FrameSource, Pixels, Size

MIN_GROUPS = 3  # one each to train, validate and test on
MIN_FRAMES = 15  # of each class; fewer leave one or two frames to test on
MAX_FRAMES = 20_000  # in all: 2.2 GB at the largest size

# One broadcast's wipes are near copies of each other, so more of them add time and little else.
_WIPES_PER_VIDEO = 12
_FRAMES_PER_WIPE = 20
_BACKGROUND_PER_LOGO_FRAME = 3
_MIN_BACKGROUND_FRAMES = 300  # footage varies however few the wipes
_BACKGROUND_GROUPS = 20
MAX_VIDEOS = MAX_FRAMES // (_WIPES_PER_VIDEO * _FRAMES_PER_WIPE * (1 + _BACKGROUND_PER_LOGO_FRAME))
_WIPE_MARGIN_S = 0.5  # a wipe's faint first and last frames may lie outside its span


@dataclass(frozen=True, eq=False)
class Examples:
    """Each group is RGB [frame, row, column, 3]: one wipe in order, or frames of one stretch of footage."""

    logo: tuple[Pixels, ...] = ()
    background: tuple[Pixels, ...] = ()
    crests: tuple[Pixels, ...] = ()  # RGBA pictures, for synthetic wipes
    notes: tuple[str, ...] = ()  # what a reader of the test figures should know
    parts: tuple["Examples", ...] = ()  # what these are the sum of

    def __add__(self, other: "Examples") -> "Examples":
        return Examples(
            self.logo + other.logo,
            self.background + other.background,
            self.crests + other.crests,
            tuple(dict.fromkeys(self.notes + other.notes)),
            self.games + other.games,
        )

    @property
    def games(self) -> tuple["Examples", ...]:
        """The examples of each video or upload that these were gathered from."""
        return self.parts or (self,)

    @property
    def frame_count(self) -> int:
        return sum(map(len, self.logo + self.background))


class Split(NamedTuple):
    training: Examples
    validation: Examples
    test: Examples
    test_games: int  # 0 if the test is on groups from the games that are trained on


def examples_from_video(
    source: FrameSource, logos: Sequence[Span], size: Size, progress: Progress = no_progress
) -> Examples:
    """Frames of the given wipes, and background from all over the video. `logos` should list every wipe."""
    times_s = source.frame_times_s
    wipes = [times_s[slice(*np.searchsorted(times_s, np.subtract(span, SAME_FRAME_S)))] for span in logos]
    wipes = [wipe for wipe in wipes if len(wipe)]
    # Taken in pairs, since the wipe that closes a replay may differ from the one that opens it.
    firsts = _thin(np.arange(0, len(wipes), 2), _WIPES_PER_VIDEO // 2)
    wipes = [_thin(wipe, _FRAMES_PER_WIPE) for first in firsts for wipe in wipes[first : first + 2]]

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


def split(examples: Examples, seed: int) -> Split:
    """About 60, 20 and 20%, as in the paper. Where there are several games, the test gets whole ones."""
    _check_amounts(examples)
    shuffler = random.Random(seed)
    games = [game for game in examples.games if game.logo and game.background]
    test_games = shuffler.sample(games, _fifth(games)) if len(games) > 1 else []
    rest = sum((game for game in examples.games if game not in test_games), Examples())
    if min(len(rest.logo), len(rest.background)) < MIN_GROUPS - 1:
        rest, test_games = examples, []

    logo, background = (shuffler.sample(groups, len(groups)) for groups in (rest.logo, rest.background))
    fifths = _fifth(logo), _fifth(background)

    def take_fifth() -> Examples:
        return Examples(
            tuple(logo.pop() for _ in range(fifths[0])), tuple(background.pop() for _ in range(fifths[1]))
        )

    test = sum(test_games, Examples()) if test_games else take_fifth()
    validation = take_fifth()
    return Split(Examples(tuple(logo), tuple(background), examples.crests), validation, test, len(test_games))


def _check_amounts(examples: Examples) -> None:
    if examples.frame_count > MAX_FRAMES:
        raise InputError(f"There are {examples.frame_count:,} frames; train on at most {MAX_FRAMES:,}.")
    for groups, label, unit in (
        (examples.logo, "logo", "wipes"),
        (examples.background, "background", "stretches of footage"),
    ):
        frames = sum(map(len, groups))
        if len(groups) < MIN_GROUPS or frames < MIN_FRAMES:
            raise InputError(
                f"Too few {label} frames to train on (frames: {frames}; {unit}: {len(groups)}). "
                f"Give at least {MIN_FRAMES} frames from {MIN_GROUPS} {unit}: add games or pictures."
            )


def _fifth(members: Sized) -> int:
    return max(1, round(len(members) / 5))


def _thin(values: np.ndarray, most: int) -> np.ndarray:
    """At most this many of the values, evenly spread."""
    return values[np.linspace(0, len(values) - 1, min(most, len(values))).round().astype(int)]


def _away_from(logos: Sequence[Span], times_s: np.ndarray) -> np.ndarray:
    for start_s, end_s in logos:
        times_s = times_s[(times_s < start_s - _WIPE_MARGIN_S) | (times_s >= end_s + _WIPE_MARGIN_S)]
    return times_s
