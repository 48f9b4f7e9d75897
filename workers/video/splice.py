"""A run of one file's frames, added to a track: copied where the stream allows, and encoded where not."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import chain

import av
import numpy as np
from av.video.frame import PictureType

from workers.video import h264
from workers.video.canvas import Canvas
from workers.video.footage import VideoFile
from workers.video.index import HIDDEN
from workers.video.reader import Reader
from workers.video.track import TICKS_PER_S, Coded, Track, TrackFull

# Edges sit beside the camera's own pictures and must not look worse. They are short, so they buy that with
# bits; a clip that is encoded throughout buys a smaller file with time.
_EDGE_OPTIONS = {"preset": "superfast", "crf": "19"}
_WHOLE_OPTIONS = {"preset": "veryfast", "crf": "20"}
_KEY_INTERVAL_S = 2  # lets a player seek quickly
_ENCODER_SET_ID = 1  # cameras use 0, so their slices need no rewriting
_X264_PROFILES = {"Baseline": "baseline", "Constrained Baseline": "baseline", "Main": "main"}


class Splicer:
    """Adds frames of one file, the first of them at `start_s` in the track."""

    def __init__(
        self,
        track: Track,
        canvas: Canvas,
        file: VideoFile,
        reader: Reader,
        frames: range,
        start_s: float,
        added: Callable[[], None],
    ) -> None:
        self._track, self._canvas, self._reader, self._frames, self._added = (
            track,
            canvas,
            reader,
            frames,
            added,
        )
        self._info, self._index = file.info, file.index
        self._shift_s = start_s - float(file.index.times_s[frames.start])
        self._copies = canvas.takes_copies_of(file.info)

    def run(self) -> None:
        done = self._frames.start
        for key in self._keys() if self._copies else []:
            first = int(self._index.key_frames[key])
            if first >= done and next(self._whole_groups(key), None):
                self._encode(range(done, first))
                done = first + self._copy(key)
        self._encode(range(done, self._frames.stop))

    def _keys(self) -> list[int]:
        own = self._index.packet_frames[self._index.key_packets]
        return np.flatnonzero((own >= self._frames.start) & (own < self._frames.stop)).tolist()

    def _copy(self, key: int) -> int:
        count = 0
        for frame, picture in chain.from_iterable(self._whole_groups(key)):
            self._add(frame, picture)
            count += 1
        return count

    def _whole_groups(self, key: int) -> Iterator[list[tuple[int, Coded]]]:
        """Pictures from an IDR on, in groups after each of which no earlier frame is still to come.

        A copy may stop after any group. It has to at the last wanted frame, and at damage.
        """
        first = int(self._index.key_frames[key])
        group: list[tuple[int, Coded]] = []
        latest, previous = first, None
        with suppress(h264.Malformed, TrackFull):
            parser = h264.Parser(self._reader.extradata)
            packets = self._reader.packets(key, len(self._index.packet_frames))
            for count, (frame, packet) in enumerate(packets):
                if frame == HIDDEN or not first <= frame < self._frames.stop or packet.is_corrupt:
                    return
                picture = Coded(*parser.parse(bytes(packet)))
                if not self._can_follow(previous, picture):
                    return
                self._track.admit(picture)
                group.append((frame, picture))
                latest, previous = max(latest, frame), picture.slices[0]
                if latest == first + count:
                    yield group
                    group = []

    def _can_follow(self, previous: h264.Slice | None, picture: Coded) -> bool:
        first = picture.slices[0]
        sequence = first.sequence_set
        if not (sequence.ordinary and sequence.progressive and sequence.size == self._canvas.size):
            return False
        if [part.first_block == 0 for part in picture.slices] != [True] + [False] * (len(picture.slices) - 1):
            return False
        if picture.is_idr or previous is None:
            return picture.is_idr
        # Any other number means that a picture which this one may refer to was lost.
        expected = (previous.frame_number + previous.is_reference) % (1 << sequence.frame_number_bits)
        return first.frame_number == expected

    def _encode(self, frames: range) -> None:
        if not frames:
            return
        encoder = self._encoder()
        parser = h264.Parser(encoder.extradata)
        pictures = self._canvas.fit(self._reader.pictures(np.array(frames)), self._info)
        for picture, frame in chain(zip(pictures, frames, strict=True), [(None, 0)]):
            if picture is not None:
                picture.pts, picture.time_base, picture.pict_type = frame, encoder.time_base, PictureType.NONE
            for packet in encoder.encode(picture):
                assert packet.pts is not None
                self._add(packet.pts, Coded(*parser.parse(bytes(packet))))

    def _encoder(self) -> av.VideoCodecContext:
        encoder = av.CodecContext.create("libx264", "w")
        assert isinstance(encoder, av.VideoCodecContext)
        encoder.width, encoder.height = self._canvas.size
        encoder.pix_fmt = "yuv420p"
        encoder.framerate = Fraction(max(self._info.fps, 1)).limit_denominator(1001)
        encoder.time_base = 1 / encoder.framerate
        encoder.gop_size = round(_KEY_INTERVAL_S * encoder.framerate)
        encoder.flags |= av.codec.context.Flags.global_header
        encoder.thread_type = "FRAME"
        self._canvas.colours.tag(encoder)
        encoder.options = {**_WHOLE_OPTIONS, "x264-params": f"sps-id={_ENCODER_SET_ID}"}
        if self._copies:
            # With the source's profile and reordering, a decoder has nothing to change at a join.
            source = self._reader.stream.codec_context
            encoder.sample_aspect_ratio = source.sample_aspect_ratio or Fraction(0)
            encoder.options |= _EDGE_OPTIONS | {
                "profile": _X264_PROFILES.get(source.profile or "", "high"),
                "bf": "3" if source.reorder_depth else "0",
                "b-pyramid": "normal" if source.reorder_depth > 1 else "none",
            }
        encoder.open()
        return encoder

    def _add(self, frame: int, picture: Coded) -> None:
        self._track.add(picture, round((self._index.times_s[frame] + self._shift_s) * TICKS_PER_S))
        self._added()
