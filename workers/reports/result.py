"""What a report says, in the same shape for every source."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal, NamedTuple

from workers.timeline.events import Side

Score = tuple[int, int]  # home, away
Detail = Literal["penalty", "own_goal"]
SIDES: tuple[Side, Side] = ("home", "away")


def opposite(side: Side) -> Side:
    return "away" if side == "home" else "home"


@dataclass(frozen=True)
class Incident:
    """One event as its report gives it. It has a printed minute, a video time, or both."""

    kind: str
    minute: int | None = None
    added: int = 0
    side: Side | None = None  # of a goal, the side credited
    player: str = ""  # of a substitution, the one who comes on
    detail: Detail | None = None
    player_out: str = ""
    team: str = ""  # the name as written, kept when it could not be matched to a side
    period: int | None = None
    clock_s: float | None = None  # the running match clock, where the source gives seconds
    video_s: float | None = None
    staff: bool = False  # a card for a coach
    length_s: float = 0  # of an analyst's instance: it happened anywhere in that, whose middle is `video_s`


class Coded(NamedTuple):
    """What an analyst's code stands for. The kind may be any, also one that has no spelling here."""

    kind: str
    side: Side | None = None


Codes = Mapping[str, str | Coded]  # as words, a code stands for "goal", "goal home" or "ignore"


@dataclass(frozen=True)
class Comment:
    """A line of commentary. Lines from before or after the game have no minute."""

    text: str
    minute: int | None = None
    added: int = 0
    period: int | None = None


@dataclass(frozen=True)
class Match:
    home: str = ""
    away: str = ""
    score: Score | None = None  # with extra time, without the shoot-out
    events: tuple[Incident, ...] = ()
    commentary: tuple[Comment, ...] = ()
    shootout: Score | None = None
    finished: bool | None = None  # None when the report does not say
    date: str = ""  # as the report gives it; ISO where it can be told
    label: str = ""  # what else tells it from its neighbours: a sheet's name, an opponent
    warnings: tuple[str, ...] = ()

    @property
    def goals(self) -> Score:
        """The goals listed for each side."""
        sides = [event.side for event in self.events if event.kind == "goal"]
        return sides.count("home"), sides.count("away")

    @property
    def goals_match_score(self) -> bool | None:
        """Whether the listed goals add up to the score; None when there is no score."""
        if self.score is None:
            return None
        home, away = self.goals
        total = sum(event.kind == "goal" for event in self.events)
        return total == sum(self.score) and home <= self.score[0] and away <= self.score[1]

    @property
    def title(self) -> str:
        middle = "{}–{}".format(*self.score) if self.score else "v"
        title = f"{self.home or 'Home'} {middle} {self.away or 'Away'}"
        about = ", ".join(filter(None, (self.date, self.label)))
        return f"{title} ({about})" if about else title


@dataclass(frozen=True)
class Skipped:
    """Something in the file that gave no event, and why."""

    text: str
    cause: str
    line: int | None = None  # line or row, from 1, in the formats that have them

    def __str__(self) -> str:
        where = f"Line {self.line}: " if self.line else ""
        return f"{where}“{self.text}” was left out: {self.cause}."


@dataclass(frozen=True)
class Tag:
    """An instance of a tagging export, in seconds of video time."""

    code: str
    start_s: float
    end_s: float
    labels: tuple[tuple[str, str], ...] = ()  # group (may be empty), text


@dataclass(frozen=True)
class Report:
    name: str
    source: str
    matches: tuple[Match, ...]
    warnings: tuple[str, ...] = ()
    skipped: tuple[Skipped, ...] = ()
    tags: tuple[Tag, ...] = ()
    unmapped_codes: tuple[tuple[str, int], ...] = ()  # code and its count, commonest first

    def notes(self, match: Match | None = None) -> list[str]:
        """Every sentence that a person should see, about the file and one of its matches."""
        return [*self.warnings, *(match.warnings if match else ()), *map(str, self.skipped)]
