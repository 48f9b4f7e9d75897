"""Reads labelled shot changes to score or train on, and the output of a detector to be scored."""

import configparser
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, TypeVar

import msgspec

from workers.errors import InputError
from workers.shots.result import Shots
from workers.spans import Span
from workers.timeline.clocks import parse_time

SOCCERNET_LABELS = "Labels-cameras.json"
LIST_SUFFIX = ".cuts.txt"
MAX_BYTES = 50_000_000  # a game's labels take 0.2 MB, and a detector's output for 500 games about 10 MB

# A half's video, cheapest first. Only the last is untrimmed, and `video.ini` says where its half begins.
_HALF_VIDEOS = ("{}_224p.mkv", "{}.mkv", "{}_720p.mkv", "{}_HQ.mkv")
_VIDEO_SUFFIXES = {".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".ts", ".mts", ".m2ts", ".mpg", ".mxf"}
_KINDS = {
    **dict.fromkeys(("cut", "abrupt"), "abrupt"),
    **dict.fromkeys(("gradual", "smooth", "dissolve", "fade"), "gradual"),
    **dict.fromkeys(("logo", "wipe"), "logo"),
}
_LINE_FORMS = "Write one change a line: 'TIME', 'START END gradual' or 'START END logo'."

_WHOLE = Span(0.0, math.inf)

T = TypeVar("T")
_Time = Annotated[float, msgspec.Meta(ge=0, le=1e9)]


@dataclass(frozen=True)
class Labelled:
    """A video and every shot change in it. SoccerNet gives each as an instant, so its spans are empty."""

    video: Path
    shots: Shots
    other_s: tuple[float, ...] = ()  # changes of no known kind
    span: Span = _WHOLE  # the part of the video that was labelled


class _Annotation(msgspec.Struct):
    gameTime: Annotated[str, msgspec.Meta(pattern=r"^[12] ?-")]  # "1 - 06:35", where 1 is the half
    position: _Time  # milliseconds into the half
    change_type: str


class _Game(msgspec.Struct):
    annotations: list[_Annotation]


class _Output(msgspec.Struct):
    file: str
    cuts: tuple[_Time, ...]
    gradual: tuple[tuple[_Time, _Time], ...] = ()
    logos: tuple[tuple[_Time, _Time], ...] = ()


def read_labelled(paths: Sequence[Path]) -> list[Labelled]:
    """The labelled videos at these paths: videos, label files, or folders to search for label files.

    In a folder, SoccerNet games whose videos were not downloaded are passed over.
    """
    found: dict[Path, Labelled] = {}
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} does not exist. Check the name.")
        videos = _read_folder(path) if path.is_dir() else _read_file(path)
        if not videos:
            raise InputError(
                f"{path} has no labelled video. Put {SOCCERNET_LABELS} beside 1_224p.mkv and 2_224p.mkv, "
                f"or a list of times NAME{LIST_SUFFIX} beside the video NAME.mp4."
            )
        found.update((labelled.video.resolve(), labelled) for labelled in videos)
    return list(found.values())


def read_detections(path: Path, videos: Sequence[Path]) -> list[Shots]:
    """What a detector found in each video, from JSON lines as `touchline shots --json` prints them."""
    found = {}
    for number, line in enumerate(_read_text(path).splitlines(), 1):
        if line.strip():
            output = _decode(line, _Output, f"{path}, line {number},", "a line of `touchline shots --json`")
            found[Path(output.file).resolve()] = Shots(
                output.cuts,
                tuple(Span(*sorted(span)) for span in output.gradual),
                tuple(Span(*sorted(span)) for span in output.logos),
            )
    for video in videos:
        if video.resolve() not in found:
            raise InputError(f'{path} has no line for {video}. Add one with that path as its "file".')
    return [found[video.resolve()] for video in videos]


def _read_folder(folder: Path) -> list[Labelled]:
    files = sorted([*folder.rglob(SOCCERNET_LABELS), *folder.rglob(f"[!.]*{LIST_SUFFIX}")])
    return [labelled for file in files for labelled in _read_file(file)]


def _read_file(path: Path) -> list[Labelled]:
    if path.suffix.lower() == ".json":
        return _read_game(path)
    if path.name.endswith(LIST_SUFFIX):
        return [Labelled(_video_beside(path), _read_list(path))]
    if (times := path.with_suffix(LIST_SUFFIX)).exists():
        return [Labelled(path, _read_list(times))]
    if (game := path.with_name(SOCCERNET_LABELS)).exists():
        halves = [half for half in "12" if path.name in (name.format(half) for name in _HALF_VIDEOS)]
        return [_half(_annotations(game), half, path) for half in halves]
    return []


def _video_beside(times: Path) -> Path:
    stem = times.name.removesuffix(LIST_SUFFIX)
    videos = [
        file
        for file in times.parent.iterdir()
        if file.stem == stem and file.suffix.lower() in _VIDEO_SUFFIXES
    ]
    if len(videos) != 1:
        raise InputError(
            f"{times} needs one video called {stem} beside it, not {len(videos)}. Name the video."
        )
    return videos[0]


def _read_game(path: Path) -> list[Labelled]:
    annotations = _annotations(path)
    halves = []
    for half in sorted({annotation.gameTime[0] for annotation in annotations}):
        videos = (path.with_name(name.format(half)) for name in _HALF_VIDEOS)
        if video := next(filter(Path.exists, videos), None):
            halves.append(_half(annotations, half, video))
    return halves


def _annotations(path: Path) -> list[_Annotation]:
    return _decode(_read_text(path), _Game, str(path), f"SoccerNet's {SOCCERNET_LABELS}").annotations


def _half(annotations: Sequence[_Annotation], half: str, video: Path) -> Labelled:
    span = _half_in_untrimmed(video) if video.stem.endswith("HQ") else _WHOLE
    changes = []
    for annotation in annotations:
        if annotation.gameTime[0] == half:
            video_s = span.start_s + annotation.position / 1000
            changes.append((_KINDS.get(annotation.change_type.strip().lower(), ""), Span(video_s, video_s)))
    return Labelled(video, _shots(changes), tuple(span.start_s for kind, span in changes if not kind), span)


def _half_in_untrimmed(video: Path) -> Span:
    path, settings = video.with_name("video.ini"), configparser.ConfigParser()
    try:
        settings.read_string(_read_text(path))
        start_s = settings.getfloat(video.name, "start_time_second")
        return Span(start_s, start_s + settings.getfloat(video.name, "duration_second", fallback=math.inf))
    except (configparser.Error, ValueError) as error:
        raise InputError(
            f"{path} gives no start_time_second for {video.name}. Download it again, or use the 224p videos."
        ) from error


def _read_list(path: Path) -> Shots:
    content = _read_text(path)
    if not content.strip():
        raise InputError(f"{path} is empty. If the video has no shot changes, write '# none' in it.")
    changes = []
    for number, line in enumerate(content.splitlines(), 1):
        try:
            if text := line.partition("#")[0].strip().strip(",; \t"):
                changes.append(_change(text))
        except InputError as error:
            raise InputError(f"{path}, line {number}: {error} {_LINE_FORMS}") from error
    return _shots(changes)


def _change(text: str) -> tuple[str, Span]:
    if re.search(r"\d,\d", text):
        raise InputError(
            "a comma between digits may be a decimal point or part two times. Use '.' or a space."
        )
    fields = re.split(r"\s+[-–]\s+|[\s,;]+", text.lower())
    kind = _KINDS[fields.pop()] if fields[-1] in _KINDS else "abrupt"
    times_s = list(dict.fromkeys(map(parse_time, fields)))  # editors save a point as two equal times
    if not 1 <= len(times_s) <= (1 if kind == "abrupt" else 2):
        raise InputError("a cut takes one time, and other changes two.")
    if not 0 <= times_s[0] <= times_s[-1]:
        raise InputError("the change ends before it starts, or comes before the video.")
    return kind, Span(times_s[0], times_s[-1])


def _shots(changes: Iterable[tuple[str, Span]]) -> Shots:
    ordered = sorted(set(changes))
    return Shots(
        cuts=tuple(span.start_s for kind, span in ordered if kind == "abrupt"),
        gradual=tuple(span for kind, span in ordered if kind == "gradual"),
        logos=tuple(span for kind, span in ordered if kind == "logo"),
    )


def _read_text(path: Path) -> str:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over {MAX_BYTES // 10**6} MB, too large for a file of times.")
        return path.read_text("utf-8-sig")
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}). Check that it is there.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is not UTF-8 text. Save it as UTF-8.") from error


def _decode(text: str, shape: type[T], name: str, expected: str) -> T:
    try:
        return msgspec.json.decode(text, type=shape, strict=False)  # SoccerNet quotes its numbers
    except (msgspec.DecodeError, RecursionError) as error:
        raise InputError(f"{name} is not {expected}: {error}.") from error
