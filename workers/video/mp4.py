"""Finished tracks, written as an MP4 that starts playing before it has loaded."""

import heapq
from collections.abc import Iterator
from fractions import Fraction
from io import BytesIO
from pathlib import Path

import av
from av.container import OutputContainer
from av.stream import Stream

from workers.video.atomic import written_atomically
from workers.video.canvas import Canvas
from workers.video.soundtrack import PACKET_SAMPLES, Soundtrack
from workers.video.track import TICKS_PER_S, Sample, Track

_OPTIONS = {
    "movflags": "+faststart",
    "movie_timescale": str(TICKS_PER_S),
    "video_track_timescale": str(TICKS_PER_S),
}


def write_mp4(out: Path, canvas: Canvas, track: Track, sound: Soundtrack | None, duration_s: float) -> None:
    with (
        written_atomically(out) as partial,
        av.open(f"file:{partial}", "w", format="mp4", container_options=_OPTIONS) as container,
        av.open(BytesIO(), "w", format="mp4") as blank,
    ):
        template = blank.add_stream("h264", width=canvas.size[0], height=canvas.size[1])
        video = _packet_stream(container, template, track.header)
        assert isinstance(video.codec_context, av.VideoCodecContext)
        canvas.colours.tag(video.codec_context)
        tracks = [_packets(video, track.samples(round(duration_s * TICKS_PER_S)), TICKS_PER_S)]
        if sound:
            layout = "mono" if sound.channels == 1 else "stereo"
            audio = _packet_stream(
                container, blank.add_stream("aac", sound.rate, layout=layout), sound.header
            )
            tracks.append(_packets(audio, _sound_samples(sound, round(duration_s * sound.rate)), sound.rate))
        for _, packet in heapq.merge(*tracks, key=lambda timed: timed[0]):
            container.mux(packet)


def _packet_stream(container: OutputContainer, template: Stream, header: bytes) -> Stream:
    """PyAV starts no encoder for a stream made from a template, and so leaves our header in place."""
    stream = container.add_stream_from_template(template)
    stream.codec_context.extradata = header
    return stream


def _sound_samples(sound: Soundtrack, end: int) -> Iterator[Sample]:
    for data, start in zip(sound.packets, range(sound.first_sample, end, PACKET_SAMPLES), strict=False):
        yield Sample(data, start, start, min(PACKET_SAMPLES, end - start), True)


def _packets(
    stream: Stream, samples: Iterator[Sample], ticks_per_s: int
) -> Iterator[tuple[float, av.Packet]]:
    time_base = Fraction(1, ticks_per_s)
    for sample in samples:
        packet = av.Packet(sample.data)
        packet.stream, packet.time_base = stream, time_base
        packet.pts, packet.dts, packet.duration, packet.is_keyframe = sample[1:]
        yield sample.dts / ticks_per_s, packet
