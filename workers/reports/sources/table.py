"""A club's own table, as CSV or xlsx: a row for each event, under headings such as minute, event, team, player."""

import re
from dataclasses import replace

from workers.reports.columns import is_header, read_seconds, roles
from workers.reports.document import Document
from workers.reports.headlines import Headline, read_headline
from workers.reports.minutes import LAST_MINUTE, PERIOD_ENDS, read_minute
from workers.reports.names import fold, side_of
from workers.reports.result import SIDES, Incident, Match
from workers.reports.scores import credit_own_goals
from workers.reports.sheets import HEADER_ROWS, Row, Sheet, delimited_sheet, workbook_sheets
from workers.reports.words import Meaning, goal_detail, is_no_event, meaning
from workers.timeline.kinds import CARDS, KINDS

_COLUMNS_ADVICE = "give it the columns minute (or video time), event, team and player"
_BLANKS = {"-", "–", "—", "?", "n/a", "#n/a", "null", "none", "nan"}
_PERIODS = {"first": 1, "second": 2, "et1": 3, "et2": 4}
_SHORTEST_GAME_S = 4 * 60  # a game's times in hours and minutes, read as minutes and seconds, stay under this


class _Unclear(Exception):
    """A row gives no event; the message says why."""


def recognises(document: Document) -> bool:
    return document.is_zip or (
        not document.is_json and not document.is_markup and delimited_sheet(document, is_header) is not None
    )


def read(document: Document) -> list[Match]:
    sheets = workbook_sheets(document) if document.is_zip else [delimited_sheet(document, is_header)]
    matches = []
    for sheet in filter(None, sheets):
        if any(is_header(row.cells) for row in sheet.rows[:HEADER_ROWS]) and (
            found := _read_sheet(document, sheet, alone=len(sheets) == 1)
        ):
            matches += found
        elif sheet.rows and len(sheets) > 1:
            document.warn(f"The sheet “{sheet.name}” has no table of events and was not read.")
    if not any(match.events for match in matches):
        cause = (
            f"none of its rows is an event. {str(document.skipped[0]).rstrip('.')}"
            if document.skipped
            else f"it has no rows of events; {_COLUMNS_ADVICE}"
        )
        raise document.refuse(cause)
    return matches


def _read_sheet(document: Document, sheet: Sheet, *, alone: bool) -> list[Match]:
    top = max(
        range(min(len(sheet.rows), HEADER_ROWS)),
        key=lambda at: (is_header(sheet.rows[at].cells), len(roles(sheet.rows[at].cells))),
    )
    header = sheet.rows[top].cells
    columns = roles(header)
    lists_scorers = "player" in columns and "scorer" in fold(header[columns["player"]])
    lacks = (
        "minute"
        if not columns.keys() & {"minute", "time", "video"}
        else "event"
        if "event" not in columns and not lists_scorers
        else ""
    )
    if lacks:
        if alone:
            raise document.refuse(
                f"its header ({', '.join(filter(None, header))}) has no {lacks} column; {_COLUMNS_ADVICE}"
            )
        return []
    rows = [
        row for row in sheet.rows[top + 1 :] if row.cells != header and re.search(r"\w", "".join(row.cells))
    ]
    records = [{role: _cell(row, column) for role, column in columns.items()} for row in rows]
    clocks, videos = _times(document, records)
    title = _title(document, sheet, top)
    games: dict[tuple[str, ...], list[Incident]] = {}
    game = ("", "", "", "")
    sides = _sides_by_name(records)
    for row, record, clock_s, video_s in zip(rows, records, clocks, videos, strict=True):
        try:
            if (
                any(row.cells[len(header) :])
                and row.cells[columns.get("minute", 0)].isdigit()
                and row.cells[columns.get("minute", 0) + 1].isdigit()
            ):
                raise _Unclear("it has more cells than the header")
            event = _incident(record, clock_s, video_s, "goal" if "event" not in columns else "")
        except _Unclear as unclear:
            document.skip(", ".join(filter(None, row.cells)), str(unclear), row.number)
            continue
        # A match is often named on its first row alone.
        named = tuple(record.get(role, "") for role in ("home", "away", "match", "date"))
        game = tuple(new or old for new, old in zip(named, game, strict=True))
        games.setdefault(game, []).append(event)
    return [
        _match(document, game, events, title if len(games) == 1 else None, sides)
        for game, events in games.items()
    ]


def _cell(row: Row, column: int) -> str:
    text = row.cells[column] if column < len(row.cells) else ""
    return "" if text.lower() in _BLANKS else text


def _title(document: Document, sheet: Sheet, top: int) -> Headline | None:
    """The match that a row above the header, or the sheet's name, speaks of."""
    title = read_headline(sheet.name, known=document.teams, first=False)
    teams = ["", ""]
    for row in sheet.rows[:top]:
        cells = list(filter(None, row.cells))
        text = " ".join(cells)
        labelled = re.fullmatch(r"(?i)(home|away)(?: team)?:? (.+)", text)
        if found := read_headline(text, known=document.teams, first=False) or read_headline(
            cells[0], known=document.teams, first=False
        ):
            title = found
        elif labelled:
            teams[labelled[1].lower() == "away"] = labelled[2]
        elif not text.lower().startswith("sep="):
            document.skip(text, "it is above the header", row.number)
    return Headline((teams[0], teams[1]), title.score if title else None) if all(teams) else title


def _times(
    document: Document, records: list[dict[str, str]]
) -> tuple[list[float | None], list[float | None]]:
    """Each row's match clock and video time. A column called just "time" becomes the minute, if it holds minutes."""
    for record in records:
        if "minute" not in record and "time" in record:
            if re.fullmatch(r"\d+:\d\d\S*", record["time"]) and "video" not in record:
                raise document.refuse(
                    f"{record['time']} in the column “time” could be the match clock or a place in the video; "
                    "rename the column to “match time” or “video time”"
                )
            record["minute"] = record["time"]
    minutes = [record.get("minute", "") for record in records]
    clocks = read_seconds([text if ":" in text else "" for text in minutes])
    given = [seconds for seconds in clocks if seconds is not None]
    if given and max(given) < _SHORTEST_GAME_S and all(text.count(":") < 2 for text in minutes):
        example = next(text for text in minutes if ":" in text)
        raise document.refuse(
            f"the minute {example} could be hours and minutes or minutes and seconds; write minutes as 38 or 45+1"
        )
    if given and all(seconds % 60 == 0 for seconds in given):  # whole minutes, formatted as times
        for record, seconds in zip(records, clocks, strict=True):
            if seconds is not None:
                record["minute"] = str(round(seconds / 60))
        clocks = [None] * len(records)
    return clocks, read_seconds([record.get("video", "") for record in records])


def _incident(record: dict[str, str], clock_s: float | None, video_s: float | None, kind: str) -> Incident:
    told = _meaning(record.get("event") or kind, record.get("detail", ""))
    period = _period(record.get("period", ""))
    minute, added = _minute(record, clock_s, period)
    if minute is None and video_s is None:
        raise _Unclear(
            f"“{record['video']}” is no video time (write seconds or H:MM:SS)"
            if record.get("video")
            else "it has no minute or video time"
        )
    player, detail = record.get("player", ""), told.detail
    if told.kind == "substitution":
        player = record.get("player_on") or player
    if (
        (noted := re.fullmatch(r"(.*?) ?\(([^()]*)\)", player))
        and told.kind == "goal"
        and goal_detail(noted[2])
    ):
        player, detail = noted[1], goal_detail(noted[2])
    return Incident(
        told.kind,
        minute,
        added,
        side=side_of(record.get("side", ""), ("", "")),
        player=player,
        detail=detail,
        player_out=record.get("player_out", "") if told.kind == "substitution" else "",
        team=record.get("team") or record.get("side", ""),
        period=period,
        clock_s=clock_s,
        video_s=video_s,
    )


def _meaning(event: str, note: str) -> Meaning:
    told = meaning(event)
    if re.search(r"shoot ?out|\bpso\b", fold(f"{event} {note}")):
        raise _Unclear("a shoot-out kick is not a goal")
    if told is None:
        kinds = ", ".join(kind.replace("_", " ") for kind in KINDS)
        raise _Unclear(f"“{event}” is no kind of event (use {kinds})" if event else "it names no event")
    refined = meaning(f"{event} {note}") or meaning(f"{note} {event}") if note else None
    if told.kind == "goal" and refined is None and is_no_event(note) and len(note.split()) <= 4:
        raise _Unclear(f"its note ({note}) suggests that it is no goal")
    if told.kind in CARDS and refined is None and (card := meaning(note)) and card.kind == "second_yellow":
        return card
    return refined or told


def _minute(record: dict[str, str], clock_s: float | None, period: int | None) -> tuple[int | None, int]:
    text = record.get("minute", "")
    if clock_s is not None and clock_s < LAST_MINUTE * 60:
        return int(clock_s // 60) + 1, 0
    if not text:
        return None, 0
    if fold(text) in ("ht", "half time"):
        return PERIOD_ENDS[0] + 1, 0
    extra = re.sub(r"[.,]0+$", "", record.get("added", "").lstrip("+"))
    minute = read_minute(text)
    if minute is None:
        raise _Unclear(f"“{text}” is no minute (write 38 or 45+1)")
    return minute[0], minute[1] or (int(extra) if re.fullmatch(r"\d\d?", extra) else 0)


def _period(text: str) -> int | None:
    words = fold(text).replace(" ", "")
    if re.search(r"shootout|pso|^pens?$|penalties|^5$", words):
        raise _Unclear("a shoot-out kick is not a goal")
    number = re.fullmatch(r"[hpq]?([1-4])(?:0|st|nd|rd|th)?(?:h|half|period)?", words)
    return int(number[1]) if number else _PERIODS.get(words.removesuffix("half"))


def _sides_by_name(records: list[dict[str, str]]) -> tuple[str, str]:
    """The teams' names, in a table that has both a side and a team column."""
    names = [
        {r["team"] for r in records if r.get("team") and side_of(r.get("side", ""), ("", "")) == side}
        for side in SIDES
    ]
    home, away = (found.pop() if len(found) == 1 else "" for found in names)
    return home, away


def _match(
    document: Document,
    game: tuple[str, ...],
    events: list[Incident],
    title: Headline | None,
    sides: tuple[str, str],
) -> Match:
    home, away, label, date = game
    title = read_headline(label, known=document.teams, first=False) or title
    teams = (
        (home, away) if home and away else title.teams if title else sides if all(sides) else document.teams
    )
    placed = []
    for event in events:
        side = event.side or side_of(event.team, teams)
        placed.append(replace(event, side=side, team="" if side else event.team))
    match = Match(*teams, title.score if title else None, tuple(placed), date=date)
    if match.score is None and any(event.detail == "own_goal" and event.side for event in placed):
        match = replace(
            match, warnings=("An own goal counts for the team written beside it, not against it.",)
        )
    return credit_own_goals(match)
