"""Receivers of `post_delete`. Signals, because a released game goes with its game and club."""

from apps.datasets.models import Export, Import, ReleasedGame


def delete_exports(instance: ReleasedGame, **signal: object) -> None:
    """A deleted game leaves no copy behind in a zip."""
    Export.objects.filter(release=instance.release_id, split__in=["", instance.split]).delete()


def delete_jobs(instance: Export | Import, **signal: object) -> None:
    """A running job stops when its row is gone."""
    instance.jobs().delete()
