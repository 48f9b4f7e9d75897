"""The line that names a match: `Rovers 2-1 United`, `Rovers v United`, `Rovers 1 (Smith 23) United 0`."""

import re
from typing import NamedTuple

from workers.reports.minutes import TICK
from workers.reports.names import likeness
from workers.reports.result import Score

_LONGEST_CHARS = 600  # with both sides' scorers in brackets
_LABEL = re.compile(
    r"^(?:ft|full[- ]?time|final(?: score)?|result|score|match(?: report)?|game|fixture)\b\s*[:–-]?\s*", re.I
)
_TAIL = re.compile(r"\s*(?:[,(]?\s*\b(?:a\.?e\.?t|ft)\b\.?\)?|\((?:ht:? ?)?\d+ ?[-–:] ?\d+\))\s*", re.I)
_INTERVAL = re.compile(r"\b(?:ht|half[- ]?time|agg\w*|pens|penalties)\b", re.I)
_TEAM = r"(?:\d{1,4}\.? )?[^\W\d_][^,;:()\t+@=]{0,50}?"
_SCORERS = r"(?:[^()]|\([^()]*\))*"
_FORMS = [
    re.compile(rf"(?P<home>{_TEAM})\s+(?P<h>[12]?\d)\s?[-–—:]\s?(?P<a>[12]?\d)\s+(?P<away>{_TEAM})"),
    re.compile(
        rf"(?P<home>{_TEAM}) (?:vs?\.?|[-–—]) (?P<away>{_TEAM})[\s,:]+(?P<h>[12]?\d)\s?[-–—:]\s?(?P<a>[12]?\d)",
        re.I,
    ),
    re.compile(rf"(?P<home>{_TEAM}) (?:v|vs\.?|Vs\.?|VS) (?P<away>{_TEAM})(?:\s*(?:[,(]| [-–—] ).*)?"),
]
_COUNTED = re.compile(
    rf"(?P<home>{_TEAM}) (?P<h>\d\d?)(?: \((?P<hs>{_SCORERS})\))?[ ,;–-]+(?P<away>{_TEAM}) (?P<a>\d\d?)(?: \((?P<as>{_SCORERS})\))?\.?"
)


class Headline(NamedTuple):
    teams: tuple[str, str]
    score: Score | None
    scorers: tuple[str, str] = ("", "")


def read_headline(line: str, *, known: tuple[str, str], first: bool) -> Headline | None:
    """`Rovers 2 United 1` could be two scorers: it counts as the `first` of several lines or with `known` teams."""
    if len(line) > _LONGEST_CHARS:
        return None
    line = _TAIL.sub(" ", _LABEL.sub("", line)).strip()
    if _INTERVAL.search(line.partition("(")[0]):
        return None
    if bare := re.fullmatch(r"(\d\d?) ?[-–] ?(\d\d?)", line):
        return Headline(known, (int(bare[1]), int(bare[2])))
    if found := _COUNTED.fullmatch(line):
        score, scorers = (int(found["h"]), int(found["a"])), (found["hs"] or "", found["as"] or "")
        named = any(likeness(found["home"], team) for team in known)
        if (
            named
            or any(re.search(r"[^\W\d].*\d", text) for text in scorers)
            or (first and max(score) < 10 and not any(scorers))
        ):
            return Headline((found["home"], found["away"]), score, scorers)
    if not re.search(rf"\d{TICK}", line):
        for form in _FORMS:
            if found := form.fullmatch(line):
                return Headline(
                    (found["home"], found["away"]),
                    (int(found["h"]), int(found["a"])) if "h" in found.groupdict() else None,
                )
    return None
