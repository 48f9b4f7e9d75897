"""From a stored file to the one match of it that a game is about."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple, cast

from apps.matches.models import Game
from apps.reports.models import Code, ReportFile
from workers.errors import InputError
from workers.reports import result
from workers.reports.claims import pick_match
from workers.reports.names import fold
from workers.reports.reader import read_report
from workers.reports.sources.tagging import IGNORE
from workers.timeline.events import Side

MAX_CODES = 300  # a code window with a button for each player of two squads has about a hundred


# "Goal for" is the same team's at home and away, so a side is remembered as its team unless it is "always".
SIDES = ("home", "away", "always_home", "always_away")


class Meaning(NamedTuple):
    """Of an analyst's code, in one game. With no kind, the code is ignored."""

    kind: str
    side: str = ""


Codes = Mapping[str, Meaning | None]  # None leaves a code to be read by its name


def code_key(code: str) -> str:
    return fold(code)[: Code._meta.get_field("code").max_length]


def codes_for(game: Game, changes: Codes | None = None) -> dict[str, Meaning]:
    known: dict[str, Meaning | None] = {
        row.code: Meaning(row.kind, _side_in(game, row)) for row in Code.objects.filter(club=game.club_id)
    }
    known |= {code_key(code): meaning for code, meaning in (changes or {}).items()}
    return {code: meaning for code, meaning in known.items() if meaning is not None}


def _side_in(game: Game, code: Code) -> str:
    if code.side:
        return f"always_{code.side}"
    own: dict[int | None, str] = {game.home_id: "home", game.away_id: "away"}
    other: dict[int | None, str] = {game.home_id: "away", game.away_id: "home"}
    return own.get(code.team_id) or other.get(code.rival_id, "")


def remember_codes(game: Game, changes: Codes) -> None:
    known = codes_for(game)
    teams = {"home": (game.home, game.away), "away": (game.away, game.home)}
    for code, meaning in changes.items():
        if meaning is None:
            Code.objects.filter(club=game.club_id, code=code_key(code)).delete()
        elif meaning != known.get(code_key(code)):
            team, rival = teams.get(meaning.side, (None, None))
            side = "" if team else meaning.side.removeprefix("always_")
            facts = {"kind": meaning.kind, "side": side, "team": team, "rival": rival}
            Code.objects.update_or_create(club_id=game.club_id, code=code_key(code), defaults=facts)


def parse(file: ReportFile, game: Game | None = None, changes: Codes | None = None) -> result.Report:
    """For a game, the file is read with its teams, its club's codes, and `changes` to those."""
    if file.status != ReportFile.Status.READY:
        raise InputError(file.error or f"{file} has not been fetched yet.")
    if game is None:
        return read_report(bytes(file.content), file.name)
    codes: result.Codes = {
        code: result.Coded(kind, cast(Side, side.removeprefix("always_")) or None) if kind else IGNORE
        for code, (kind, side) in codes_for(game, changes).items()
    }
    return read_report(bytes(file.content), file.name, teams=game.team_names, codes=codes)


def codes_in(parsed: result.Report) -> list[tuple[str, int]]:
    """The commonest codes of a tagging export, each in one of its spellings and with its count."""
    spellings = {code_key(tag.code): tag.code for tag in parsed.tags}
    counts = Counter(code_key(tag.code) for tag in parsed.tags)
    return [(spellings[key], count) for key, count in counts.most_common(MAX_CODES)]


def key_of(match: result.Match) -> str:
    """The same whichever team is at home, since a match may have been turned round to fit its game."""
    return "|".join([*sorted([match.home, match.away]), match.date, match.label])


def match_for(game: Game, parsed: result.Report, number: int | None = None) -> result.Match:
    """Match `number` of the file, from 1, or else the one that the game's teams and date name."""
    if number is not None:
        if not 1 <= number <= len(parsed.matches):
            raise InputError(f"{parsed.name} has no match {number}: it holds {len(parsed.matches)}.")
        parsed = replace(parsed, matches=(parsed.matches[number - 1],))
    return pick_match(parsed, game.team_names, date=game.played_on.isoformat() if game.played_on else "")


def number_of(parsed: result.Report, key: str) -> int | None:
    """Of the one match with this key."""
    numbers = [number for number, match in enumerate(parsed.matches, 1) if key_of(match) == key]
    return numbers[0] if len(numbers) == 1 else None
