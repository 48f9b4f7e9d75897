"""One H.264 track put together from pictures of several streams."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import IO, NamedTuple

import numpy as np

from workers.video import h264
from workers.video.buffering import with_one_buffer
from workers.video.h264 import PictureSet, SequenceSet, Slice

TICKS_PER_S = 120_000  # a whole number for each frame of every common rate, 24000/1001 included

_MAX_SEQUENCE_SETS = 31  # what an avcC record can count
_BUFFERING_SEI, _TIMING_SEI, _RECOVERY_SEI = 0, 1, 6
_SPARE_SETS = 2  # kept free for the encoder, which must never be turned away


class TrackFull(Exception):
    """No id is left for another parameter set."""


class Sample(NamedTuple):
    data: bytes
    pts: int
    dts: int
    duration: int
    is_key: bool


@dataclass(frozen=True)
class Coded:
    """One picture as its own stream has it."""

    slices: list[Slice]
    extras: list[bytes]

    @property
    def is_idr(self) -> bool:
        return self.slices[0].idr_id is not None

    def can_follow(self, previous: "Coded | None") -> bool:
        """Whether this is one picture, and none that it may refer to was lost."""
        first, *others = self.slices
        if first.first_block or not all(part.first_block for part in others):
            return False
        if self.is_idr or previous is None:
            return self.is_idr
        last = previous.slices[0]
        return first.frame_number == (last.frame_number + last.is_reference) % (
            1 << first.sequence_set.frame_number_bits
        )


class Track:
    """Gives each distinct parameter set its own id, so that the header can declare them all.

    The header is known only at the end, so the pictures wait in `spool`.
    """

    def __init__(self, spool: IO[bytes]) -> None:
        self._spool = spool
        self._sequence_ids: dict[bytes, int] = {}
        self._picture_ids: dict[tuple[bytes, int, int], int] = {}
        self._sequence_sets: list[bytes] = []
        self._picture_sets: list[bytes] = []
        self._known: dict[tuple[bytes, bytes], tuple[int, int]] = {}
        self._samples: list[tuple[int, int, bool]] = []
        self._last_idr_id: int | None = None

    def __len__(self) -> int:
        return len(self._samples)

    @property
    def header(self) -> bytes:
        shown = np.argsort([pts for _, pts, _ in self._samples])
        reordered = int((shown - np.arange(len(shown))).max())
        return h264.write_header(with_one_buffer(self._sequence_sets, reordered), self._picture_sets)

    def admit(self, picture: Coded) -> None:
        """Make sure that a copied picture can be added, or raise `TrackFull`."""
        for part in picture.slices:
            self._ids(part, spare=_SPARE_SETS)

    def add(self, picture: Coded, pts: int) -> None:
        first = picture.slices[0]
        idr_id = first.idr_id.value if first.idr_id else None
        if idr_id is not None and idr_id == self._last_idr_id:
            # Two IDR pictures in a row with one id would read as one picture.
            idr_id = ((idr_id + 1) ^ 1) - 1 if idr_id else 15
        self._last_idr_id = idr_id
        # Other messages are dropped: cameras put their place and serial number there.
        kept = {_TIMING_SEI, _RECOVERY_SEI}
        if self._ids(first)[0] == first.sequence_set.id.value:
            kept.add(_BUFFERING_SEI)  # it names its sequence set
        units = [unit for extra in picture.extras for kind, unit in h264.sei_messages(extra) if kind in kept]
        for part in picture.slices:
            changes = {part.picture_set_id: self._ids(part)[1]}
            if part.idr_id and idr_id is not None:
                changes[part.idr_id] = idr_id
            units.append(h264.rewrite(part.unit, changes))
        self._samples.append((self._spool.write(h264.join_units(units)), pts, picture.is_idr))

    def samples(self, end: int) -> Iterator[Sample]:
        """The pictures in decoding order. `end` is when the last one stops being shown."""
        shown = np.array([pts for _, pts, _ in self._samples])
        in_order = np.sort(shown)
        decoded = (in_order - (in_order - shown).max()).tolist()
        durations = np.maximum(np.diff(in_order, append=end), 1).tolist()
        self._spool.seek(0)
        for (size, pts, is_key), dts, duration in zip(self._samples, decoded, durations, strict=True):
            yield Sample(self._spool.read(size), pts, dts, duration, is_key)

    def _ids(self, part: Slice, *, spare: int = 0) -> tuple[int, int]:
        """The ids that a slice's sequence set and picture set have in this track."""
        sets = (part.sequence_set.unit, part.picture_set.unit)
        if sets not in self._known:
            sequence_id = self._sequence_id(part.sequence_set, spare)
            self._known[sets] = sequence_id, self._picture_id(part.picture_set, sequence_id, spare)
        return self._known[sets]

    def _sequence_id(self, own: SequenceSet, spare: int) -> int:
        content = h264.rewrite(own.unit, {own.id: 0})
        if content not in self._sequence_ids:
            if len(self._sequence_sets) + spare >= _MAX_SEQUENCE_SETS:
                raise TrackFull
            taken = self._sequence_ids.values()
            free = next(n for n in (own.id.value % 32, *range(32)) if n not in taken)
            self._sequence_ids[content] = free
            self._sequence_sets.append(h264.rewrite(own.unit, {own.id: free}))
        return self._sequence_ids[content]

    def _picture_id(self, own: PictureSet, sequence_id: int, spare: int) -> int:
        """A slice can trade its id only for one whose code is as long, give or take whole bytes."""
        code_bits = len(h264.code(own.id.value)) % 8
        content = (h264.rewrite(own.unit, {own.id: 0, own.sequence_id: 0}), sequence_id, code_bits)
        if content not in self._picture_ids:
            taken = self._picture_ids.values()
            free = [n for n in range(255) if len(h264.code(n)) % 8 == code_bits and n not in taken]
            if len(free) <= spare:
                raise TrackFull
            chosen = own.id.value if own.id.value in free else free[0]
            self._picture_ids[content] = chosen
            self._picture_sets.append(h264.rewrite(own.unit, {own.id: chosen, own.sequence_id: sequence_id}))
        return self._picture_ids[content]
