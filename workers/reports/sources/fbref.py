"""FBref's match report page."""

import re
from typing import TYPE_CHECKING

from workers.reports.document import Document, classes_of, text_of
from workers.reports.minutes import read_minute
from workers.reports.result import Detail, Incident, Match, Score
from workers.reports.scores import read_score, scoring_side

if TYPE_CHECKING:
    from selectolax.lexbor import LexborNode

_ICONS: dict[str, tuple[str, Detail | None]] = {
    "goal": ("goal", None),
    "penalty_goal": ("goal", "penalty"),
    "own_goal": ("goal", "own_goal"),
    "yellow_card": ("yellow", None),
    "yellow_red_card": ("second_yellow", None),
    "red_card": ("red", None),
    "substitute_in": ("substitution", None),
}
_NO_EVENTS = {"penalty_miss", "penalty_shootout_goal", "penalty_shootout_miss"}


def recognises(document: Document) -> bool:
    # The publisher's sites for other sports have a score box too, but no squads.
    return document.has_markup("scorebox") and len(_teams(document)) == 2


def _teams(document: Document) -> list[str]:
    return [text_of(link) for link in document.html.css('.scorebox strong a[href*="/squads/"]')][:2]


def read(document: Document) -> list[Match]:
    page = document.html
    home, away = _teams(document)
    score = _pair(page.css(".scorebox .score"))
    date = page.css_first(".scorebox [data-venue-date]")
    remarks = [text for node in page.css(".scorebox_meta > div") if (text := text_of(node)).startswith("*")]
    events = []
    running = (0, 0)
    for row in page.css("#events_wrap .event"):
        shown = read_score(text_of(row.css_first("small span")))
        if event := _incident(document, row, running, shown):
            events.append(event)
        running = shown or running
    return [
        Match(
            home,
            away,
            score,
            tuple(events),
            shootout=_pair(page.css(".scorebox .score_pen")),
            finished=score is not None,
            date=(date.attributes["data-venue-date"] or "") if date else "",
            warnings=tuple(f"The page says: {remark.strip('*. ')}." for remark in remarks),
        )
    ]


def _pair(nodes: "list[LexborNode]") -> Score | None:
    return read_score("-".join(text_of(node).strip("*") for node in nodes))


def _incident(document: Document, row: "LexborNode", before: Score, after: Score | None) -> Incident | None:
    icon = row.css_first(".event_icon")
    name = next((name for name in classes_of(icon) if name != "event_icon"), "")
    if name in _NO_EVENTS:
        return None
    printed = re.match(r"[\d+ ]*(?=\D|$)", text_of(row.css_first("div.event > div")))
    minute = read_minute(printed[0]) if printed else None
    if name not in _ICONS or minute is None:
        document.skip(text_of(row), "it has no minute" if name in _ICONS else "this kind of row is not known")
        return None
    kind, detail = _ICONS[name]
    who = row.css_first(".event_icon + div > div") or row.css_first(".event_icon + div")
    credited = scoring_side(before, after) if detail == "own_goal" and after else None
    return Incident(
        kind,
        *minute,
        side=credited or ("home" if "a" in classes_of(row) else "away"),
        player=text_of(who),
        detail=detail,
        player_out=text_of(row.css_first("small a")) if kind == "substitution" else "",
        staff=kind not in ("goal", "substitution") and who is not None and who.css_first("a") is None,
    )
