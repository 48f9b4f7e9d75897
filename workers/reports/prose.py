"""Cards, changes and goals in Flashscore's English commentary, whose sentences come from stock phrases.

The player that a line is about is followed by their team in brackets; other people have no brackets.
"""

import re
from typing import NamedTuple

from workers.reports.names import PARTICLE
from workers.reports.result import Detail

_PARTICLE = rf"(?:(?:{PARTICLE.pattern}) |d['’])"
_WORD = r"(?:[A-Z][a-z]?\.(?=[ A-Z])|Jr\.|[^\W\d_a-z][\w'’-]*)"
_NAME = re.compile(
    rf"(?<![\w'’-]){_WORD}(?: {_PARTICLE}{{0,3}}{_WORD}){{0,6}}(?: \((?P<team>[^()]{{1,40}})\))?"
)
# Capitalised only because a sentence starts with them.
_OPENER = re.compile(
    "An?|After|Forced|Goal|Half-time|He|His|Problems|Referee|Substitution|The|There|This|We|"
    "(Here|It|That|Today)('s)?"
)
_COMES_ON = re.compile(
    r"(?:replaced by (?:the fresh legs of )?|makes way for |comes off for |sends on |him with )@"
    r"|(?:orders|instructions|a chance) to @|sends @ on\b|^(?:.*subst?itution\. )?@ for #\.?$|@ in,"
    r"|@ (?:is |has |will |will be )?(?:replac(?:e|es|ing)\b(?! him with)|replaced #"
    r"|(?:comes?|coming) on(?:to)?\b|on for|brought on|joins the action|ready to enter|receives a signal)"
)
_MANAGES = re.compile(
    r" (?:decide[sd]|has decided|has made|prepares|makes an? |is forced|gives|sends|issues|probably)"
    r"| replaces him with"
)
# Cards that are only threatened, feared, reviewed or spared.
_NO_CARD = re.compile(
    r"could give him|no caution|will get a yellow card if|didn't issue|possibl[ey]|upheld|has confirmed"
    r"|(?:could|would|may|might) (?:result in|be a)|looks like .* saw red|looks like he.ll be"
    r"|due to (?:a )?red|reaction to a red|sticks to his original|red card for .* stands"
)
_RED_SPARED = re.compile(
    r"(?:could|should) (?:\w+ ){0,5}(?:sent off|a (?:straight )?red)"
    r"|not (?:being sent off|receiving a red)|any booking"
)
_RED = re.compile(
    r"(?i:\b(?:a|the|straight|deserved|harsh|obvious) red\b|\bred card)|sen(?:t|ding).off|marching orders"
    r"|sends? (?:him|[A-Z][^.()]{1,40} \([^()]+\)) off\b(?! the (?:left|right|post|bar|cross))"
    r"|dismiss(?:ed|es him)|told to leave the pitch"
)
_YELLOW = re.compile(r"yellow|\bcaution|\bbook(?:s|ed|ing)?\b|notebook", re.I)
_SECOND = re.compile(
    r"second (?:yellow|one|caution|time|booking)|it's his second|another yellow|two yellow|told to leave"
)
_RED_WITHDRAWN = re.compile(
    r"red card .*(?:cancelled|reduced|downgraded|overturned|rescinded)"
    r"|reverses his original red|changes the colour of the card"
)
_UPGRADED = re.compile(r"yellow (?:card )?is cancelled|overturned that yellow")
_SCORES = re.compile(
    r"^(?:Go+al\b|GOAL\b|What a goal|It.s (?:a goal|in the back of the net))"
    r"|\b(?:makes it|score is(?: now)?) \d+:\d"
)
_TAKEN_BACK = re.compile(r"disallow|ruled out|no,? wait|offside", re.I)
_PENALTY = re.compile(r"\bpenalty\b(?! (?:area|box|spot))|spot.kick|from the (?:penalty )?spot")
_OWN_GOAL = re.compile(r"\bown (?:goal|net|keeper)", re.I)


class Person(NamedTuple):
    name: str
    team: str
    start: int
    end: int


class Card(NamedTuple):
    kind: str | None
    replaces: bool = False  # whether a review has withdrawn the player's last card


def people(text: str) -> list[Person]:
    found = []
    for name in _NAME.finditer(text):
        words = name[0].partition(" (")[0].split()
        words = words[1:] if _OPENER.fullmatch(words[0]) else words
        if words:
            found.append(Person(" ".join(words), name["team"] or "", name.start(), name.end()))
    return found


def change(text: str) -> tuple[Person, Person] | None:
    """Who comes on and who goes off, when the line tells of a substitution."""
    named = people(text)
    for arriving in named:
        # The line with this person as @ and everyone else as #.
        marked, position = "", 0
        for person in named:
            marked += text[position : person.start] + ("@" if person is arriving else "#")
            position = person.end
        if _COMES_ON.search(marked + text[position:]):
            others = [p for p in named if p is not arriving and (p.team or not _manages(text, p))]
            leaving = next((p for p in others if p.team), others[0] if others else None)
            if leaving and (arriving.team or leaving.team):
                return arriving, leaving
    return None


def _manages(text: str, person: Person) -> bool:
    return bool(_MANAGES.match(text, person.end)) or text.endswith("Problems for ", 0, person.start)


def card(text: str) -> Card | None:
    text = _RED_SPARED.sub(
        "", ". ".join(part for part in re.split(r"(?<=[.!?]) ", text) if not _NO_CARD.search(part))
    )
    if _RED_WITHDRAWN.search(text):
        return Card("yellow" if "yellow" in text else None, replaces=True)
    if _UPGRADED.search(text):
        return Card("red", replaces=True)
    if _YELLOW.search(text):
        return Card("second_yellow" if _SECOND.search(text) or _RED.search(text) else "yellow")
    return Card("red") if _RED.search(text) else None


def sounds_like_goal(text: str) -> bool:
    return bool(_SCORES.search(text)) and not _TAKEN_BACK.search(text)


def goal_detail(text: str) -> Detail | None:
    return "own_goal" if _OWN_GOAL.search(text) else "penalty" if _PENALTY.search(text) else None
