"""Receivers of `post_delete` that remove a row's files. Signals, because rows also go with their parents."""

import shutil
from functools import partial
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import FileField


def delete_folder(instance: Any, **signal: object) -> None:
    """For a model with a `folder` of its own in the media storage."""
    transaction.on_commit(
        partial(shutil.rmtree, Path(settings.MEDIA_ROOT, instance.folder), ignore_errors=True)
    )


def delete_files(instance: Any, **signal: object) -> None:
    for field in instance._meta.fields:
        if isinstance(field, FileField) and (file := getattr(instance, field.name)):
            transaction.on_commit(partial(file.storage.delete, file.name))
