"""Which packet of a file holds which frame, and when that frame is shown. Nothing is decoded."""

import hashlib
from array import array
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import av
import numpy as np
from numpy.typing import NDArray

from workers.spans import Span
from workers.video.atomic import written_atomically
from workers.video.media import open_media, read_only, read_packets

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

HIDDEN = -1  # the frame number of a packet that is decoded, if at all, only for the sake of others
MISSING = -(2**62)  # a time stamp or byte position that the container does not give
_VERSION = 1  # of the cached arrays
# A shorter gap in a broadcast stream's stamps is lost signal and keeps its length. A longer one, or a step
# back, is a restarted encoder or two recordings joined, and is closed up.
_LONGEST_GAP_S = 60.0
_LONGEST_REORDER_S = 10.0


@dataclass(frozen=True, eq=False)
class FrameIndex:
    """Packets are numbered as stored, frames as shown. Times count from the file's first frame."""

    times_s: Floats  # of each frame, then the end of the last one
    packet_frames: Ints  # the frame in each packet, or HIDDEN
    key_packets: Ints  # where decoding can start
    key_stamps: Ints  # for seeking, in the stream's time base
    key_positions: Ints  # in bytes, or MISSING
    key_sizes: Ints
    key_approaches: Ints  # a byte position a little before each
    run_positions: Ints  # where each run of unbroken time stamps begins, in bytes
    run_starts_s: Floats
    run_offsets_s: Floats  # what to add to a time stamp of each run, sound's too

    @property
    def frame_count(self) -> int:
        return len(self.times_s) - 1

    @property
    def duration_s(self) -> float:
        return float(self.times_s[-1])

    @cached_property
    def frame_packets(self) -> Ints:
        """The last packet that each frame needs."""
        shown = np.flatnonzero(self.packet_frames != HIDDEN)
        packets = np.zeros(self.frame_count, np.int64)
        np.maximum.at(packets, self.packet_frames[shown], shown)
        return packets

    @cached_property
    def key_frames(self) -> Ints:
        """The first frame that can be decoded from each key packet."""
        frames = np.where(self.packet_frames == HIDDEN, self.frame_count, self.packet_frames)
        first_after = np.minimum.accumulate(frames[::-1])[::-1]
        own = self.packet_frames[self.key_packets]
        return np.maximum.accumulate(np.where(own == HIDDEN, first_after[self.key_packets], own))

    def span_of(self, frames: range) -> Span:
        return Span(float(self.times_s[frames.start]), float(self.times_s[frames.stop]))

    def keys_for(self, frames: Ints) -> Ints:
        """The key packet, by its place in `key_packets`, from which to decode each frame."""
        return np.maximum(np.searchsorted(self.key_frames, frames, "right") - 1, 0)


def load_index(path: Path, stream_index: int, cache: Path | None = None) -> FrameIndex:
    if cache is None:
        return _read_index(path, stream_index)
    stat = path.stat()
    identity = repr((_VERSION, str(path.resolve()), stat.st_size, stat.st_mtime_ns))
    saved = cache / f"index-{hashlib.sha256(identity.encode()).hexdigest()[:24]}.npz"
    with suppress(OSError, ValueError, KeyError, EOFError, BadZipFile), saved.open("rb") as file:
        arrays = np.load(file)
        return FrameIndex(**{field.name: arrays[field.name] for field in fields(FrameIndex)})
    index = _read_index(path, stream_index)
    with written_atomically(saved) as partial, partial.open("wb") as out:
        np.savez(out, **{field.name: getattr(index, field.name) for field in fields(FrameIndex)})
    return index


def _read_index(path: Path, stream_index: int) -> FrameIndex:
    with open_media(path) as container:
        stream = container.streams[stream_index]
        assert isinstance(stream, av.VideoStream)
        read_only(container, stream)
        return index_packets(stream, read_packets(container, stream))


def index_packets(stream: av.VideoStream, packets: Iterable[av.Packet]) -> FrameIndex:
    table = array("q")
    for packet in packets:
        pts, dts, position = packet.pts, packet.dts, packet.pos
        table.extend(
            (
                MISSING if pts is None else pts,
                MISSING if dts is None else dts,
                MISSING if position is None else position,
                packet.size,
                packet.duration or 0,
                packet.is_keyframe,
                packet.is_discard,
            )
        )
    pts, dts, positions, sizes, durations, is_key, is_discarded = np.array(table, np.int64).reshape(-1, 7).T
    tick_s = float(stream.time_base or 0)
    frame_s = 1 / float(stream.guessed_rate or 25)
    keys = np.flatnonzero(is_key) if is_key.any() else np.zeros(1, np.int64)
    stamps = np.where(pts == MISSING, dts, pts)
    shown_s = _filled(stamps, tick_s, frame_s)
    run_packets, run_offsets_s = np.zeros(1, np.int64), np.zeros(1)
    shown = ~is_discarded.astype(bool)
    shown[: keys[0]] = False
    shown &= shown_s >= shown_s[keys[0]]
    times_s, frames = np.unique(shown_s[shown], return_inverse=True)
    packet_frames = np.full(len(pts), HIDDEN)
    packet_frames[shown] = frames
    last_s = durations[np.argmax(packet_frames)] * tick_s or frame_s
    known = np.maximum.accumulate(np.maximum(positions, 0))
    return FrameIndex(
        times_s=np.append(times_s, times_s[-1] + last_s) - times_s[0],
        packet_frames=packet_frames,
        key_packets=keys,
        key_stamps=stamps[keys],
        key_positions=positions[keys],
        key_sizes=sizes[keys],
        key_approaches=np.where(keys > 0, known[keys - 1], 0),
        run_positions=known[run_packets],
        run_starts_s=np.zeros(1),
        run_offsets_s=run_offsets_s - times_s[0],
    )


def _filled(stamps: Ints, tick_s: float, frame_s: float) -> Floats:
    """The stamps in seconds, with each missing one a frame after the one before."""
    numbers = np.arange(len(stamps))
    known = stamps != MISSING
    if not known.any():
        return numbers * frame_s
    anchors = np.maximum.accumulate(np.where(known, numbers, np.argmax(known)))
    return stamps[anchors] * tick_s + (numbers - anchors) * frame_s
