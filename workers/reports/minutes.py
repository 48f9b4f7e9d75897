"""Minutes as reports print them."""

import re
import unicodedata

PERIOD_ENDS = (45, 90, 105, 120)  # of the professional game, which is what the sites report
SHOOTOUT_PERIOD = len(PERIOD_ENDS) + 1
LAST_MINUTE = 150  # extra time with every stoppage run on; anything later is a slip or not a minute

TICK = "['’‘′`´ʼ\"”″]"
_UNIT = rf"(?:\s?{TICK}{{1,2}}|(?:st|nd|rd|th|\.|e)?\s?min(?:ute|uto)?s?\b\.?|(?:st|nd|rd|th|m)\b|\.(?!\d))"
MINUTE = rf"\d{{1,3}}{_UNIT}?(?:\s?\+\s?\d{{1,2}}{_UNIT}?|\s?\(\+\d{{1,2}}{TICK}?\))?"


def read_minute(text: str) -> tuple[int, int] | None:
    """The minute and added minutes of `23`, `23'`, `45+2`, `90'+3'` or `23rd min`; else None."""
    text = re.sub(
        r"^(\d+)[.,]0+$", r"\1", unicodedata.normalize("NFKC", text.replace("´", "'")).strip().lstrip("'")
    )
    if not re.fullmatch(MINUTE, text, re.I):
        return None
    minute, added, *_ = (*map(int, re.findall(r"\d+", text)), 0)
    # Some count the first minute as 0.
    return (max(minute, 1), added) if minute <= LAST_MINUTE else None


def run_on(minute: int, period: int) -> tuple[int, int]:
    """A minute that ran on past its period's end, as it is printed: 92 in period 2 is 90+2."""
    end = PERIOD_ENDS[min(max(period, 1), len(PERIOD_ENDS)) - 1]
    return min(minute, end), max(minute - end, 0)
