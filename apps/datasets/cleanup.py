"""Receivers of `post_delete`. Signals, because a released game goes with its game and club."""

from apps.datasets.models import Export, Import, ReleasedGame
from apps.footage.models import Video


def delete_exports(instance: ReleasedGame, **signal: object) -> None:
    """A deleted game leaves no copy behind in a zip."""
    Export.objects.filter(release=instance.release_id, split__in=["", instance.split]).delete()


def delete_video_exports(instance: Video, **signal: object) -> None:
    """Nor does a file that its club removed."""
    for game in ReleasedGame.objects.filter(game=instance.game_id).select_related("game").defer("content"):
        if instance.file.name in game.videos:
            Export.objects.filter(release=game.release_id, split__in=["", game.split], videos=True).delete()
            for half in game.game.cache.glob("half-*.mkv"):
                half.unlink(missing_ok=True)


def delete_jobs(instance: Export | Import, **signal: object) -> None:
    """A running job stops when its row is gone."""
    instance.jobs().delete()
