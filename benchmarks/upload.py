"""A very large upload over a connection that keeps dropping: `python -m benchmarks.upload [GB]`.

The file is a generated video followed by padding, made as it is sent, so the disk holds it only once.
The web server's memory after it is compared with its memory after a small upload.
"""

import random
import socket
import struct
import sys
import tempfile
import time
import zlib
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import urlsplit

import psutil

from benchmarks.measure import WORK, Targets
from tests.live import Api, running
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe

BLOCK = 2**20
DROPS = 3


class PaddedVideo:
    """A valid MP4 of any size. No two blocks are alike, so a misplaced one changes the checksum."""

    def __init__(self, video: bytes, blocks: int) -> None:
        self.size = blocks * BLOCK
        self._noise = random.Random(0).randbytes(BLOCK)
        self._first = video + struct.pack(">I4sQ", 1, b"free", self.size - len(video))
        assert len(self._first) <= BLOCK

    def read(self, start: int, end: int) -> Iterator[bytes]:
        for number in range(start // BLOCK, -(-end // BLOCK)):
            head = number.to_bytes(8) if number else self._first
            yield (head + self._noise[len(head) :])[max(start - number * BLOCK, 0) : end - number * BLOCK]


def checksum(blocks: Iterator[bytes]) -> int:
    value = 0
    for block in blocks:
        value = zlib.crc32(block, value)
    return value


def send_until(api: Api, location: str, file: PaddedVideo, stop: int) -> None:
    """Ask where to go on, promise all the rest, and hang up at byte `stop`."""
    offset, server = int(api.head(location).headers["Upload-Offset"]), urlsplit(api.root)
    headers = {
        **api.headers,
        "Host": server.netloc,
        "Content-Type": "application/offset+octet-stream",
        "Content-Length": file.size - offset,
        "Upload-Offset": offset,
    }
    lines = [f"PATCH {location} HTTP/1.1", *(f"{name}: {value!s}" for name, value in headers.items()), "", ""]
    with socket.create_connection((server.hostname, server.port or 80)) as connection:
        connection.sendall("\r\n".join(lines).encode())
        for block in file.read(offset, stop):
            connection.sendall(block)
        connection.shutdown(socket.SHUT_WR)
        connection.recv(1)  # the server has seen the end


def upload(api: Api, file: PaddedVideo) -> None:
    game = api.new_game()
    location = api.begin_upload(game, "match.mp4", file.size)
    for stop in [*sorted(random.Random(1).sample(range(file.size), DROPS)), file.size]:
        send_until(api, location, file, stop)
    api.wait_until_processed(game)
    assert api.rows("videos/", game=game)[0]["status"] == "ready"


def main(gigabytes: float) -> None:
    WORK.mkdir(exist_ok=True)
    targets = Targets()
    with tempfile.TemporaryDirectory(dir=WORK) as scratch, running(Path(scratch)) as platform:
        recipe = Recipe(size=(160, 90), fps=5, period_minutes=(1,), goals=0, single_camera=True, sound=False)
        video, api = Match(recipe).write(Path(scratch, "video.mp4")).read_bytes(), platform.api()
        upload(api, PaddedVideo(video, 100))
        children = psutil.Process(platform.process.pid).children(recursive=True)
        web = max((p for p in children if "gunicorn" in p.cmdline()), key=lambda p: p.memory_info().rss)
        small_mb, cpu_s, started = _peak_mb(web), sum(web.cpu_times()[:2]), time.perf_counter()

        large = PaddedVideo(video, int(gigabytes * 1e9) // BLOCK + 1)
        upload(api, large)
        wall_s = time.perf_counter() - started
        print(
            f"{large.size / 1e9:.1f} GB with {DROPS} dropped connections: {wall_s:.0f} s, "
            f"{sum(web.cpu_times()[:2]) - cpu_s:.0f} s of the web server's CPU, "
            f"peak {_peak_mb(web):.0f} MB ({small_mb:.0f} MB after 0.1 GB)"
        )
        stored = max(Path(scratch).glob("data/media/games/*/videos/*"), key=lambda path: path.stat().st_size)
        with stored.open("rb") as file:
            is_whole = checksum(iter(lambda: file.read(BLOCK), b"")) == checksum(large.read(0, large.size))
        targets.at_least("stored as sent", is_whole, 1)
        targets.at_most("peak memory, large upload over small", _peak_mb(web) / small_mb, 1.25)
    targets.exit()


def _peak_mb(process: psutil.Process) -> float:
    """Linux only."""
    return int(Path(f"/proc/{process.pid}/status").read_text().split("VmHWM:")[1].split()[0]) / 1024


if __name__ == "__main__":
    main(float(sys.argv[1]) if sys.argv[1:] else 20)
