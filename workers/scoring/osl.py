"""OpenSportsLab's JSON format, turned into SoccerNet's entries."""

import re
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from pathlib import PurePosixPath
from typing import Any

import msgspec

from workers.scoring.archive import BadFile, Parts
from workers.scoring.problems import quoted

_HALF_VIDEO = re.compile(r"(?:half_?)?([12])(?:_.*)?")  # 1_224p.mkv, 2_ResNET_TF2_PCA512.npy, half1
_WHOLE_VIDEO = re.compile(r"\d{3,4}p")  # 224p.mp4, as in the ball data
_MEDIA_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{1,6}$")
_FIELDS = {
    "label": "label",
    "position_ms": "position",
    "confidence": "confidence",  # the library's predictions
    "confidence_score": "confidence",  # the annotation tool's
    "visibility": "visibility",
}


class _Input(msgspec.Struct):
    path: str = ""
    UTC_time_start: Any = None


class _Sample(msgspec.Struct):
    id: str | int = ""
    inputs: list[_Input] = []
    events: list[dict[str, Any]] = []


class _Head(msgspec.Struct):
    labels: list[str] = []


class _Document(msgspec.Struct):
    data: list[_Sample]
    labels: dict[str, _Head] = {}


def is_osl(document: object) -> bool:
    return isinstance(document, dict) and document.keys() & {"data", "annotations", "predictions"} == {"data"}


def read_osl(document: object) -> tuple[dict[Parts, list[dict]], list[str]]:
    """The entries of each game, and the classes that the file declares for its events."""
    try:
        parsed = msgspec.convert(document, _Document)
    except msgspec.ValidationError as error:
        raise BadFile(f"This is not OSL JSON ({error}).", "Export it again.") from None
    games: dict[Parts, list[dict]] = {}
    seen = set()
    for sample in parsed.data:
        source = sample.inputs[0] if sample.inputs else _Input()
        path = source.path or str(sample.id)
        game, half = _game_and_half(path)
        if (game, half) in seen:
            raise BadFile(f"Two samples are for the same video, {quoted(path)}.", "Join their events.")
        seen.add((game, half))
        start = _instant(source.UTC_time_start)
        games.setdefault(game, []).extend(_entry(event, half, start) for event in sample.events)
    used = {str(event.get("head")) for sample in parsed.data for event in sample.events}
    heads = [head for name, head in parsed.labels.items() if name in used] or parsed.labels.values()
    return games, list(dict.fromkeys(name for head in heads for name in head.labels))


def _game_and_half(path: str) -> tuple[Parts, int]:
    """The format has no halves: SoccerNet's file names tell them, and any other video is a game."""
    parts = PurePosixPath(_MEDIA_SUFFIX.sub("", path).replace("\\", "/").lstrip("/")).parts
    if parts and (match := _HALF_VIDEO.fullmatch(parts[-1])):
        return parts[:-1], int(match[1])
    return (parts[:-1] if parts and _WHOLE_VIDEO.fullmatch(parts[-1]) else parts), 1


def _entry(event: dict[str, Any], half: int, start: datetime | None) -> dict[str, Any]:
    entry = {ours: event[theirs] for theirs, ours in _FIELDS.items() if theirs in event}
    if start and (instant := _instant(event.get("timestamp_utc"))):
        entry["position"] = (instant - start) // timedelta(milliseconds=1)
    return entry | {"half": half}


def _instant(text: Any) -> datetime | None:
    with suppress(ValueError, TypeError):
        instant = datetime.fromisoformat(text)
        return instant if instant.tzinfo else instant.replace(tzinfo=UTC)
    return None
