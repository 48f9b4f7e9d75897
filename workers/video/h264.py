"""As much H.264 syntax (ITU-T H.264, section 7.3) as joining streams needs."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

SLICE, IDR_SLICE, SEI, SPS, PPS = 1, 5, 6, 7, 8
BASELINE, MAIN, HIGH = 66, 77, 100

_NEVER_IN_A_UNIT = re.compile(b"\0\0[\0-\2]")
_NEEDS_ESCAPE = re.compile(b"\0\0(?=[\0-\3])")
_SLICE_HEAD_BYTES = 32  # holds every field of a slice header that is read here


class Malformed(Exception):
    """The bytes are not the H.264 that they should be."""


def unit_type(unit: bytes) -> int:
    return unit[0] & 31


def unescape(unit: bytes) -> bytes:
    return unit.replace(b"\0\0\3", b"\0\0")


def escape(payload: bytes) -> bytes:
    return _NEEDS_ESCAPE.sub(b"\0\0\3", payload)


def split_units(packet: bytes, length_size: int | None) -> list[bytes]:
    """A packet's NAL units. They follow their lengths, or start codes if `length_size` is None."""
    if length_size is None:
        units = packet.split(b"\0\0\1")[1:]
    else:
        units, at = [], 0
        while at < len(packet):
            start = at + length_size
            at = start + int.from_bytes(packet[at:start])
            if at > len(packet):
                raise Malformed("a unit runs past its packet")
            units.append(packet[start:at])
        if any(unit.endswith(bytes(4)) for unit in units):
            raise Malformed("a unit ends in blank bytes")
    units = [unit.rstrip(b"\0") for unit in units]
    if not units or any(not unit or unit[0] & 128 or _NEVER_IN_A_UNIT.search(unit) for unit in units):
        raise Malformed("a unit is damaged")
    return units


def join_units(units: Iterable[bytes]) -> bytes:
    return b"".join(part for unit in units for part in (len(unit).to_bytes(4), unit))


def read_header(extradata: bytes | None) -> tuple[int | None, list[bytes]]:
    """The `length_size` of a stream's packets and its parameter sets, from avcC or start-code form."""
    if not extradata:
        return None, []
    if extradata[0] != 1:
        return None, split_units(extradata, None)
    bits, units = Bits(extradata, at=38), []
    length_size = bits.read(2) + 1
    for count_mask in (31, 255):
        for _ in range(bits.read(8) & count_mask):
            size = bits.read(16)
            units.append(bits.read(size * 8).to_bytes(size).rstrip(b"\0"))
    return length_size, [unit for unit in units if unit]


def write_header(sequence_sets: list[bytes], picture_sets: list[bytes]) -> bytes:
    """An avcC record for 8-bit 4:2:0, claiming the profile and level that the most demanding set needs."""
    profile, level, compatible = max(s[1] for s in sequence_sets), max(s[3] for s in sequence_sets), 255
    for unit in sequence_sets:
        compatible &= unit[2]
    record = bytes([1, profile, compatible, level, 255])
    for count, units in ((224 | len(sequence_sets), sequence_sets), (len(picture_sets), picture_sets)):
        record += bytes([count]) + b"".join(len(unit).to_bytes(2) + unit for unit in units)
    return record + (b"\xfd\xf8\xf8\0" if profile == HIGH else b"")


@dataclass(frozen=True)
class Field:
    """An Exp-Golomb number and the bits of the unescaped unit that hold it."""

    value: int
    start: int
    end: int


class Bits:
    def __init__(self, payload: bytes, *, at: int) -> None:
        self._number, self._size, self.at = int.from_bytes(payload), len(payload) * 8, at

    def read(self, count: int) -> int:
        self.at += count
        if self.at > self._size:
            raise Malformed("a unit ends early")
        return self._number >> (self._size - self.at) & ((1 << count) - 1)

    def unsigned(self) -> int:
        left = self._size - self.at
        zeros = left - (self._number & ((1 << left) - 1)).bit_length()
        return self.read(2 * zeros + 1) - 1

    def signed(self) -> int:
        code = self.unsigned()
        return (code + 1) // 2 if code % 2 else -(code // 2)

    def field(self) -> Field:
        start = self.at
        return Field(self.unsigned(), start, self.at)


def code(value: int) -> str:
    """A number's Exp-Golomb bits."""
    return f"{value + 1:b}".zfill(2 * (value + 1).bit_length() - 1)


def to_bits(payload: bytes) -> str:
    return "".join(f"{byte:08b}" for byte in payload)


def from_bits(bits: str) -> bytes:
    bits += "0" * (-len(bits) % 8)
    return int(bits, 2).to_bytes(len(bits) // 8)


def rewrite(unit: bytes, changes: dict[Field, int]) -> bytes:
    """The unit with other values in some fields.

    A slice's data is aligned to bytes, so there a new code must differ in length by whole bytes.
    """
    changes = {field: value for field, value in changes.items() if value != field.value}
    if not changes:
        return unit
    payload = unescape(unit)
    head_size = _SLICE_HEAD_BYTES if unit_type(unit) in (SLICE, IDR_SLICE) else len(payload)
    head = to_bits(payload[:head_size])
    for field in sorted(changes, key=lambda field: -field.start):
        head = head[: field.start] + code(changes[field]) + head[field.end :]
    payload = from_bits(head) + payload[head_size:]
    if unit_type(unit) in (SPS, PPS):
        payload = payload.rstrip(b"\0")
    return escape(payload) + (b"" if payload[-1] else b"\3")


@dataclass(frozen=True)
class SequenceSet:
    unit: bytes
    id: Field
    ordinary: bool  # 8-bit 4:2:0, in a profile that browsers play
    frame_number_bits: int
    order_bits: int  # 0 where slices carry no picture order count
    progressive: bool
    size: tuple[int, int]
    references: int  # frames that later ones may refer to
    usability_at: int  # the bit where the part for the player (VUI) begins

    @classmethod
    def parse(cls, unit: bytes) -> "SequenceSet":
        bits = Bits(unescape(unit), at=32) if len(unit) > 4 else Bits(b"", at=0)
        own_id = bits.field()
        ordinary = unit[1] in (BASELINE, MAIN, HIGH)
        if unit[1] not in (BASELINE, MAIN, 88):
            chroma = bits.unsigned()
            bits.read(chroma == 3)
            ordinary &= (chroma, bits.unsigned(), bits.unsigned(), bits.read(1)) == (1, 0, 0, 0)
            if bits.read(1):
                _skip_scaling_lists(bits, 12 if chroma == 3 else 8)
        frame_number_bits, order_type = bits.unsigned() + 4, bits.unsigned()
        order_bits = bits.unsigned() + 4 if order_type == 0 else 0
        if order_type == 1:
            bits.read(1), bits.signed(), bits.signed()
            for _ in range(bits.unsigned()):
                bits.signed()
        references, _gaps_allowed = bits.unsigned(), bits.read(1)
        columns, rows, progressive = bits.unsigned() + 1, bits.unsigned() + 1, bits.read(1)
        bits.read(1 if progressive else 2)
        left, right, top, bottom = [bits.unsigned() for _ in range(4)] if bits.read(1) else (0, 0, 0, 0)
        size = (columns * 16 - 2 * (left + right), (2 - progressive) * (rows * 16 - 2 * (top + bottom)))
        return cls(
            unit,
            own_id,
            ordinary,
            frame_number_bits,
            order_bits,
            bool(progressive),
            size,
            references,
            bits.at,
        )


def _skip_scaling_lists(bits: Bits, count: int) -> None:
    for number in range(count):
        if bits.read(1):
            scale = 8
            for _ in range(16 if number < 6 else 64):
                if not (scale := (scale + bits.signed()) % 256):
                    break


@dataclass(frozen=True)
class PictureSet:
    unit: bytes
    id: Field
    sequence_id: Field

    @classmethod
    def parse(cls, unit: bytes) -> "PictureSet":
        bits = Bits(unescape(unit), at=8)
        return cls(unit, bits.field(), bits.field())


@dataclass(frozen=True)
class Slice:
    unit: bytes
    sequence_set: SequenceSet
    picture_set: PictureSet
    first_block: int
    picture_set_id: Field
    frame_number: int
    bottom_field: bool | None  # None in a whole frame
    idr_id: Field | None
    order_count: int  # its low `order_bits` only

    @property
    def is_reference(self) -> bool:
        return bool(self.unit[0] & 96)


class Parser:
    """Reads one stream's packets in order, keeping track of its parameter sets."""

    def __init__(self, extradata: bytes | None) -> None:
        self._sequence_sets: dict[int, SequenceSet] = {}
        self._picture_sets: dict[int, PictureSet] = {}
        self._length_size, units = read_header(extradata)
        for unit in units:
            self._remember(unit)

    def parse(self, packet: bytes) -> tuple[list[Slice], list[bytes]]:
        """A packet's slices, of which there is at least one, and its SEI units."""
        slices, extras = [], []
        for unit in split_units(packet, self._length_size):
            if unit_type(unit) in (SLICE, IDR_SLICE):
                slices.append(self._slice(unit))
            elif unit_type(unit) == SEI:
                extras.append(unit)
            else:
                self._remember(unit)
        if not slices:
            raise Malformed("a packet holds no picture")
        return slices, extras

    def _remember(self, unit: bytes) -> None:
        if unit_type(unit) == SPS:
            sequence_set = SequenceSet.parse(unit)
            self._sequence_sets[sequence_set.id.value] = sequence_set
        elif unit_type(unit) == PPS:
            picture_set = PictureSet.parse(unit)
            self._picture_sets[picture_set.id.value] = picture_set

    def _slice(self, unit: bytes) -> Slice:
        bits = Bits(unescape(unit[:_SLICE_HEAD_BYTES]), at=8)
        first_block, kind, picture_set_id = bits.unsigned(), bits.unsigned(), bits.field()
        picture_set = self._picture_sets.get(picture_set_id.value)
        sequence_set = self._sequence_sets.get(picture_set.sequence_id.value) if picture_set else None
        if kind > 9 or picture_set is None or sequence_set is None:
            raise Malformed("a slice header is damaged")
        frame_number = bits.read(sequence_set.frame_number_bits)
        bottom_field = bool(bits.read(1)) if not sequence_set.progressive and bits.read(1) else None
        idr_id = bits.field() if unit_type(unit) == IDR_SLICE else None
        order_count = bits.read(sequence_set.order_bits)
        return Slice(
            unit,
            sequence_set,
            picture_set,
            first_block,
            picture_set_id,
            frame_number,
            bottom_field,
            idr_id,
            order_count,
        )


def sei_messages(unit: bytes) -> Iterator[tuple[int, bytes]]:
    """Each message of an SEI unit: its type, and a unit that holds it alone."""
    payload, at = unescape(unit), 1
    while at < len(payload) - 1:
        start, numbers = at, []
        for _ in ("type", "size"):
            run = len(payload) - at - len(payload[at:].lstrip(b"\xff"))
            numbers.append(sum(payload[at : at + run + 1]))
            at += run + 1
        at += numbers[1]
        if at < len(payload):
            yield numbers[0], escape(unit[:1] + payload[start:at] + b"\x80")
