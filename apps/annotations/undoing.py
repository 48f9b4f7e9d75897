from django.db import transaction

from apps.annotations import services, timing
from apps.annotations.history import Author, Stale
from apps.annotations.models import Change
from apps.matches.services import lock
from workers.errors import InputError


@transaction.atomic
def undo(change: Change, by: Author) -> Change:
    """Take a person's change back by a new one, which can be undone in turn."""
    lock(change.game_id)
    if not change.is_by_hand:
        raise InputError(f"This change came from the {change.get_via_display()}. Edit the event instead.")
    if Change.objects.filter(undoes=change).exists():
        raise Stale("This change was undone already.")
    if change.game.changes.filter(via=Change.Via.FILES, pk__gt=change.pk).exists():
        raise InputError("The game's files were moved since, so this change's times no longer hold.")
    (services if change.subject == Change.Subject.EVENT else timing).take_back(change, by)
    return Change.objects.get(undoes=change)
