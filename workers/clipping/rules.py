"""The numbers of the clipping protocol (Valand et al. 2021, sections 4.6 and 4.7)."""

from dataclasses import dataclass
from typing import Literal

Style = Literal["short", "full", "static"]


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
