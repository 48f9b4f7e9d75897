"""Receiving a video in pieces."""

import fcntl
import os
import shutil
import uuid
from collections.abc import Callable

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from apps.footage.models import Video
from apps.matches.models import Game
from apps.matches.services import enqueue_for, lock
from workers.errors import InputError

MAX_FILES = 200  # an action camera starts a new file every few minutes
BLOCK_BYTES = 2**20
SPARE_BYTES = 2**28  # left free for the database, which often shares the disk


class TooLarge(InputError):
    pass


class WrongOffset(Exception):
    """The sender's idea of how much has arrived is out of date."""


@transaction.atomic
def begin(game: Game, name: str, size: int, fingerprint: str = "") -> Video:
    """A new upload, or the game's upload of the same file, to go on with."""
    game = lock(game.pk)
    same = game.videos.filter(fingerprint=fingerprint, size=size).exclude(status=Video.Status.FAILED)
    if fingerprint and (video := same.first()):
        return video
    if size == 0:
        raise InputError(f"{name}: the file is empty. Copy it from the camera again.")
    if size > settings.MAX_VIDEO_BYTES:
        raise TooLarge(f"{name}: it is over the limit of {settings.MAX_VIDEO_BYTES / 1e9:g} GB a file.")
    if size > shutil.disk_usage(settings.DATA_DIR).free - SPARE_BYTES:
        raise TooLarge(f"{name}: the server has no room for {size / 1e9:.1f} GB. Ask its admin to free some.")
    if game.videos.count() >= MAX_FILES:
        raise InputError(f"{name}: a game can have at most {MAX_FILES} files.")
    video = Video.objects.create(
        game=game,
        position=game.videos.aggregate(last=Max("position", default=0))["last"] + 1,
        name=name,
        size=size,
        fingerprint=fingerprint,
        file=f"{game.folder}/videos/{uuid.uuid4().hex}",
    )
    video.path.parent.mkdir(parents=True, exist_ok=True)
    video.path.touch(mode=0o600)
    return video


def append(video: Video, offset: int, read: Callable[[int], bytes]) -> int:
    """Write what `read` gives at `offset`, which must be the file's end, and return the new end.

    The lock is held for one block at a time. A request that hangs on a dead connection therefore keeps
    nobody waiting, and fails at its next block if its sender has gone on over a new connection.
    """
    if offset != video.received:
        raise WrongOffset
    with video.path.open("r+b") as file:
        while offset < video.size and (block := read(min(BLOCK_BYTES, video.size - offset))):
            fcntl.flock(file, fcntl.LOCK_EX)
            if file.seek(0, 2) != offset:
                raise WrongOffset
            file.write(block)
            file.flush()
            fcntl.flock(file, fcntl.LOCK_UN)
            offset += len(block)
    return offset


def finish_if_whole(video: Video) -> None:
    if video.status != Video.Status.UPLOADING or video.received < video.size:
        return
    with video.path.open("rb") as file:
        os.fsync(file)  # the uploader is about to hear that the file is safe
    with transaction.atomic():
        if Video.objects.filter(pk=video.pk, status=Video.Status.UPLOADING).update(
            status=Video.Status.CHECKING
        ):
            enqueue_for(video.game, "probe", video.pk)
