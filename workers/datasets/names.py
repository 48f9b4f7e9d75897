"""A game's folder in SoccerNet's layout, and what its name tells."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from datetime import date

_PART_BYTES = 150  # file systems allow 255
_TEAM_BYTES = 50  # two of them, a date and a number fit a part
_UNSAFE = re.compile(r"[^\w .,&'()+-]+")
_RESERVED = re.compile(r"(con|prn|aux|nul|com\d|lpt\d|__macosx) *(\..*)?", re.IGNORECASE)
_DATED = re.compile(r"(\d{4}-\d\d-\d\d|undated) - (?:\d\d-\d\d )?(.*)")
_TEAMS = (re.compile(r"(.+?) \d+ - \d+ (.+)"), re.compile(r"(.+?) - (.+?)(?: \(\d+\))?"))


def safe_part(text: str, max_bytes: int = _PART_BYTES) -> str:
    """One folder's name, harmless in a zip and on any file system. Letters of every script stay."""

    def marks_only(unsafe: re.Match[str]) -> str:
        """The vowel signs of some scripts are no letters to `re`."""
        return "".join(c if unicodedata.category(c) in ("Mn", "Mc") else " " for c in unsafe[0])

    words = _UNSAFE.sub(marks_only, unicodedata.normalize("NFC", text.replace("/", "-"))).split()
    part = " ".join(words).encode()[:max_bytes].decode(errors="ignore").lstrip(" .-").rstrip(" .")
    return f"_{part}" if _RESERVED.fullmatch(part) else part or "unnamed"


def safe_folder(parts: Iterable[str]) -> str:
    return "/".join(map(safe_part, parts))


def game_folder(league: str, season: str, played_on: date | None, teams: Iterable[str], number: int) -> str:
    """The number makes it unique. Unlike SoccerNet's names it has no score, which would give goals away."""
    home, away = (safe_part(team, _TEAM_BYTES) for team in teams)
    return safe_folder([league, season, f"{played_on or 'undated'} - {home} - {away} ({number})"])


def read_folder_name(name: str) -> tuple[date | None, tuple[str, str] | None]:
    """The date and teams in a game's folder, as SoccerNet or `game_folder` names it."""
    if not (dated := _DATED.fullmatch(name if " " in name else name.replace("_", " "))):
        return None, None
    played_on = None
    with suppress(ValueError):
        played_on = date.fromisoformat(dated[1])
    ours = bool(re.search(r"\(\d+\)$", dated[2]))  # then "04 - 1860" is part of two names, and no score
    found = next(filter(None, (pattern.fullmatch(dated[2]) for pattern in _TEAMS[ours:])), None)
    return played_on, (found[1], found[2]) if found else None
