"""People's corrections of a game's clock: kick-offs and syncs. Events known by their minute follow."""

from collections.abc import Collection
from typing import Any

from django.db import transaction

from apps.annotations import history
from apps.annotations.history import NOBODY, Author, Stale
from apps.annotations.models import Change, Sync
from apps.matches import services as games
from apps.matches.models import Game, Period
from workers.errors import InputError

MAX_SYNCS = 100  # a recording that was paused at every long stoppage has a few dozen


def _own_kickoff_s(game: Game, number: int) -> float | None:
    period = game.periods.filter(number=number, source=Period.Source.PERSON).first()
    return period.kickoff_s if period else None


def check_kickoff(game: Game, number: int, seen_s: float | None) -> None:
    """Lock the game, and refuse unless the kick-off that a person set is still `seen_s`, or still none."""
    games.lock(game.pk)
    if _own_kickoff_s(game, number) != seen_s:
        period = game.periods.filter(number=number).first()
        raise history.changed_meanwhile(period or Period(game=game, number=number))


@transaction.atomic
def set_kickoff(
    game: Game, number: int, kickoff_s: float | None, *, by: Author = NOBODY, **note: Any
) -> Period:
    """A person's kick-off, which outranks the clock's. None goes back to the one that the clock tells."""
    games.lock(game.pk)
    before_s = _own_kickoff_s(game, number)
    period = Period(game=game, number=number)
    if kickoff_s is None:
        game.periods.filter(number=number).delete()
    else:
        period.kickoff_s = kickoff_s
        period.clean()  # under the lock, since the other kick-offs may have moved
        period, _ = game.periods.update_or_create(
            number=number, defaults={"kickoff_s": kickoff_s, "source": Period.Source.PERSON}
        )
    games.reprocess(game)
    if kickoff_s != before_s:
        history.record(period, by, {"kickoff_s": before_s}, {"kickoff_s": kickoff_s}, **note)
    return period


@transaction.atomic
def add_sync(
    sync: Sync, *, by: Author = NOBODY, seen_ids: Collection[int] | None = None, **note: Any
) -> Sync:
    """Syncs add up, so with `seen_ids` one is refused when another person has just corrected the game."""
    game = games.lock(sync.game_id)
    ids = set(game.syncs.values_list("pk", flat=True))
    if seen_ids is not None and set(seen_ids) != ids:
        raise Stale("The sync of this game was changed meanwhile. Nothing was saved: look at it again.")
    if len(ids) >= MAX_SYNCS:
        raise InputError(f"A game can have at most {MAX_SYNCS} syncs.")
    sync.save()
    history.record(sync, by, {}, {"from_s": sync.from_s, "shift_s": sync.shift_s}, **note)
    games.reprocess(game)
    return sync


@transaction.atomic
def remove_sync(game: Game, sync_id: int, *, by: Author = NOBODY, **note: Any) -> None:
    games.lock(game.pk)
    if not (sync := game.syncs.filter(pk=sync_id).first()):
        raise Stale("This sync was removed meanwhile.")
    history.record(sync, by, {"from_s": sync.from_s, "shift_s": sync.shift_s}, {}, **note)
    sync.delete()
    games.reprocess(game)


def take_back(change: Change, by: Author) -> None:
    """Undo a change of a kick-off or sync. The caller locks the game."""
    game = change.game
    if change.subject == Change.Subject.KICKOFF:
        check_kickoff(game, change.subject_id, change.after["kickoff_s"])
        set_kickoff(game, change.subject_id, change.before["kickoff_s"], by=by, undoes=change)
    elif change.after:
        remove_sync(game, change.subject_id, by=by, undoes=change)
    else:
        add_sync(Sync(pk=change.subject_id, game=game, **change.before), by=by, undoes=change)
