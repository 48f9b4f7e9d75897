"""What is wrong with a file of labels or predictions, in words that say how to mend it."""

import json
from collections import Counter
from dataclasses import dataclass

from workers.errors import InputError

LISTED_PER_KIND = 5  # one slip in an export script spoils every entry: a few examples say it all
MAX_PROBLEMS = 10_000  # reading stops here, so that a hopeless file is refused quickly
_QUOTED_CHARACTERS = 60


@dataclass(frozen=True)
class Problem:
    game: str
    entry: int | None  # its place in the game's list, from 1
    cause: str
    fix: str

    def __str__(self) -> str:
        place = ", ".join(filter(None, [self.game, f"entry {self.entry}" if self.entry else ""]))
        return f"{place}{': ' * bool(place)}{self.cause} {self.fix}"


class InvalidSpots(InputError):
    """Labels or predictions that cannot be scored. `problems` holds examples of each kind of fault."""

    def __init__(self, summary: str, problems: list[Problem], *, lenient_would_pass: bool) -> None:
        super().__init__("\n".join([summary, *(f"  - {problem}" for problem in problems)]))
        self.summary = summary
        self.problems = problems
        self.lenient_would_pass = lenient_would_pass


class Findings:
    """Collects the problems of one source while it is read."""

    def __init__(self, source: str, *, lenient: bool) -> None:
        self.source = source
        self.lenient = lenient
        self.notes: list[str] = []
        self._listed: list[Problem] = []
        self.counts: Counter[str] = Counter()
        self._tolerated: Counter[str] = Counter()
        self._unreadable = False

    def unreadable(self, kind: str, problem: Problem) -> None:
        """A fault that stops the official evaluator too."""
        self._unreadable = True
        self._add(kind, problem)

    def misread(self, kind: str, problem: Problem) -> None:
        """A fault that the official evaluator passes over in silence."""
        if self.lenient:
            self._tolerated[kind] += 1
        else:
            self._add(kind, problem)

    def finish(self) -> tuple[str, ...]:
        """Raise what was found, or give the notes on a source that can be scored."""
        if self.counts:
            raise self._refusal()
        tolerated = [
            f"{self.source}: {kind} ({count:,}), read as the official evaluator reads them."
            for kind, count in self._tolerated.items()
        ]
        return (*self.notes, *tolerated)

    def _add(self, kind: str, problem: Problem) -> None:
        if self.counts[kind] < LISTED_PER_KIND:
            self._listed.append(problem)
        self.counts[kind] += 1
        if self.counts.total() >= MAX_PROBLEMS:
            raise self._refusal()

    def _refusal(self) -> InvalidSpots:
        total = self.counts.total()
        kinds = ", ".join(f"{kind} ({count:,})" for kind, count in self.counts.items())
        amount = f"{'at least ' * (total >= MAX_PROBLEMS)}{total:,} problem{'s' * (total > 1)}"
        more = " The first of each kind are listed." * (total > len(self._listed))
        summary = f"{self.source} has {amount}: {kinds}.{more}"
        return InvalidSpots(summary, self._listed, lenient_would_pass=not self._unreadable)


def quoted(value: object) -> str:
    """A value as its file has it, cut short and free of control characters."""
    if isinstance(value, list | dict):
        return "[…]" if isinstance(value, list) else "{…}"
    text = printable(json.dumps(value, ensure_ascii=False))
    return text if len(text) <= _QUOTED_CHARACTERS else text[:_QUOTED_CHARACTERS] + "…"


def printable(text: str) -> str:
    return text if text.isprintable() else "".join(c if c.isprintable() else "?" for c in text)
