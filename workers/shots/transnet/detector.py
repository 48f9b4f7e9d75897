"""Finds and confirms shot changes with TransNet V2."""

from array import array
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from workers.networks import best_device, reported_frames
from workers.progress import Progress, no_progress
from workers.shots.result import Shots
from workers.shots.transnet.network import FRAME_SIZE, WINDOW_FRAMES, TransNetV2
from workers.shots.transnet.weights import load_network
from workers.spans import SAME_FRAME_S, Span
from workers.video.frames import Frame, FrameSource, Pixels

THRESHOLD = 0.5  # the authors'

# As in the authors' inference, only the middle half of each window is kept.
_MARGIN_FRAMES = WINDOW_FRAMES // 4
_STEP_FRAMES = WINDOW_FRAMES - 2 * _MARGIN_FRAMES
_GPU_BATCH_WINDOWS = 8

_CONFIRM_CONTEXT_FRAMES = 16
_CONFIRM_SLACK_FRAMES = 2  # how far the network and another detector may differ on the same change
_CUT_FRAMES = 2  # a cut can light up the frame on either side of it

Probabilities = NDArray[np.float32]


class TransNet:
    def __init__(self, network: TransNetV2) -> None:
        self._device = best_device()
        self._network = network.to(self._device).eval()

    @classmethod
    def load(cls, weights: str | Path) -> "TransNet":
        """`weights` is a hub name, a folder or a file."""
        return cls(load_network(weights))

    @property
    def on_gpu(self) -> bool:
        return self._device.type == "cuda"

    def predict(self, clips: Pixels) -> Probabilities:
        """One pass of the network; see `TransNetV2.forward` for the shapes."""
        with torch.inference_mode():
            return self._network(torch.from_numpy(clips).to(self._device)).sigmoid().cpu().numpy()

    def probabilities(self, pictures: Pixels) -> Probabilities:
        """For each of any number of RGB frames [frame, 27, 48, 3], the chance that a shot ends there."""
        windows = _Windows(self)
        for picture in pictures:
            windows.add(picture)
        return windows.finish()[:, 0]

    def scan(self) -> "TransNetScan":
        return TransNetScan(self)

    def find(
        self,
        source: FrameSource,
        start_s: float = 0.0,
        end_s: float | None = None,
        progress: Progress = no_progress,
    ) -> Shots:
        """Read every frame. This is meant for a GPU: a CPU core needs about half the video's length."""
        scan = self.scan()
        for frame in reported_frames(source, start_s, end_s, progress):
            scan.add(frame)
        return scan.shots()

    def confirm(
        self, source: FrameSource, candidates: Sequence[Span], progress: Progress = no_progress
    ) -> list[float]:
        """The chance that a shot ends at each candidate, from the frames around it. A cut is `Span(t, t)`."""
        times_s = source.frame_times_s
        edges = np.searchsorted(times_s, np.reshape(candidates, (-1, 2)) - SAME_FRAME_S)
        # The network marks the frame before a change.
        ranges = [
            range(start - 1 - _CONFIRM_SLACK_FRAMES, end + _CONFIRM_SLACK_FRAMES) for start, end in edges
        ]
        peaks = [0.0] * len(candidates)
        done = 0
        for window, members in _shared_windows(ranges):
            clip = read_clip(source, window)
            chances = (
                self.predict(clip[None])[0, :, 0] if len(clip) <= WINDOW_FRAMES else self.probabilities(clip)
            )
            for member in members:
                frames = ranges[member]
                peaks[member] = float(chances[frames.start - window.start : frames.stop - window.start].max())
            done += len(members)
            progress(done / len(candidates))
        return peaks


class TransNetScan:
    """Takes consecutive frames from someone else's decode, and keeps a few numbers for each."""

    def __init__(self, model: TransNet) -> None:
        self._windows = _Windows(model)
        self._times_s = array("d")

    def add(self, frame: Frame) -> None:
        self._times_s.append(frame.video_s)
        self._windows.add(frame.rgb(FRAME_SIZE))

    def shots(self) -> Shots:
        """End the scan."""
        return to_shots(self._windows.finish(), self._times_s)


def to_shots(probabilities: Probabilities, times_s: Sequence[float]) -> Shots:
    """Cuts and gradual transitions from both outputs of the network, [frame, 2]. A wipe counts as gradual."""
    middle = probabilities[:-1, 0]  # no shot follows the last frame
    changing = (probabilities[:-1] >= THRESHOLD).any(axis=1)
    edges = np.flatnonzero(np.diff(changing, prepend=False, append=False))
    cuts, gradual = [], []
    for first, stop in edges.reshape(-1, 2):
        if middle[first:stop].max() < THRESHOLD:
            continue
        if stop - first <= _CUT_FRAMES:
            cuts.append(float(times_s[first + middle[first:stop].argmax() + 1]))
        else:
            gradual.append(Span(float(times_s[first + 1]), float(times_s[stop])))
    return Shots(cuts=tuple(cuts), gradual=tuple(gradual))


def read_clip(source: FrameSource, frames: range) -> Pixels:
    """These frames at the network's size. Beyond the video's ends, its first and last stand in."""
    times_s = source.frame_times_s
    indexes = np.clip(frames, 0, len(times_s) - 1)
    return np.stack([frame.rgb(FRAME_SIZE) for frame in source.frames_at(times_s[indexes])])


def _shared_windows(ranges: Sequence[range]) -> Iterator[tuple[range, list[int]]]:
    """Windows that give each range its context, with the ranges each serves. Neighbours share one."""
    window = range(0)
    members: list[int] = []
    for index in sorted(range(len(ranges)), key=lambda index: ranges[index].start):
        start = ranges[index].start - _CONFIRM_CONTEXT_FRAMES
        stop = ranges[index].stop + _CONFIRM_CONTEXT_FRAMES
        if members and start < window.stop and stop - window.start <= WINDOW_FRAMES:
            window = range(window.start, max(stop, window.stop))
            members.append(index)
            continue
        if members:
            yield window, members
        window, members = range(start, stop), [index]
    if members:
        yield window, members


class _Windows:
    """Slides the network over a stream of pictures, holding one batch of them at a time."""

    def __init__(self, model: TransNet) -> None:
        self._model = model
        self._batch_frames = _STEP_FRAMES * (_GPU_BATCH_WINDOWS if model.on_gpu else 1)
        self._pictures: list[Pixels] = []
        self._outputs: list[Probabilities] = [np.empty((0, 2), np.float32)]
        self._count = 0

    def add(self, picture: Pixels) -> None:
        self._pictures += [picture] * (1 if self._count else 1 + _MARGIN_FRAMES)
        self._count += 1
        if len(self._pictures) == self._batch_frames + 2 * _MARGIN_FRAMES:
            self._run()

    def finish(self) -> Probabilities:
        if self._count:
            self._pictures += [self._pictures[-1]] * (_MARGIN_FRAMES + -self._count % _STEP_FRAMES)
            self._run()
        return np.concatenate(self._outputs)[: self._count]

    def _run(self) -> None:
        while starts := range(
            0, min(len(self._pictures) - WINDOW_FRAMES + 1, self._batch_frames), _STEP_FRAMES
        ):
            clips = np.array([self._pictures[start : start + WINDOW_FRAMES] for start in starts])
            self._outputs.append(self._model.predict(clips)[:, _MARGIN_FRAMES:-_MARGIN_FRAMES].reshape(-1, 2))
            del self._pictures[: len(starts) * _STEP_FRAMES]
