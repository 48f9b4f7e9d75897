"""The numbers of the clipping protocol (Valand et al. 2021, sections 4.6 and 4.7)."""

from dataclasses import dataclass
from typing import Literal

from workers.errors import InputError
from workers.timeline.kinds import CARDS

Style = Literal["short", "full", "static"]

_LONGEST_S = 600


@dataclass(frozen=True)
class ClipRule:
    """Seconds before or after the event. The defaults are the paper's, for a goal."""

    start_earliest_s: float = 12  # start at the earliest cut from this long before the event...
    start_latest_s: float = 5  # ...to this long before it
    start_default_s: float = 10
    end_earliest_s: float = 8  # with no logo, end at the last cut from this long after the event...
    end_latest_s: float = 25  # ...to this long after it, which is also the end where there is no cut
    trim_earliest_s: float = 5  # `short` drops the celebration from the first cut from here...
    trim_latest_s: float = 10  # ...to here
    trim_default_s: float = 8
    lead_in_s: float = 0  # how much of the last shot before the replay `short` keeps (5 in section 4.6)
    search_s: float = 50  # the event's replays start within this long after it
    static_before_s: float = 10
    static_after_s: float = 25

    def __post_init__(self) -> None:
        for name, seconds in vars(self).items():
            if not 0 <= seconds <= _LONGEST_S:
                label = name.removesuffix("_s").replace("_", " ").capitalize()
                raise InputError(f"{label} is {seconds:g} s. Give a number from 0 to {_LONGEST_S}.")
        faults = {
            "The earliest start must be at least as long before the event as the latest start.": (
                self.start_earliest_s < self.start_latest_s
            ),
            "The earliest end must not come after the latest end.": self.end_earliest_s > self.end_latest_s,
            "The earliest trim must not come after the latest trim.": self.trim_earliest_s
            > self.trim_latest_s,
            "A clip must run on after its event: the ends and trims must be above 0 s.": not all(
                (self.end_earliest_s, self.trim_earliest_s, self.trim_default_s, self.static_after_s)
            ),
        }
        if any(faults.values()):
            raise InputError(" ".join(message for message, fault in faults.items() if fault))


# A card needs its foul, which comes earlier than a goal's build-up; -12/+15 s is the same group's fallback.
_CARD = ClipRule(
    start_earliest_s=18,
    start_latest_s=8,
    start_default_s=12,
    end_earliest_s=5,
    end_latest_s=15,
    trim_earliest_s=3,
    trim_latest_s=8,
    trim_default_s=6,
    search_s=35,
    static_before_s=12,
    static_after_s=15,
)
# A substitution is never replayed: a replay that follows one fills the pause with something else.
_SUBSTITUTION = ClipRule(
    start_earliest_s=8,
    start_latest_s=2,
    start_default_s=5,
    end_earliest_s=6,
    end_latest_s=15,
    search_s=0,
    static_before_s=5,
    static_after_s=15,
)


def default_rule(kind: str) -> ClipRule:
    if kind in CARDS:
        return _CARD
    return _SUBSTITUTION if kind == "substitution" else ClipRule()
