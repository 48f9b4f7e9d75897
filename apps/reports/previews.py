"""What was understood of a file, what was not, and what applying it would change. Nothing is written."""

from dataclasses import dataclass, field

from apps.matches.models import Game
from apps.reports import merging, reading
from apps.reports.models import Report, ReportFile
from workers.errors import InputError
from workers.reports import result


@dataclass(frozen=True)
class CodeUse:
    code: str
    count: int
    meaning: reading.Meaning | None  # as the club has mapped it
    is_understood: bool


@dataclass(frozen=True)
class Preview:
    parsed: result.Report
    codes: list[CodeUse]
    number: int | None = None  # of the match, from 1; None while a person has to choose
    match: result.Match | None = None
    steps: list[merging.Step] = field(default_factory=list)

    @property
    def titles(self) -> list[str]:
        return [match.title for match in self.parsed.matches]

    @property
    def warnings(self) -> list[str]:
        return [*self.parsed.warnings, *(self.match.warnings if self.match else ())]


def preview(
    file: ReportFile, game: Game, number: int | None = None, codes: reading.Codes | None = None
) -> Preview:
    parsed = reading.parse(file, game, codes)
    mapped = reading.codes_for(game, codes)
    unknown = {code for code, _ in parsed.unmapped_codes}
    uses = [
        CodeUse(code, count, mapped.get(reading.code_key(code)), code not in unknown)
        for code, count in reading.codes_in(parsed)
    ]
    number = _likeliest(game, parsed) if number is None else number
    if number is None:
        return Preview(parsed, uses)
    match = reading.match_for(game, parsed, number)
    return Preview(parsed, uses, number, match, merging.plan(game, match))


def _likeliest(game: Game, parsed: result.Report) -> int | None:
    """The match that was chosen last time, or else the one that the game's teams and date name."""
    last = Report.objects.filter(game=game).first()
    if last and (number := reading.number_of(parsed, last.match_key)):
        return number
    try:
        return reading.number_of(parsed, reading.key_of(reading.match_for(game, parsed)))
    except InputError:
        return None
