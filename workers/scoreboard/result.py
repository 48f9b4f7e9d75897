"""What a video's scorebug said."""

from dataclasses import dataclass

from workers.spans import Span

SCOREBOARD_VERSION = 4  # for cache keys: raise it when the reader would give another result
NO_BREAK_S = 2  # two spans whose clocks are this close where they meet have no break between them


@dataclass(frozen=True)
class ClockSpan:
    """From `start_s` to `end_s` the clock shows `rate * video_s + offset_s` seconds."""

    start_s: float
    end_s: float
    offset_s: float
    rate: int = 1  # 0 is a stopped clock, -1 counts down

    def shown_s(self, video_s: float) -> float:
        return self.rate * video_s + self.offset_s


@dataclass(frozen=True)
class ScoreChange:
    """A score, in screen order, from when it was first seen until it was last seen."""

    video_s: float
    score: tuple[int, int]
    last_seen_s: float


@dataclass(frozen=True)
class Scoreboard:
    clock: tuple[ClockSpan, ...] = ()
    scores: tuple[ScoreChange, ...] = ()  # the first score seen, then each change
    teams: tuple[str, str] | None = None  # as printed, in screen order
    hidden: tuple[Span, ...] = ()  # where the scorebug was looked for and was not on screen
    added: tuple[ClockSpan, ...] = ()  # a second clock, of added time, while the first stands at 45:00
