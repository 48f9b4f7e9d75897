"""A file's sound, placed on the clock of its pictures."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from workers.spans import Span
from workers.video.index import FrameIndex
from workers.video.media import open_media, read_only, read_packets
from workers.video.probe import VideoInfo

Samples = NDArray[np.float32]  # channels × time, from -1 to 1

_RUN_UP_S = 0.5  # decoders need a few packets to settle
_INTERLEAVE_S = 2.0  # how far sound may be stored from the pictures that it goes with
_STRAY_PACKETS = 50  # one damaged stamp is shared by several packets, and must not end the reading
_MIXABLE_CHANNELS = 8  # more are a mixing desk's separate feeds, and no layout says how to blend them
_BLOCK_S = 1.0
# Stamps are rounded to a millisecond or jitter by several; a larger step is lost sound or a drifting clock.
_SLIP_S = 0.015


def audio_packets(
    path: Path, info: VideoInfo, index: FrameIndex, span: Span
) -> Iterator[tuple[float, av.Packet]]:
    """The packets in and a little around a span of the file, each with its time."""
    if info.audio_stream is None:
        return
    with open_media(path) as container:
        stream = container.streams[info.audio_stream]
        if key := int(index.keys_for(np.searchsorted(index.times_s, [span.start_s - _INTERLEAVE_S]))[0]):
            with suppress(av.FFmpegError):
                index.seek(container, info.video_stream, key)
        read_only(container, stream)
        tick_s, position, late = float(stream.time_base or 0), 0, 0
        for packet in read_packets(container, stream):
            position = packet.pos or position
            time_s = None if packet.pts is None else index.time_of(packet.pts * tick_s, position)
            if time_s is None or time_s < span.start_s - _RUN_UP_S:
                continue
            late = late + 1 if time_s > span.end_s + _RUN_UP_S else 0
            if not late:
                yield time_s, packet
            elif late > _STRAY_PACKETS:
                return


def sound_blocks(
    packets: Iterator[tuple[float, av.Packet]], start_s: float, count: int, rate: int, channels: int
) -> Iterator[Samples]:
    """Exactly `count` samples from `start_s` on. Where the packets give no sound, they are silent."""
    done = 0
    for block_s, block in _decoded(packets, rate, channels):
        start = round((block_s - start_s) * rate)
        if not done or abs(start - done) > _SLIP_S * rate:
            gap = min(start, count) - done
            yield from _silence(gap, channels, rate)
            done += max(gap, 0)
            block = block[:, max(-gap, 0) :]
        block = block[:, : count - done]
        if block.size:
            done += block.shape[1]
            yield block
        if done == count:
            return
    yield from _silence(count - done, channels, rate)


def _silence(count: int, channels: int, rate: int) -> Iterator[Samples]:
    for done in range(0, count, rate):
        yield np.zeros((channels, min(rate, count - done)), np.float32)


def _decoded(
    packets: Iterator[tuple[float, av.Packet]], rate: int, channels: int
) -> Iterator[tuple[float, Samples]]:
    """Blocks of unbroken sound, converted, each with the time of its first sample."""
    resampler, kind, converted_s = None, None, 0.0
    expected_s = None
    for start_s, block in _gathered(packets):
        if block.layout.nb_channels > _MIXABLE_CHANNELS:
            block = _first_pair(block)
        if _kind(block) != kind or expected_s is None or abs(start_s - expected_s) > _SLIP_S:
            resampler = av.AudioResampler("fltp", "mono" if channels == 1 else "stereo", rate)
            kind, converted_s, expected_s = _kind(block), start_s, start_s
        assert resampler
        expected_s += block.samples / block.sample_rate
        for converted in resampler.resample(block):
            yield converted_s, np.asarray(converted.to_ndarray(), np.float32)
            converted_s += converted.samples / rate


def _gathered(packets: Iterator[tuple[float, av.Packet]]) -> Iterator[tuple[float, av.AudioFrame]]:
    """Decoded sound in long blocks, because converting packet by packet costs more than decoding."""
    fifo, kind, start_s = av.AudioFifo(), None, 0.0
    for time_s, packet in packets:
        try:
            frames = packet.decode()
        except av.FFmpegError:
            continue
        for frame in frames:
            if frame.pts is not None and frame.pts != packet.pts:  # the decoder dropped its priming
                time_s += float((frame.pts - packet.pts) * packet.time_base)
            held_s = fifo.samples / frame.sample_rate
            if held_s >= _BLOCK_S or abs(time_s - start_s - held_s) > _SLIP_S or _kind(frame) != kind:
                if block := fifo.read():
                    yield start_s, block
                fifo, kind, start_s = av.AudioFifo(), _kind(frame), time_s
            frame.pts = None
            fifo.write(frame)
            time_s += frame.samples / frame.sample_rate
    if block := fifo.read():
        yield start_s, block


def _first_pair(block: av.AudioFrame) -> av.AudioFrame:
    samples = block.to_ndarray()
    pair = samples[:2] if block.format.is_planar else samples.reshape(block.samples, -1)[:, :2].reshape(1, -1)
    stereo = av.AudioFrame.from_ndarray(pair.copy(), block.format.name, "stereo")
    stereo.sample_rate = block.sample_rate
    return stereo


def _kind(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate
