"""Generated videos, and getting them into a game the way a client does."""

import functools
import tempfile
from pathlib import Path

from django.conf import settings

from tests.live import tus_metadata
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe

TUS = {"Tus-Resumable": "1.0.0"}


@functools.cache
def one_camera_video(seed=1):
    """About 80 s of play with no clock and no cuts, small enough to process in a moment."""
    recipe = Recipe(seed, size=(160, 90), fps=10, period_minutes=(1,), goals=0, single_camera=True)
    return Match(recipe).write(Path(tempfile.mkdtemp(dir=settings.DATA_DIR), f"camera-{seed}.mp4"))


def begin(client, game, name, size, **metadata):
    headers = {
        "Upload-Length": str(size),
        "Upload-Metadata": tus_metadata(game=game.pk, filename=name, **metadata),
    }
    return client.post("/api/v1/uploads/", headers=TUS | headers)


def send(client, location, offset, body):
    headers = TUS | {"Upload-Offset": str(offset)}
    return client.patch(location, body, content_type="application/offset+octet-stream", headers=headers)


def upload(client, game, path):
    """The id of the new video."""
    location = begin(client, game, path.name, path.stat().st_size)["Location"]
    assert send(client, location, 0, path.read_bytes()).status_code == 204
    return int(location.split("/")[-2])
