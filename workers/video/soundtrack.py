"""The AAC track of a clip."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass

import av
import numpy as np

from workers.progress import Progress
from workers.spans import Span
from workers.video.audio import Samples
from workers.video.footage import VideoFile
from workers.video.media import open_media

PACKET_SAMPLES = 1024

_RATES = (44100, 48000)  # what every player takes; half a packet is then under 12 ms
_BITS_PER_CHANNEL_S = 80_000
_LOW_COMPLEXITY = 2  # the audio object type of plain AAC
# A piece starts on the nearest packet. Within it, rounded stamps must not cause a skip, so more is allowed.
_FIRST_SLACK, _LATER_SLACK = 0.5, 0.75

Piece = tuple[VideoFile, Span]  # the span is in the file's own time


@dataclass(frozen=True)
class Soundtrack:
    rate: int
    channels: int
    header: bytes
    first_sample: int  # before 0, since a decoder needs a packet to run up
    packets: list[bytes]


def make_soundtrack(pieces: Sequence[Piece], progress: Progress) -> Soundtrack | None:
    """The sound of the pieces, one after another; None if none of them has any."""
    kinds = [_kind(file) for file in {id(file): file for file, _ in pieces}.values() if file.info.has_audio]
    if not kinds:
        return None
    rate, channels, is_plain_aac = kinds[0]
    if is_plain_aac and len(set(kinds)) == 1 and rate in _RATES and channels <= 2:
        return _copy(pieces, rate, channels, progress)
    rate, channels = rate if rate in _RATES else _RATES[-1], min(max(kind[1] for kind in kinds), 2)
    return _encode(_blocks(pieces, rate, channels, progress), rate, channels)


def _kind(file: VideoFile) -> tuple[int, int, bool]:
    assert file.info.audio_stream is not None
    with open_media(file.path) as container:
        codec = container.streams[file.info.audio_stream].codec_context
        assert isinstance(codec, av.AudioCodecContext)
        config = int.from_bytes((codec.extradata or b"")[:2])
        # The last bits name the standard channel layout and packet length.
        standard = config >> 11 == _LOW_COMPLEXITY and config & 127 == codec.channels << 3
        return codec.sample_rate, codec.channels, codec.name == "aac" and codec.profile == "LC" and standard


def _blocks(pieces: Sequence[Piece], rate: int, channels: int, progress: Progress) -> Iterator[Samples]:
    total_s, end_s, done = sum(span.duration_s for _, span in pieces), 0.0, 0
    for file, span in pieces:
        end_s += span.duration_s
        for block in file.sound(span.start_s, round(end_s * rate) - done, rate=rate, channels=channels):
            done += block.shape[1]
            progress(min(done / rate / total_s, 1.0))
            yield block


def _encode(blocks: Iterable[Samples], rate: int, channels: int) -> Soundtrack:
    encoder = av.CodecContext.create("aac", "w")
    encoder.sample_rate, encoder.layout, encoder.format = rate, "mono" if channels == 1 else "stereo", "fltp"
    encoder.bit_rate = _BITS_PER_CHANNEL_S * channels
    encoder.options = {"aac_coder": "fast"}
    packets = []
    for block in blocks:
        # Float sound from a damaged stretch can be anything, and the encoder refuses what is not finite.
        samples = np.ascontiguousarray(np.nan_to_num(block).clip(-1, 1))
        frame = av.AudioFrame.from_ndarray(samples, "fltp", encoder.layout.name)
        frame.sample_rate = rate
        packets += encoder.encode(frame)
    packets += encoder.encode(None)
    return Soundtrack(rate, channels, encoder.extradata or b"", -PACKET_SAMPLES, [bytes(p) for p in packets])


def _copy(pieces: Sequence[Piece], rate: int, channels: int, progress: Progress) -> Soundtrack:
    """Fill each place on the track's grid with the packet that is nearest in time, so errors never add up."""
    quiet = _encode([np.zeros((channels, 4 * PACKET_SAMPLES), np.float32)], rate, channels)
    silence, packet_s = quiet.packets[2], PACKET_SAMPLES / rate
    packets: list[bytes] = []
    origin_s, start_s = -packet_s, 0.0
    for number, (file, span) in enumerate(pieces):
        end_s, slack = start_s + span.duration_s, _FIRST_SLACK
        for time_s, packet in _sound_packets(file, span):
            time_s += start_s - span.start_s
            if not packets:
                origin_s = time_s % packet_s - 2 * packet_s  # the first piece sets the grid, and so is exact
            late = (time_s - origin_s) / packet_s - len(packets)
            if time_s + packet_s / 2 >= end_s + (packet_s if number == len(pieces) - 1 else 0):
                break
            if late >= -slack:
                packets += [silence] * (round(late) if late > slack else 0) + [packet]
                slack = _LATER_SLACK
        packets += [silence] * (round((end_s - origin_s) / packet_s) - len(packets))
        start_s = end_s
        progress((number + 1) / len(pieces))
    return Soundtrack(rate, channels, quiet.header, round(origin_s * rate), [*packets, silence])


def _sound_packets(file: VideoFile, span: Span) -> Iterator[tuple[float, bytes]]:
    """Those that decode: a browser stops playing at one that does not."""
    for time_s, packet in file.packets_of_sound(span):
        with suppress(av.FFmpegError):
            packet.decode()
            yield time_s, bytes(packet)
