"""Names, which no two sources spell alike."""

import re
import unicodedata
from functools import lru_cache

from workers.reports.result import SIDES
from workers.timeline.events import Side

_SIDE_WORDS: dict[Side, re.Pattern[str]] = {
    "home": re.compile("home( team)?|hosts|heim|local|domicile|casa|thuis"),
    "away": re.compile("away( team)?|visitors?|gast|auswarts|visitante|exterieur|uit"),
}
PARTICLE = re.compile("al|bin|das?|de[lnr]?|della|d[iu]|dos?|el|l[ae]|te[nr]|v[ao]n|y")
_CLUB_WORD = re.compile("1|a[cs]|afc|c[df]|club|de|f[ck]|if|s[ckv]|the|vf[bl]")
_SHORT_FORMS = {"utd": "united", "st": "saint"}


@lru_cache(maxsize=4096)
def fold(text: str) -> str:
    """Lower case, without accents or punctuation: what is left to compare."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", text.casefold()) if not unicodedata.combining(c))
    return " ".join(re.findall(r"[^\W_]+", plain))


def _words(name: str) -> list[str]:
    words = [_SHORT_FORMS.get(word, word) for word in fold(name.replace(".", "")).split()]
    return [word for word in words if not _CLUB_WORD.fullmatch(word)] or words


def likeness(one: str, other: str) -> int:
    """3 for the same name, 2 for the same but for "FC" and the like, 1 for a short form, else 0."""
    first, second = sorted((_words(one), _words(other)), key=lambda words: len("".join(words)))
    if not first:
        return 0
    if fold(one) == fold(other):
        return 3
    if first == second:
        return 2
    # "Man City" for Manchester City; a word of one or two letters ("B", "II") has to be there whole.
    shortened = all(
        any(full == word or (len(word) > 2 and full.startswith(word)) for full in second) for word in first
    )
    initials = len(second) > 2 and first == ["".join(word[0] for word in second)]
    return int(shortened or initials)


@lru_cache(maxsize=1024)
def side_of(name: str, teams: tuple[str, str]) -> Side | None:
    """The side that a word or a team's name stands for; None when it fits neither or both."""
    home, away = (likeness(name, team) for team in teams)
    for side, words in _SIDE_WORDS.items():
        if fold(name) == side or (max(home, away) < 3 and words.fullmatch(fold(name))):
            return side
    return None if home == away else SIDES[away > home]
