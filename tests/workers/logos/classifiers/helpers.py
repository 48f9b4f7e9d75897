import cv2
import numpy as np

from tests.workers.shots.transnet.helpers import FPS, Pictures, pan
from workers.logos.classifiers.examples import Examples
from workers.spans import Span

WIPE_FRAMES = 8


def footage(seed, frames):
    return pan(seed, frames) // 2


def wipe(seed):
    """A striped disc that grows over some footage."""
    frames = footage(seed, WIPE_FRAMES)
    for step, frame in enumerate(frames):
        for radius in range(14 + 2 * step, 0, -3):
            cv2.circle(frame, (24, 13), radius, (255, 255, 255) if radius % 2 else (200, 0, 0), cv2.FILLED)
    return frames


def examples(groups=5):
    return Examples(
        logo=tuple(wipe(seed) for seed in range(groups)),
        background=tuple(footage(seed, 12) for seed in range(100, 100 + groups)),
    )


def broadcast(wipes, shot_frames=42):
    """A video with a wipe after each shot but the last, and where those are."""
    parts = [part for seed in range(200, 201 + wipes) for part in (footage(seed, shot_frames), wipe(seed))]
    ends = [(shot_frames + WIPE_FRAMES) * count for count in range(1, wipes + 1)]
    return Pictures(np.concatenate(parts[:-1])), [Span((end - WIPE_FRAMES) / FPS, end / FPS) for end in ends]


def write_pictures(folder, groups=5):
    for label, members in (("logo", examples(groups).logo), ("background", examples(groups).background)):
        for number, group in enumerate(members):
            (folder / label / str(number)).mkdir(parents=True)
            for index, picture in enumerate(group):
                cv2.imwrite(folder / label / str(number) / f"{index}.png", picture[..., ::-1])
    return folder
