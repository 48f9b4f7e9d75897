"""Making the workbench's filmstrips. This decodes video, so only a job imports it."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from django.core.files.storage import default_storage
from django.db import transaction
from PIL import Image

from apps.annotations.models import Strip
from apps.annotations.strips import key_of
from apps.footage.models import placed
from apps.matches.models import Game
from apps.matches.services import lock
from workers.errors import InputError
from workers.progress import Progress
from workers.spans import SAME_FRAME_S, Span
from workers.video.atomic import written_atomically
from workers.video.footage import Footage
from workers.video.render import render_clip

PICTURES = 15  # a strip's; workbench-strip.js cuts them apart again
PICTURE_HEIGHT = 90
PROXY_SIDE = 854  # the ball can still be followed in a wide shot


def make_wanted(game: Game, progress: Progress) -> None:
    """Progress is reported between strips only, so a job that has to step back wastes nothing."""
    videos = placed(game)
    wanted = game.strips.filter(footage_key=key_of(videos), status=Strip.Status.WANTED)
    if not wanted.exists():
        return
    footage = Footage([video.path for video in videos], cache=game.cache)
    done = 0
    while strip := wanted.order_by("-rank", "number").first():
        _make(game, strip, footage)
        done += 1
        progress(done / (done + wanted.count()))


def _make(game: Game, strip: Strip, footage: Footage) -> None:
    span = Span(strip.span.start_s, min(strip.span.end_s, footage.duration_s))
    files = [file for file in footage.files if file.span.overlaps(span)]
    stem = f"{game.folder}/workbench/{strip.footage_key}-{strip.number}"
    names = {"pictures": f"{stem}.jpg"}
    first, end = np.searchsorted(footage.frame_times_s, np.array(span) - SAME_FRAME_S)
    made: dict[str, object] = {"frames_s": footage.frame_times_s[first:end].round(3).tolist()}
    try:
        _save_pictures(footage, _picture_times_s(footage, strip.span), _path(names["pictures"]))
        if any(file.info.has_audio for file in files):
            made["loudness_db"] = footage.loudness_db(span=span).round(1).tolist()
        if end > first and not all(file.info.browser_playable for file in files):
            names["proxy"] = f"{stem}.mp4"
            render_clip(footage, [span], _path(names["proxy"]), max_side=PROXY_SIDE)
        made |= {"status": Strip.Status.READY, **names}
    except InputError as error:
        made = {"status": Strip.Status.FAILED, "error": str(error)}
    with transaction.atomic():
        lock(game.pk)
        is_wanted = game.strips.filter(pk=strip.pk).update(**made)
    if not is_wanted or "error" in made:
        for name in names.values():
            default_storage.delete(name)


def _path(name: str) -> Path:
    return Path(default_storage.path(name))


def _picture_times_s(footage: Footage, span: Span) -> list[float]:
    """One time in each equal part of the span: a keyframe's where the part has one, as that costs least."""
    edges_s = np.linspace(*span, PICTURES + 1)
    keys_s = np.append(footage.keyframe_times_s, np.inf)
    next_key_s = keys_s[np.searchsorted(keys_s, edges_s[:-1] - SAME_FRAME_S)]
    return np.where(next_key_s < edges_s[1:] - SAME_FRAME_S, next_key_s, edges_s[:-1]).tolist()


def _save_pictures(footage: Footage, times_s: Sequence[float], out: Path) -> None:
    width, height = footage.file_at(times_s[0]).info.size
    size = (max(1, min(round(PICTURE_HEIGHT * width / height), 4 * PICTURE_HEIGHT)), PICTURE_HEIGHT)
    row = np.hstack([frame.rgb(size) for frame in footage.frames_at(times_s)])
    with written_atomically(out) as partial:
        Image.fromarray(row).save(partial, "JPEG", quality=75)
