"""What a release holds of one game."""

from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

from workers.scoring.classes import V1, V2, Classes, class_index
from workers.spans import Span

CLASSES: dict[str, Classes] = {"v1": V1, "v2": V2}
SPLITS = ("train", "valid", "test")
OWN_GOAL = "soccer-ball-own"  # the one v1 label that is a detail of a kind, and no kind
NO_TEAM = "not applicable"


class Label(NamedTuple):
    half: int
    position_ms: int  # video time since the first frame of the half
    v1: str  # its name in Labels.json; empty when it is none of the three classes
    v2: str
    team: str  # "home", "away" or empty
    visible: bool
    window_ms: tuple[int, int] | None = None  # of an event that is known only to the minute

    def name_in(self, label_set: str) -> str:
        """As that set's label file spells it; empty when that file leaves it out."""
        return self.v1 if label_set == "v1" else self.v2

    def class_in(self, label_set: str) -> str:
        return v1_class(self.v1) if label_set == "v1" else self.v2


@dataclass(frozen=True)
class GameLabels:
    name: str  # its folder: <league>/<season>/<game>
    home: str
    away: str
    halves: tuple[Span, ...]  # in the game's video time; none for a game with no video
    labels: tuple[Label, ...]

    def counts(self, label_set: str) -> Counter[str]:
        return Counter(label.class_in(label_set) for label in self.labels)


def v1_class(name: str) -> str:
    """The class under which a v1 label is scored; empty when there is none."""
    index = class_index(name, V1, in_labels=True)
    return "" if index is None else V1[index]
