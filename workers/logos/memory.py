"""The wipes that a league is known to use, as bytes to keep between games."""

from collections.abc import Sequence
from typing import Annotated

import msgspec

from workers.errors import InputError
from workers.logos.signatures import Signature

MOST_WIPES = 24  # several broadcasters' worth; under 1.2 MB, and usually 10 kB each

_Count = Annotated[int, msgspec.Meta(ge=0)]


class Wipe(msgspec.Struct, frozen=True):
    signature: Signature
    opened: _Count = 0  # how many replays
    closed: _Count = 0

    @property
    def role(self) -> float:
        """Near 1 if it has only ever opened replays, near -1 if it has only closed them; 0 while unknown."""
        return (self.opened - self.closed) / (self.opened + self.closed + 2)


class _Memory(msgspec.Struct, tag="wipes-1"):
    wipes: Annotated[tuple[Wipe, ...], msgspec.Meta(max_length=MOST_WIPES)]


def read_wipes(data: bytes) -> tuple[Wipe, ...]:
    try:
        return msgspec.msgpack.decode(data, type=_Memory).wipes if data else ()
    except msgspec.DecodeError as error:
        raise InputError(
            f"The remembered wipes are damaged ({error}). Clear them, and they will be learned again."
        ) from error


def write_wipes(wipes: Sequence[Wipe]) -> bytes:
    """Those beyond `MOST_WIPES` are forgotten, so give the latest first."""
    return msgspec.msgpack.encode(_Memory(tuple(wipes[:MOST_WIPES]))) if wipes else b""
