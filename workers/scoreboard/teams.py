"""Whether two graphics name the same teams."""

import re
import unicodedata
from difflib import SequenceMatcher

Teams = tuple[str, str]

_ALIKE = 0.66  # two letters of three


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name))).upper().replace("0", "O")


def same_print(one: str, other: str) -> bool:
    """Whether these are two readings of one printed name."""
    return bool(one and other) and SequenceMatcher(None, _letters(one), _letters(other)).ratio() >= _ALIKE


def same_team(one: str, other: str) -> bool:
    """As `same_print`, and also a code or short form beside the full name: `RMA` and `Real Madrid`."""
    short, full = sorted((one, other), key=lambda name: len(_letters(name)))
    if same_print(one, other):
        return True
    shortened = re.compile(".*".join(map(re.escape, _letters(short))))
    words = full.split()
    tails = (_letters("".join(words[start:])) for start in range(len(words)))
    return len(_letters(short)) > 1 and any(map(shortened.match, tails))


def same_game(one: Teams, other: Teams) -> bool:
    """Both teams match, or one does and the other cannot be compared: unread, or a code and a full name."""
    pairs = list(zip(one, other, strict=True))
    differ = [(a, b) for a, b in pairs if not same_team(a, b)]
    return len(differ) < 2 and all(not (a and b) or (len(a) <= 4) != (len(b) <= 4) for a, b in differ)
