"""What the command and the platform both do with clip plans: name their files and choose the reel."""

import re
import unicodedata
from collections.abc import Sequence

from workers.spans import Span, merge
from workers.timeline.clocks import format_time
from workers.timeline.events import Event

_NAME_LETTERS = 80
_REPEATED = 0.8  # a clip with this share of its frames already in the reel adds nothing


def file_stem(*parts: str) -> str:
    """A name that is safe on any file system and in a header, whatever people typed."""
    plain = unicodedata.normalize("NFKD", " ".join(parts)).encode("ascii", "ignore").decode()
    return "-".join(re.findall(r"[a-z0-9]+", plain.lower()))[:_NAME_LETTERS].rstrip("-") or "clip"


def clip_name(number: int, event: Event) -> str:
    """Such as `03-goal-45-2min-no-9.mp4`, or `03-goal-12-34.mp4` by video time when it has no minute."""
    when = format_time(event.video_s or 0)
    if event.minute is not None:
        when = f"{event.minute} {event.added or ''}".strip() + "min"
    return f"{file_stem(f'{number:02}', event.kind, when, event.player)}.mp4"


def reel_order(plans: Sequence[Sequence[Span]]) -> list[int]:
    """The indices of the plans that make the reel, in playing order. A double substitution is shown once."""
    chosen: list[int] = []
    shown: list[Span] = []
    for index in sorted((i for i, plan in enumerate(plans) if plan), key=lambda i: plans[i][0].start_s):
        with_it = merge([*shown, *plans[index]])
        if _length_s(with_it) - _length_s(shown) > (1 - _REPEATED) * _length_s(plans[index]):
            chosen.append(index)
            shown = with_it
    return chosen


def _length_s(spans: Sequence[Span]) -> float:
    return sum(span.duration_s for span in spans)
