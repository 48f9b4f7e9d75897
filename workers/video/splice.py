"""A run of one file's frames, added to a track: copied where the stream allows, and encoded where not."""

from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import chain, pairwise

import av
import numpy as np
from av.video.frame import PictureType

from workers.video import h264
from workers.video.canvas import Canvas
from workers.video.footage import VideoFile
from workers.video.media import seeks_by_bytes
from workers.video.probe import VideoInfo
from workers.video.reader import Reader
from workers.video.track import TICKS_PER_S, Coded, Track, TrackFull

# Edges sit beside the camera's own pictures and must not look worse. They are short, so they buy that with
# bits; a clip that is encoded throughout buys a smaller file with time.
_EDGE_OPTIONS = {"preset": "superfast", "crf": "19"}
_WHOLE_OPTIONS = {"preset": "veryfast", "crf": "20"}
_LOST_S = 0.1  # a pause this long may be a container skipping what it could not read
_KEY_INTERVAL_S = 2  # lets a player seek quickly
_ENCODER_SET_ID = 1  # cameras use 0, so their slices need no rewriting
_X264_PROFILES = {h264.BASELINE: "baseline", h264.MAIN: "main", h264.HIGH: "high"}


def add_frames(
    track: Track, canvas: Canvas, file: VideoFile, frames: range, start_s: float, added: Callable[[], None]
) -> None:
    """Add the frames so that the first is shown at `start_s`, calling `added` after each."""
    shift_s = start_s - file.index.span_of(frames).start_s

    def add(frame: int, picture: Coded) -> None:
        track.add(picture, round((file.index.times_s[frame] + shift_s) * TICKS_PER_S))
        added()

    threaded = not canvas.takes_copies_of(file.info)
    with closing(Reader(file.path, file.info.video_stream, file.index, threaded=threaded)) as reader:
        _Splicer(reader, file.info, canvas, frames, track.admit, add).run()


@dataclass(frozen=True)
class _Splicer:
    reader: Reader
    info: VideoInfo
    canvas: Canvas
    frames: range
    admit: Callable[[Coded], None]
    add: Callable[[int, Coded], None]

    def run(self) -> None:
        done, source = self.frames.start, self._copyable_set()
        for key in self._keys() if source else []:
            first = int(self.reader.index.key_frames[key])
            if first >= done and next(self._whole_groups(key), None):
                self._encode(range(done, first), source)
                done = first + self._copy(key)
        self._encode(range(done, self.frames.stop), source)

    def _copyable_set(self) -> h264.SequenceSet | None:
        """The stream's sequence set, if it is one whose pictures can be copied."""
        if self.canvas.takes_copies_of(self.info):
            index = self.reader.index
            key = int(index.keys_for(np.array([self.frames.start]))[0])
            for _, packet in self.reader.packets(key, index.key_packets[key]):
                with suppress(h264.Malformed):
                    sequence = h264.Parser(self.reader.extradata).parse(bytes(packet))[0][0].sequence_set
                    return sequence if self._fits(sequence) else None
        return None

    def _fits(self, sequence: h264.SequenceSet) -> bool:
        return sequence.ordinary and sequence.progressive and sequence.size == self.canvas.size

    def _keys(self) -> list[int]:
        own = self.reader.index.packet_frames[self.reader.index.key_packets]
        return np.flatnonzero((own >= self.frames.start) & (own < self.frames.stop)).tolist()

    def _copy(self, key: int) -> int:
        count = 0
        for frame, picture in chain.from_iterable(self._whole_groups(key)):
            self.add(frame, picture)
            count += 1
        return count

    def _whole_groups(self, key: int) -> Iterator[list[tuple[int, Coded]]]:
        """Pictures from an IDR on, in groups after each of which no earlier frame is still to come.

        A copy may stop after any group. It has to at the last wanted frame, and at damage.
        """
        first = latest = int(self.reader.index.key_frames[key])
        group: list[tuple[int, Coded]] = []
        with suppress(TrackFull):
            for count, (frame, picture) in enumerate(self._intact(key)):
                if not self._fits(picture.slices[0].sequence_set) or not first <= frame < self.frames.stop:
                    return
                self.admit(picture)
                group.append((frame, picture))
                latest = max(latest, frame)
                if latest == first + count:
                    yield group
                    group = []

    def _intact(self, key: int) -> Iterator[tuple[int, Coded]]:
        """Pictures from an IDR up to any sign of damage, less the last, in which it may have begun."""
        held: tuple[int, Coded] | None = None
        with suppress(h264.Malformed):
            parser = h264.Parser(self.reader.extradata)
            for frame, packet in self.reader.packets(key, len(self.reader.index.packet_frames)):
                picture = Coded(*parser.parse(bytes(packet)))
                if packet.is_corrupt or not picture.can_follow(held[1] if held else None):
                    return
                if held:
                    if self._has_pause(held[0], frame):
                        return
                    yield held
                held = frame, picture
            # A broadcast stream does not say how long its last packet should be.
            if held and not seeks_by_bytes(self.reader.stream.container):
                yield held

    def _has_pause(self, first: int, last: int) -> bool:
        times_s = self.reader.index.times_s[first : last + 1].tolist()
        return any(after - before > 1 / self.info.fps + _LOST_S for before, after in pairwise(times_s))

    def _encode(self, frames: range, beside: h264.SequenceSet | None) -> None:
        """`beside` is the set of any copied pictures that may come next to these."""
        if not frames:
            return
        encoder = self._encoder(beside)
        parser = h264.Parser(encoder.extradata)
        pictures = self.canvas.fit(self.reader.pictures(np.array(frames)), self.info)
        for picture, frame in chain(zip(pictures, frames, strict=True), [(None, 0)]):
            if picture is not None:
                picture.pts, picture.time_base, picture.pict_type = frame, encoder.time_base, PictureType.NONE
            for packet in encoder.encode(picture):
                assert packet.pts is not None
                self.add(packet.pts, Coded(*parser.parse(bytes(packet))))

    def _encoder(self, beside: h264.SequenceSet | None) -> av.VideoCodecContext:
        encoder = av.CodecContext.create("libx264", "w")
        assert isinstance(encoder, av.VideoCodecContext)
        encoder.width, encoder.height = self.canvas.size
        encoder.pix_fmt = "yuv420p"
        encoder.framerate = Fraction(max(self.info.fps, 1)).limit_denominator(1001)
        encoder.time_base = 1 / encoder.framerate
        encoder.gop_size = round(_KEY_INTERVAL_S * encoder.framerate)
        encoder.flags |= av.codec.context.Flags.global_header
        encoder.thread_type = "FRAME"
        self.canvas.colours.tag(encoder)
        encoder.options = {**_WHOLE_OPTIONS, "x264-params": f"sps-id={_ENCODER_SET_ID}"}
        if beside:
            source = self.reader.stream.codec_context
            encoder.sample_aspect_ratio = source.sample_aspect_ratio or Fraction(0)
            # With the same profile and number of references, a decoder has nothing to set up at a join.
            # x264 needs two references for B-frames, and four for a pyramid of them.
            encoder.options |= _EDGE_OPTIONS | {
                "profile": _X264_PROFILES[beside.unit[1]],
                "bf": "3" if source.reorder_depth and beside.references >= 2 else "0",
                "b-pyramid": "normal" if source.reorder_depth > 1 and beside.references >= 4 else "none",
                "x264-params": f"sps-id={_ENCODER_SET_ID}:dpb-size={beside.references}",
            }
        encoder.open()
        return encoder
