"""One size of picture buffer for all the sequence sets of a track.

Where that size changes, a decoder may throw away the pictures it has not shown yet (H.264, section C.4.4).
Asking for more room than a stream needs changes nothing in how it decodes.
"""

from contextlib import suppress
from dataclasses import dataclass

from workers.video import h264
from workers.video.h264 import Bits, SequenceSet

_MAX_FRAMES = 16
# Table A-1: from each level on, the macroblocks that the buffer holds.
_LEVEL_BLOCKS = {
    0: 396, 11: 900, 12: 2376, 21: 4752, 22: 8100, 31: 18000,
    32: 20480, 40: 32768, 42: 34816, 50: 110400, 51: 184320, 60: 696320,
}  # fmt: skip
_EMPTY_USABILITY = "1" + "0" * 8
_NO_OTHER_LIMITS = "11" + h264.code(0) * 2 + h264.code(15) * 2  # on motion vectors and picture sizes


@dataclass(frozen=True)
class _Needs:
    head: str  # the set's bits, up to where it states them
    reordered: int
    buffered: int


def with_one_buffer(units: list[bytes], reordered: int) -> list[bytes]:
    """The sequence sets, each asking for what the most demanding needs. `reordered` is the track's depth."""
    with suppress(h264.Malformed):  # some cameras cut their sets short, and those are best left alone
        needs = [_read(SequenceSet.parse(unit)) for unit in units]
        reordered = max(reordered, *(need.reordered for need in needs))
        buffered = max(reordered, *(need.buffered for need in needs))
        level, tail = (
            max(unit[3] for unit in units),
            _NO_OTHER_LIMITS + h264.code(reordered) + h264.code(buffered),
        )
        heads = [need.head[:24] + f"{level:08b}" + need.head[32:] for need in needs]
        return [h264.escape(h264.from_bits(head + tail + "1")) for head in heads]
    return units


def _read(own: SequenceSet) -> _Needs:
    payload = h264.unescape(own.unit)
    bits = Bits(payload, at=own.usability_at)
    blocks = -(-own.size[0] // 16) * -(-own.size[1] // 16)
    room = max(room for level, room in _LEVEL_BLOCKS.items() if level <= own.unit[3])
    unstated = max(min(room // blocks, _MAX_FRAMES), own.references)
    if not bits.read(1):
        return _Needs(h264.to_bits(payload)[: own.usability_at] + _EMPTY_USABILITY, 0, unstated)
    _skip_to_restrictions(bits)
    head = h264.to_bits(payload)[: bits.at]
    if not bits.read(1):
        return _Needs(head, 0, unstated)
    bits.read(1)
    *_, reordered, buffered = (bits.unsigned() for _ in range(6))
    return _Needs(head, reordered, max(buffered, own.references))


def _skip_to_restrictions(bits: Bits) -> None:
    """Section E.1.1."""
    if bits.read(1) and bits.read(8) == 255:  # pixel shape
        bits.read(32)
    bits.read(bits.read(1))  # overscan
    if bits.read(1):  # signal type, then colours
        bits.read(4)
        bits.read(24 * bits.read(1))
    for _ in range(2 * bits.read(1)):  # chroma position
        bits.unsigned()
    bits.read(65 * bits.read(1))  # timing
    has_schedule = False
    for _ in ("network", "picture"):
        if bits.read(1):
            has_schedule, count = True, bits.unsigned() + 1
            bits.read(8)
            for _ in range(count):
                bits.unsigned(), bits.unsigned(), bits.read(1)
            bits.read(20)
    bits.read(has_schedule + 1)  # low delay; picture structure
