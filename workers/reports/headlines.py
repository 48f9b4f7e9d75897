"""The line that names a match: `Rovers 2-1 United`, `Rovers v United`, `Rovers 1 (Smith 23) United 0`."""

import re
from typing import NamedTuple

from workers.reports.minutes import TICK
from workers.reports.names import likeness
from workers.reports.result import SIDES, Score

_LONGEST_CHARS = 600  # with both sides' scorers in brackets
_LABEL = re.compile(
    r"^(?:ft|full[- ]?time|final(?: score)?|result|score|match(?: report)?|game|fixture)\b\s*[:–-]?\s*", re.I
)
_PAIR = r"(?P<h>[12]?\d)\s?[-–—:]\s?(?P<a>[12]?\d)"
_KICKS = re.compile(rf"[(,] ?(?:a\.?e\.?t\.?,? )?{_PAIR} (?:on )?pen\w*\.?\)?$", re.I)
_ASIDE = re.compile(r"\s*(?:[,(]?\s*\b(?:a\.?e\.?t|ft)\b\.?\)?|\((?:ht:? ?)?\d+ ?[-–:] ?\d+\))\s*", re.I)
_INTERVAL = re.compile(r"\b(?:ht|half[- ]?time|agg\w*|pens|penalties)\b", re.I)
_TEAM = r"(?:\d{1,4}\.? )?[^\W\d_][^,;:()\t+@=]{0,50}?"
_HOME, _AWAY = f"(?P<home>{_TEAM})", f"(?P<away>{_TEAM})"
_FORMS = [
    re.compile(rf"{_HOME}\s+{_PAIR}\s+{_AWAY}"),
    re.compile(rf"{_HOME} (?:vs?\.?|[-–—]) {_AWAY}[\s,:]+{_PAIR}", re.I),
    re.compile(rf"{_HOME} (?:v|vs\.?|Vs\.?|VS) {_AWAY}(?:\s*(?:[,(]| [-–—] ).*)?"),
]
# A team, its goals and perhaps its scorers: `Rovers 2 (Smith 23, 45 pen)`.
_TALLY = rf"({_TEAM}) (\d\d?)(?: \((\D(?:[^()]|\([^()]*\))*)\))?"


class Headline(NamedTuple):
    teams: tuple[str, str]
    score: Score | None
    shootout: Score | None = None
    scorers: tuple[str, str] = ("", "")


def read_headline(line: str, known: tuple[str, str], *, first: bool = False) -> Headline | None:
    """`Rovers 2 United 1` may be two scorers: it needs `known` teams, or to be the `first` of its lines."""
    if len(line) > _LONGEST_CHARS:
        return None
    kicks = _KICKS.search(line)
    shootout = _pair(kicks) if kicks else None
    line = _ASIDE.sub(" ", _LABEL.sub("", _KICKS.sub("", line))).strip()
    if _INTERVAL.search(line.partition("(")[0]):
        return None
    if ":" not in line and (found := re.fullmatch(_PAIR, line)):
        return Headline(known, _pair(found), shootout)
    if found := re.fullmatch(rf"{_TALLY}[ ,;–-]+{_TALLY}\.?", line):
        home, home_goals, home_scorers, away, away_goals, away_scorers = found.groups("")
        score, scorers = (int(home_goals), int(away_goals)), (home_scorers, away_scorers)
        if (
            any(likeness(home, team) for team in known)
            or re.search(r"\d", "".join(scorers))
            or (first and max(score) < 10 and not any(scorers))
        ):
            return Headline((home, away), score, shootout, scorers)
    for form in _FORMS if not re.search(rf"\d{TICK}", line) else ():
        if found := form.fullmatch(line):
            score_given = "h" in found.groupdict()
            return Headline((found["home"], found["away"]), _pair(found) if score_given else None, shootout)
    return None


def join_tallies(lines: list[tuple[int, str]]) -> list[tuple[int, str]]:
    """Turn `Rovers 2` and a later `United 1`, each with its scorers, into a headline and two labels."""
    tallies = {
        number: found
        for number, line in lines
        if len(line) <= _LONGEST_CHARS and (found := re.fullmatch(_TALLY, line)) and len(found[2]) == 1
        if not re.search(r"\d\W* ", found[1])
    }
    if (
        len(tallies) != 2
        or lines[0][0] not in tallies
        or not (lines[2:] or any(t[3] for t in tallies.values()))
    ):
        return lines
    home, away = tallies.values()
    labels = {
        number: f"{side}: {tallies[number][3] or ''}".strip()
        for side, number in zip(SIDES, tallies, strict=True)
    }
    headline = f"{home[1]} {home[2]}-{away[2]} {away[1]}"
    return [(lines[0][0], headline), *((number, labels.get(number, line)) for number, line in lines)]


def _pair(found: re.Match[str]) -> Score:
    return int(found["h"]), int(found["a"])
