"""Labels and predictions in memory: one row an event, as columns."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from workers.scoring.classes import Classes

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]

HALF_MS = 120 * 60 * 1000  # the official evaluator's length of a half


class Spot(NamedTuple):
    half: int  # 1 or 2
    position_ms: int  # from the start of the half
    label: str
    confidence: float = 1.0
    visible: bool = True


class Columns(NamedTuple):
    """The events of one game, in file order."""

    half: ArrayLike = ()
    position_ms: ArrayLike = ()
    label: ArrayLike = ()  # index of the class
    confidence: ArrayLike = ()
    visible: ArrayLike = ()


@dataclass(frozen=True, eq=False)
class Spots:
    """The events of several games. Order within a game counts: of two in one frame, the last is kept."""

    classes: Classes
    games: tuple[str, ...]
    game: Ints  # index into `games`
    half: Ints
    position_ms: Ints
    label: Ints  # index into `classes`
    confidence: Floats
    visible: Flags

    @classmethod
    def of(cls, classes: Sequence[str], games: Mapping[str, Iterable[Spot]]) -> "Spots":
        index = {name: number for number, name in enumerate(classes)}
        columns = {
            game: Columns(*zip(*((*spot[:2], index[spot.label], *spot[3:]) for spot in spots), strict=True))
            for game, spots in games.items()
        }
        return cls.joined(tuple(classes), columns)

    @classmethod
    def joined(cls, classes: Classes, games: Mapping[str, Columns]) -> "Spots":
        def column(name: str, dtype: type) -> NDArray:
            parts = (Columns(), *games.values())
            return np.concatenate([np.asarray(getattr(part, name), dtype) for part in parts])

        return cls(
            classes,
            tuple(games),
            np.repeat(np.arange(len(games)), [np.size(part.half) for part in games.values()]),
            column("half", np.int64),
            column("position_ms", np.int64),
            column("label", np.int64),
            column("confidence", np.float64),
            column("visible", np.bool_),
        )

    def __len__(self) -> int:
        return len(self.game)

    def only(self, games: Sequence[str]) -> "Spots":
        """The events of these games, numbered in the order given."""
        wanted = {name: number for number, name in enumerate(games)}
        if unknown := wanted.keys() - set(self.games):
            raise KeyError(min(unknown))
        game = np.array([wanted.get(name, -1) for name in self.games], np.int64)[self.game]
        kept = game >= 0
        columns = (getattr(self, name)[kept] for name in Columns._fields)
        return Spots(self.classes, tuple(games), game[kept], *columns)

    def rows(self) -> dict[str, list[Spot]]:
        games: dict[str, list[Spot]] = {name: [] for name in self.games}
        columns = (getattr(self, name).tolist() for name in ("game", *Columns._fields))
        for game, half, position_ms, label, confidence, visible in zip(*columns, strict=True):
            games[self.games[game]].append(Spot(half, position_ms, self.classes[label], confidence, visible))
        return games
