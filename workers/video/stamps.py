"""When each packet is shown. Containers leave stamps out, restart them, or put them in the wrong order."""

from array import array
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, islice, pairwise

import av
import numpy as np
from numpy.typing import NDArray

from workers.video import h264
from workers.video.media import container_kind

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]

MISSING = -(2**62)  # a time stamp or byte position that the container does not give

# A shorter gap in a broadcast stream's stamps is lost signal and keeps its length. A longer one, or a step
# back, is a restarted encoder or two recordings joined, and is closed up.
_LONGEST_GAP_S = 60.0
_STRAY_S = 1.0  # one stamp this far from two that agree is damaged
_LONGEST_REORDER_S = 5.0
_TRIAL_PACKETS = 4  # to find one whose headers are intact


@dataclass(frozen=True)
class PacketTable:
    """One row for each packet, as stored."""

    pts: Ints
    dts: Ints
    positions: Ints
    sizes: Ints
    durations: Ints
    is_key: NDArray[np.bool_]
    is_discarded: NDArray[np.bool_]
    is_second_field: NDArray[np.bool_]
    order: Ints | None  # sorts the packets as shown, where their stamps do not


def read_table(stream: av.VideoStream, packets: Iterator[av.Packet]) -> PacketTable:
    codec, head = stream.codec_context, list(islice(packets, _TRIAL_PACKETS))
    guessed = container_kind(stream.container) == "avi"  # which has no presentation stamps at all
    doubtful = codec.reorder_depth > 0  # until the stamps show some of that reordering
    headers = _SliceHeaders(codec.extradata) if codec.name == "h264" else None
    fields = headers is not None and headers.may_hold_fields(head)
    decoded = _DecodedOrder(stream) if doubtful and guessed and codec.name == "hevc" else None

    rows, latest = array("q"), MISSING
    for packet in chain(head, packets):
        pts, dts, position = packet.pts, packet.dts, packet.pos
        if pts is not None and not guessed:
            doubtful, latest = doubtful and pts >= latest, pts
        count, second_field = headers.read(packet) if headers and (doubtful or fields) else (0, False)
        rows.extend(MISSING if value is None else value for value in (pts, dts, position))
        is_key = packet.is_keyframe and not second_field
        rows.extend((packet.size, packet.duration or 0, is_key, packet.is_discard, second_field, count))
        if decoded:
            decoded.read(packet)
    columns = np.frombuffer(rows, np.int64).reshape(-1, 9).T
    shown, stored, positions, sizes, durations, keys, discarded, second_fields, counts = columns

    order = decoded.finish() if decoded else counts if headers and doubtful else None
    if guessed:
        # The guesses are in the right order for older codecs, but late by their reordering.
        order = np.where(shown == MISSING, stored, shown) if order is None else order
        shown = stored
    if order is not None:  # an edit list hides times, and so the pictures that belong at them
        discarded[np.argsort(order, kind="stable")] = discarded.copy()
    return PacketTable(
        shown, stored, positions, sizes, durations, keys > 0, discarded > 0, second_fields > 0, order
    )


def shown_times_s(
    table: PacketTable, tick_s: float, frame_s: float, *, may_jump: bool
) -> tuple[Floats, Ints, Floats]:
    """Each packet's time; the first packet of each run of unbroken stamps; what was added to each run."""
    firsts = np.flatnonzero(~table.is_second_field)
    pts, dts = table.pts[firsts], table.dts[firsts]
    stored_s = _filled(np.where(dts == MISSING, pts, dts), tick_s, frame_s)
    shown_s = np.where(pts == MISSING, stored_s + frame_s, pts * tick_s)
    runs, offsets_s = np.zeros(1, np.int64), [0.0]
    if may_jump:
        for stray in _strays(stored_s):
            stored_s[stray] = stored_s[stray - 1] + frame_s
        shown_s = np.where(np.abs(shown_s - stored_s) > _LONGEST_REORDER_S, stored_s + frame_s, shown_s)
        steps_s = np.diff(stored_s)
        runs = np.append(0, np.flatnonzero((steps_s < -frame_s * 4) | (steps_s > _LONGEST_GAP_S)) + 1)
        for before, run in pairwise(np.split(shown_s, runs[1:])):
            offsets_s.append(before.max() + frame_s - run.min())
            run += offsets_s[-1]
    if table.order is not None:
        shown_s[np.argsort(table.order[firsts], kind="stable")] = np.sort(shown_s)
    return shown_s[np.maximum(np.cumsum(~table.is_second_field) - 1, 0)], firsts[runs], np.array(offsets_s)


def _filled(stamps: Ints, tick_s: float, frame_s: float) -> Floats:
    """The stamps in seconds, with each missing one a frame after the one before."""
    numbers = np.arange(len(stamps))
    known = stamps != MISSING
    if not known.any():
        return numbers.astype(np.float64) * frame_s
    anchors = np.maximum.accumulate(np.where(known, numbers, np.argmax(known)))
    return stamps[anchors] * tick_s + (numbers - anchors) * frame_s


def _strays(times_s: Floats) -> Ints:
    before, own, after = times_s[:-2], times_s[1:-1], times_s[2:]
    return np.flatnonzero((np.abs(after - before) < _STRAY_S) & (np.abs(own - before) > _STRAY_S)) + 1


class _SliceHeaders:
    """The order of H.264 pictures, and which packets hold only a second field, as camcorders write them."""

    _IDR_STEP = 1 << 32  # counts start again at each IDR picture

    def __init__(self, extradata: bytes | None) -> None:
        self._parser = h264.Parser(None)
        with suppress(h264.Malformed):
            self._parser = h264.Parser(extradata)
        self._base = self._reference_count = self._order = 0
        self._lone_field: h264.Slice | None = None

    def may_hold_fields(self, packets: Iterable[av.Packet]) -> bool:
        for packet in packets:
            with suppress(h264.Malformed):
                return not self._parser.parse(bytes(packet))[0][0].sequence_set.progressive
        return True

    def read(self, packet: av.Packet) -> tuple[int, bool]:
        try:
            slices, _ = self._parser.parse(bytes(packet))
        except h264.Malformed:
            return self._order, False
        first, lone, self._lone_field = slices[0], self._lone_field, None
        if first.bottom_field is not None and first.bottom_field == slices[-1].bottom_field:
            if lone and lone.frame_number == first.frame_number and lone.bottom_field != first.bottom_field:
                return self._order, True
            self._lone_field = first
        if first.idr_id:
            self._base, self._reference_count = self._base + self._IDR_STEP, 0
        # Section 8.2.1.1: the count is the one with these low bits that is nearest to the last reference's.
        period = 1 << first.sequence_set.order_bits
        count = (
            self._reference_count
            + (first.order_count - self._reference_count + period // 2) % period
            - period // 2
        )
        if first.is_reference:
            self._reference_count = count
        self._order = self._base + count
        return self._order, False


class _DecodedOrder:
    """The order in which the decoder gives pictures out: a last resort, since it costs a whole decode."""

    def __init__(self, stream: av.VideoStream) -> None:
        self._stream, self._count = stream, 0
        self._shown: list[int] = []
        stream.codec_context.flush_buffers()

    def read(self, packet: av.Packet | None) -> None:
        if packet is not None:
            packet.pts, self._count = self._count, self._count + 1
        with suppress(av.FFmpegError):
            self._shown += [picture.pts for picture in self._stream.decode(packet) if picture.pts is not None]

    def finish(self) -> Ints:
        self.read(None)
        order = np.arange(self._count)
        order[self._shown] = np.sort(self._shown)
        return order
