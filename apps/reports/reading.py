"""From a stored file to the one match of it that a game is about."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from typing import NamedTuple

from apps.matches.models import Game
from apps.reports.models import Code, ReportFile
from workers.errors import InputError
from workers.reports import result
from workers.reports.claims import pick_match
from workers.reports.names import fold
from workers.reports.reader import read_report
from workers.reports.sources.tagging import IGNORE
from workers.timeline.kinds import KINDS

MAX_CODES = 300  # a code window with a button for each player of two squads has about a hundred


class Meaning(NamedTuple):
    """Of an analyst's code. With no kind, the code is ignored."""

    kind: str
    side: str = ""


Codes = Mapping[str, Meaning | None]  # None leaves a code to be read by its name


def code_key(code: str) -> str:
    return fold(code)[: Code._meta.get_field("code").max_length]


def club_codes(club_id: int, changes: Codes | None = None) -> dict[str, Meaning]:
    known: dict[str, Meaning | None] = {
        row.code: Meaning(row.kind, row.side) for row in Code.objects.filter(club=club_id)
    }
    known |= {code_key(code): meaning for code, meaning in (changes or {}).items()}
    return {code: meaning for code, meaning in known.items() if meaning is not None}


def remember_codes(club_id: int, changes: Codes) -> None:
    for code, meaning in changes.items():
        if meaning is None:
            Code.objects.filter(club=club_id, code=code_key(code)).delete()
        else:
            Code.objects.update_or_create(club_id=club_id, code=code_key(code), defaults=meaning._asdict())


def parse(file: ReportFile, teams: tuple[str, str] = ("", ""), changes: Codes | None = None) -> result.Report:
    """Read the file with the club's codes, and with `changes` to them."""
    if file.status != ReportFile.Status.READY:
        raise InputError(file.error or f"{file} has not been fetched yet.")
    content, codes = bytes(file.content), club_codes(file.club_id, changes)
    targets = {code: " ".join(told) if told.kind in KINDS else IGNORE for code, told in codes.items()}
    parsed = read_report(content, file.name, teams=teams, codes=targets)
    used = {code_key(tag.code) for tag in parsed.tags}
    # The reader knows only the pipeline's kinds, so the codes of each other kind are read as "other".
    for kind in sorted({told.kind for code, told in codes.items() if code in used} - {"", *KINDS}):
        only = {code: f"other {told.side}" for code, told in codes.items() if told.kind == kind}
        more = read_report(content, file.name, teams=teams, codes=dict.fromkeys(used, IGNORE) | only)
        events = [*parsed.matches[0].events, *(replace(event, kind=kind) for event in more.matches[0].events)]
        events.sort(key=lambda event: event.video_s or 0)
        parsed = replace(parsed, matches=(replace(parsed.matches[0], events=tuple(events)),))
    return parsed


def codes_in(parsed: result.Report) -> list[tuple[str, int]]:
    """The commonest codes of a tagging export, each in one of its spellings and with its count."""
    spellings = {code_key(tag.code): tag.code for tag in parsed.tags}
    counts = Counter(code_key(tag.code) for tag in parsed.tags)
    return [(spellings[key], count) for key, count in counts.most_common(MAX_CODES)]


def key_of(match: result.Match) -> str:
    """The same whichever team is at home, since a match may have been turned round to fit its game."""
    return "|".join([*sorted([match.home, match.away]), match.date])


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
