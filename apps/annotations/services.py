"""Who may write what into an event: a person outranks a report, and both outrank the pipeline."""

import math
from collections.abc import Iterable, Sequence
from typing import Any, cast

from django.db import transaction

from apps.annotations.models import Event
from apps.matches.models import Game, Player
from apps.matches.services import lock, reprocess
from workers.errors import InputError
from workers.timeline import events as timeline

MAX_EVENTS = 2000  # SoccerNet-v2, with every throw-in, has about 220 a game
SAME_EVENT_S = 45  # how far better evidence may move an event found in the video


@transaction.atomic
def save_edit(event: Event, **changes: Any) -> Event:
    """Store a person's new event or changes to one, and have its clip cut."""
    game = lock(event.game_id)
    if event.pk and changes:
        event.refresh_from_db()  # the pipeline may have written since the caller read it
    elif not event.pk:
        check_room(game, 1)
    for name, value in changes.items():
        setattr(event, name, value)
    event.edited_fields = sorted({*event.edited_fields, *changes})
    event.version += bool(event.pk)
    show_claim(event)
    link_players(game, [event])
    event.save()
    reprocess(game)
    return event


def confirm(event: Event) -> Event:
    """A person agrees with the pipeline's best guess."""
    if event.video_s is None:
        raise InputError("This event has no time yet. Find it in the video and set its time.")
    return save_edit(event, tagged_s=event.video_s, rejected=False)


@transaction.atomic
def remove(event: Event) -> None:
    """A tag goes. Any other event stays as rejected, or the next import or analysis would bring it back."""
    if event.source == Event.Source.PERSON:
        game = lock(event.game_id)
        event.delete()
        reprocess(game)
    else:
        save_edit(event, rejected=True)


def check_room(game: Game, new: int) -> None:
    if game.events.count() + new > MAX_EVENTS:
        raise InputError(f"A game can have at most {MAX_EVENTS} events.")


def show_claim(event: Event) -> None:
    """Until the pipeline has run, an event shows what was said of it."""
    if event.tagged_s is not None:
        event.video_s = event.window_start_s = event.window_end_s = event.tagged_s
        event.confidence, event.needs_review = 1, False
    elif event.reported_minute is not None:
        event.minute, event.added = event.reported_minute, event.reported_added


def link_players(game: Game, events: Iterable[Event]) -> None:
    """Link each event to the one player of its side whose name or shirt number it gives."""
    squads = list(Player.objects.filter(team__in=[game.home_id, game.away_id]))
    for event in events:
        teams = {game.home_id, game.away_id}
        if event.side:
            own = {game.home_id if event.side == Event.Side.HOME else game.away_id}
            teams = teams - own if event.detail == Event.Detail.OWN_GOAL else own
        name = event.player_name.casefold().removeprefix("#")
        fitting = [p for p in squads if p.team_id in teams and name in (p.name.casefold(), str(p.number))]
        event.player = fitting[0] if len(fitting) == 1 else None


def claim_of(event: Event, key: str) -> timeline.Claim:
    return timeline.Claim(
        kind=event.kind,
        key=key,
        video_s=event.video_s if event.rejected else event.tagged_s,
        minute=event.reported_minute,
        added=event.reported_added,
        period=event.reported_period,
        side=cast(timeline.Side, event.side) or None,
        player=event.player_name,
        rejected=event.rejected,
        clock_s=event.reported_clock_s,
    )


def _is_claimed(event: Event) -> bool:
    said = event.rejected or event.tagged_s is not None or event.reported_minute is not None
    return said or event.source != Event.Source.VIDEO


def claims(game: Game) -> tuple[timeline.Claim, ...]:
    """All that people and the report say of the game, keyed by event id."""
    return tuple(claim_of(event, str(event.pk)) for event in game.events.order_by("pk") if _is_claimed(event))


def store_findings(game: Game, findings: Sequence[timeline.Event]) -> list[Event]:
    """Write the pipeline's events into the game's, and return the row of each."""
    known = {str(event.pk): event for event in game.events.all()}
    found_before = [event for event in known.values() if not _is_claimed(event)]
    rows = []
    for finding in findings:
        row = known[finding.key] if finding.key else _take_same(found_before, finding)
        row = row or Event(game=game, source=Event.Source.VIDEO)
        if row.source == Event.Source.VIDEO and not row.edited:
            row.kind, row.side = finding.kind, finding.side or ""
        row.video_s = finding.video_s
        row.window_start_s, row.window_end_s = finding.window or (None, None)
        row.period, row.minute, row.added = finding.period, finding.minute, finding.added
        row.confidence, row.needs_review = finding.confidence, finding.needs_review
        row.reasons = list(finding.reasons)
        row.save()
        rows.append(row)
    for row in found_before:
        if row.edited:
            row.needs_review = True
            row.reasons = ["The video alone no longer shows this event. Confirm it or remove it."]
            row.save()
        else:
            row.delete()
    return rows


def _take_same(rows: list[Event], finding: timeline.Event) -> Event | None:
    """Remove and return the row that an earlier analysis made for this event, so that its id lasts."""

    def distance_s(row: Event) -> float:
        if row.video_s is None or finding.video_s is None or not (row.edited or row.kind == finding.kind):
            return math.inf
        return abs(row.video_s - finding.video_s)

    row = min(rows, key=distance_s, default=None)
    if row is None or distance_s(row) > SAME_EVENT_S:
        return None
    rows.remove(row)
    return row
