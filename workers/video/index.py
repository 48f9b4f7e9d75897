"""Which packet of a file holds which frame, and when that frame is shown. Nothing is decoded."""

import hashlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, fields
from functools import cached_property
from pathlib import Path
from zipfile import BadZipFile

import av
import numpy as np
from av.container import InputContainer

from workers.spans import Span
from workers.video.atomic import written_atomically
from workers.video.media import nominal_fps, open_media, read_only, read_packets, seeks_by_bytes
from workers.video.stamps import MISSING, Floats, Ints, read_table, shown_times_s

HIDDEN = -1  # the frame number of a packet that is decoded, if at all, only for the sake of others
_RUN_MARGIN_S = 0.2  # a run's first packet need not be its first picture
_VERSION = 2  # of the cached arrays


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

    def seek(self, container: InputContainer, video_stream: int, key: int) -> None:
        """Move to a key packet, or to somewhere near it."""
        if seeks_by_bytes(container):
            container.seek(int(self.key_approaches[key]), unsupported_byte_offset=True)
        else:
            container.seek(int(self.key_stamps[key]), stream=container.streams[video_stream])

    def time_of(self, stamp_s: float, position: int) -> float | None:
        """The file time of another stream's stamp, found at this byte; None if it fits no run of pictures."""
        if len(self.run_positions) == 1:
            return stamp_s + self.run_offsets_s.item()
        ends_s = np.append(self.run_starts_s[1:], self.duration_s)
        own = max(int(np.searchsorted(self.run_positions, position, "right")) - 1, 0)
        for run in (own, min(own + 1, len(ends_s) - 1), max(own - 1, 0)):
            time_s = float(stamp_s + self.run_offsets_s[run])
            if self.run_starts_s[run] - _RUN_MARGIN_S <= time_s < ends_s[run]:
                return time_s
        return None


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


def index_packets(stream: av.VideoStream, packets: Iterator[av.Packet]) -> FrameIndex:
    """Raises `IndexError` if the packets hold no frame."""
    table = read_table(stream, packets)
    tick_s, frame_s = float(stream.time_base or 0), 1 / nominal_fps(stream)
    keys = np.flatnonzero(table.is_key) if table.is_key.any() else np.zeros(1, np.int64)
    stamps = np.where(table.pts == MISSING, table.dts, table.pts)[keys]
    shown_s, runs, run_offsets_s = shown_times_s(
        table, tick_s, frame_s, may_jump=seeks_by_bytes(stream.container)
    )

    # A recording may begin with pictures that refer to others from before it.
    shown = ~table.is_discarded & (shown_s >= shown_s[keys[0]])
    shown[: keys[0]] = False
    times_s, frames = np.unique(shown_s[shown], return_inverse=True)
    packet_frames = np.full(len(shown), HIDDEN)
    packet_frames[shown] = frames
    last_s = table.durations[packet_frames == len(times_s) - 1].sum() * tick_s
    if last_s <= tick_s and len(times_s) > 1:  # a stated length of one tick is a placeholder, or exact anyway
        last_s = times_s[-1] - times_s[-2]
    positions = np.maximum.accumulate(np.maximum(table.positions, 0))
    return FrameIndex(
        times_s=np.append(times_s, times_s[-1] + (last_s or frame_s)) - times_s[0],
        packet_frames=packet_frames,
        key_packets=keys,
        key_stamps=np.where(stamps == MISSING, 0, stamps),
        key_positions=table.positions[keys],
        key_sizes=table.sizes[keys],
        key_approaches=np.where(keys > 0, positions[keys - 1], 0),
        run_positions=positions[runs],
        run_starts_s=shown_s[runs] - times_s[0],
        run_offsets_s=run_offsets_s - times_s[0],
    )
