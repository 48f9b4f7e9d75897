"""Tiny films at 25 frames a second, as arrays [frame, row, column, colour], with what a director can do."""

from dataclasses import dataclass

import cv2
import numpy as np

from workers.shots.finder import find_shots
from workers.spans import Span

FPS = 25
WIDTH, HEIGHT = 96, 54


@dataclass
class Still:
    video_s: float
    pixels: np.ndarray

    def rgb(self, size):
        return cv2.resize(self.pixels, size, interpolation=cv2.INTER_AREA)


class Film:
    """A `FrameSource`, as far as the shot detector uses one."""

    def __init__(self, frames, times_s=None):
        self.pictures = np.clip(frames, 0, 255).astype(np.uint8)
        self.frame_times_s = np.arange(len(frames)) / FPS if times_s is None else times_s
        self.duration_s = float(self.frame_times_s[-1]) + 1 / FPS

    def frames(self, start_s=0.0, end_s=None):
        span = Span(start_s, self.duration_s if end_s is None else end_s)
        for video_s, pixels in zip(self.frame_times_s.tolist(), self.pictures, strict=True):
            if span.holds(video_s):
                yield Still(video_s, pixels)

    def frames_at(self, times_s):
        for video_s in times_s:
            yield Still(video_s, self.pictures[np.searchsorted(self.frame_times_s, video_s - 1e-6)])


def shots_of(frames, **options):
    return find_shots(Film(frames), **options).shots


def in_frames(spans):
    return np.rint(np.array(spans) * FPS).astype(int).tolist()


def _panorama(seed):
    """Stands, boards and a pitch with players, from a camera that the seed places."""
    random = np.random.default_rng(seed)
    picture = np.empty((HEIGHT + 12, 4 * WIDTH, 3), np.float32)
    picture[:] = np.array([70, 125, 50]) + random.uniform(-18, 18, 3)
    horizon, player = 8 + seed % 3 * 16 + random.integers(5), 2 + seed % 2 * 4
    picture += cv2.resize(random.normal(0, 7, (6, 40, 3)).astype(np.float32), picture.shape[1::-1])
    crowd = random.uniform(30, 120, 3) + random.normal(0, 30, (horizon // 3, 4 * WIDTH // 3, 1))
    picture[:horizon] = cv2.resize(crowd, (4 * WIDTH, horizon))
    picture[horizon : horizon + 3] = random.uniform(40, 200, 3)
    for x, y in random.integers((0, horizon), picture.shape[1::-1], (120 // player, 2)).tolist():
        shirt = (230, 230, 230) if x % 2 else (190, 30, 40)
        cv2.ellipse(picture, (x, y), (player // 2, player + 1), 0, 0, 360, shirt, -1)
    return picture


def shot(seed, count, speeds=0.6, shake=0.0):
    """`speeds` is the pan in pixels a frame: one number, or one for each frame. Fast pans blur."""
    panorama, random = _panorama(seed), np.random.default_rng(seed)
    speeds = np.broadcast_to(speeds, count)
    frames = []
    for left, speed in zip(np.cumsum(speeds), speeds, strict=True):
        x, y = np.array([left, 6]) + random.uniform(-shake, shake, 2)
        move = np.array([[1, 0, -x], [0, 1, -y]])
        frame = cv2.warpAffine(panorama, move, (WIDTH, HEIGHT), borderMode=cv2.BORDER_WRAP)
        frames.append(cv2.blur(frame, (1 + int(speed / 2), 1)))
    return np.stack(frames) + random.normal(0, 1, (count, HEIGHT, WIDTH, 1)).astype(np.float32)


def cut(*parts):
    return np.concatenate(parts)


def dissolve(old, new, count):
    """The last `count` frames of one mixed with the first of the other."""
    share = (np.arange(1, count + 1) / (count + 1)).reshape(-1, 1, 1, 1)
    return cut(old[:-count], old[-count:] * (1 - share) + new[:count] * share, new[count:])


def wipe(old, new, count, *, colour=(110, 30, 200), text="TV", opacity=1.0, radius=60):
    """A disc grows to `radius` and shrinks, and the footage changes behind it half way."""
    art = np.full((HEIGHT, WIDTH, 3), colour, np.uint8)
    for x in range(-HEIGHT, WIDTH, 16):
        cv2.line(art, (x, 0), (x + HEIGHT, HEIGHT), (250, 210, 40), 3)
    cv2.putText(art, text, (28, 37), cv2.FONT_HERSHEY_SIMPLEX, 1, (255, 255, 255), 3)
    rows, columns = np.indices((HEIGHT, WIDTH))
    distance = np.hypot(rows - HEIGHT / 2, columns - WIDTH / 2)[..., None]
    frames = []
    for index in range(count):
        size = min(1, 1.6 - 1.6 * abs(2 * (index + 0.5) / count - 1))
        cover = opacity * (distance < radius * size)
        frames.append((old[index - count] if 2 * index < count else new[index]) * (1 - cover) + art * cover)
    return cut(old[:-count], frames, new[count:])
