"""The games of a SoccerNet folder or zip of labels. Nothing here writes to it."""

import configparser
import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any, NamedTuple, cast

import numpy as np

from workers.datasets.names import read_folder_name, safe_folder
from workers.errors import InputError
from workers.scoring.archive import MAX_FILE_BYTES, BadFile, Member, Parts, open_archive, parse_json, read
from workers.scoring.classes import BALL, LABEL_FILES, V1, V2
from workers.scoring.entries import EntryReader
from workers.scoring.problems import Findings, printable
from workers.timeline.clocks import parse_time

_UNNAMED = ("imported", "undated", "game")  # for the levels that a zip lacks
_VIDEO = re.compile(r"([12])(_[^.]+)?\.(?:mkv|mp4|ts)", re.IGNORECASE)
_FEATURES = re.compile(r"[12]_[\w.+-]{1,100}\.npy")
_QUALITIES = ("_720p", "_hq", "_224p", "")  # the best for clips first; HQ files are in all sorts of formats
_NAME_LETTERS = 100


class Annotation(NamedTuple):
    half: int
    position_ms: int
    label: str
    team: str  # "home", "away" or empty
    visible: bool
    exact: bool  # False when it is marked as known only to the minute


class HalfVideo(NamedTuple):
    path: Path
    kickoff_s: float  # in this file
    duration_s: float | None  # of the half; None when it lasts to the file's end


@dataclass(frozen=True)
class GameFiles:
    name: str  # <league>/<season>/<game>, made safe
    labels: Member
    folder: Path | None  # None in a zip

    @property
    def label_set(self) -> str:
        return "v1" if self.labels.name.lower() == LABEL_FILES[V1].lower() else "v2"


@dataclass(frozen=True)
class GameRecord:
    played_on: date | None
    teams: tuple[str, str]
    annotations: list[Annotation]


@contextmanager
def open_games(source: Path) -> Iterator[list[GameFiles]]:
    """Each folder that has a label file. Of v1 and v2 it takes v2, which holds all that v1 does."""
    with open_archive(source) as archive:
        chosen = {m.folder: m for classes in (V1, V2) for m in archive.named(LABEL_FILES[classes])}
        if not chosen:
            ball = " Ball action labels cannot be imported." if archive.named(LABEL_FILES[BALL]) else ""
            raise InputError(f"{archive.name} holds no Labels-v2.json or Labels.json.{ball}")
        root = source.absolute() if source.is_dir() else None
        if source.suffix.lower() == ".json" and not root:
            root = source.absolute().parent
        yield [
            GameFiles(_name(root, folder), member, root and root.joinpath(*folder))
            for folder, member in sorted(chosen.items())
        ]


def _name(root: Path | None, folder: Parts) -> str:
    """The same for a game whether the whole data set is given, or its league, season or own folder."""
    parts = (*(root.resolve().parts[1:] if root else ()), *folder)[-3:]
    return safe_folder([*_UNNAMED[: 3 - len(parts)], *parts])


def read_game(game: GameFiles, known: Collection[str]) -> GameRecord:
    """It is held to the evaluator's rules, so nothing is read that a score would misread or drop."""
    file = printable(game.labels.name)
    if game.labels.size > MAX_FILE_BYTES:
        raise InputError(f"{file} is larger than {MAX_FILE_BYTES >> 20} MB, which is the limit.")
    reader = EntryReader(tuple(sorted(known)), Findings(file, lenient=False), labels=True)
    try:
        columns = reader.read_file("", data := read(game.labels))
        document = cast(dict[str, Any], parse_json(data))
    except BadFile as fault:
        raise InputError(f"{file}: {' '.join(fault.args)}") from fault
    reader.findings.finish()
    if reader.left_out:
        raise InputError(f"{file}: no kind of event has the label “{min(reader.left_out)}”. Give it to one.")
    places = (np.asarray(column).tolist() for column in (columns.half, columns.position_ms, columns.visible))
    annotations = [
        Annotation(
            half, position_ms, entry["label"], _side(entry), visible, entry.get("precision") != "minute"
        )
        for entry, half, position_ms, visible in zip(document["annotations"], *places, strict=True)
    ]
    played_on, teams = read_folder_name(game.name.rpartition("/")[2])
    home, away = teams or ("Home", "Away")
    teams = _team_name(document.get("gameHomeTeam"), home), _team_name(document.get("gameAwayTeam"), away)
    return GameRecord(played_on, teams, annotations)


def _team_name(said: object, otherwise: str) -> str:
    words = said.split() if isinstance(said, str) else []
    return printable(" ".join(words) or otherwise)[:_NAME_LETTERS]


def _side(entry: dict[str, Any]) -> str:
    team = str(entry.get("team")).strip().lower()
    return team if team in ("home", "away") else ""


def features_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if _FEATURES.fullmatch(path.name) and path.is_file())


def videos_in(folder: Path) -> list[HalfVideo]:
    """The best video of each half, if there are any. HQ files are untrimmed, and need video.ini."""
    found = [(_VIDEO.fullmatch(path.name), path) for path in sorted(folder.iterdir()) if path.is_file()]
    files = {(int(name[1]), (name[2] or "").lower()): path for name, path in found if name}
    if not files:
        return []
    trims = _read_ini(folder / "video.ini")
    halves: list[HalfVideo] = []
    for half in (1, 2):
        usable = [
            HalfVideo(path, *trims.get(path.name, (0.0, None)))
            for quality in _QUALITIES
            if (path := files.get((half, quality))) and (quality != "_hq" or path.name in trims)
        ]
        if not usable and half == 2 and list(trims) == [halves[0].path.name]:
            break  # video.ini says that the game has one half
        if not usable:
            raise InputError(
                f"Half {half} has no video: it needs {half}_720p.mkv, {half}_224p.mkv, {half}.mkv, "
                f"or {half}_HQ.mkv with video.ini."
            )
        halves.append(usable[0])
    return halves


def _read_ini(path: Path) -> dict[str, tuple[float, float | None]]:
    """Where the half starts in each file that it names, and how long it lasts."""
    ini = configparser.ConfigParser(interpolation=None, inline_comment_prefixes=("#", ";"))
    try:
        ini.read(path, "utf-8-sig")
        return {
            name: (
                parse_time(ini.get(name, "start_time_second")),
                parse_time(length) if (length := ini[name].get("duration_second")) else None,
            )
            for name in ini.sections()
        }
    except UnicodeDecodeError:
        raise InputError("video.ini is not UTF-8 text. Save it as UTF-8.") from None
    except (configparser.Error, InputError) as error:
        raise InputError(f"video.ini cannot be read: {printable(str(error).splitlines()[0])}") from error
