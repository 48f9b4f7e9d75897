"""Naming games by their folders, and finding each game's predictions whatever folder wraps them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Sequence

from workers.scoring.archive import Parts
from workers.scoring.problems import printable

_LAYOUT_DEPTH = 3  # league, season, game


def game_names(folders: Sequence[Parts]) -> list[str]:
    """The folders without whatever wraps them."""
    names = [folder[-_LAYOUT_DEPTH:] for folder in folders]
    if len(set(names)) < len(set(folders)):
        names = list(folders)
    elif (depth := min(map(len, folders))) < _LAYOUT_DEPTH:
        wrapping = int(depth == 2 and len({folder[0] for folder in folders}) == 1)
        names = [folder[wrapping:] for folder in folders]
    return [printable("/".join(name)) for name in names]


def find_games(games: Sequence[str], folders: Sequence[Parts]) -> list[list[int]]:
    """For each game, the indices of the folders that could be its own. One is what is wanted.

    A folder fits a game when one's path ends with the other's. Longer fits win, then exact spellings.
    """
    endings: defaultdict[Parts, list[int]] = defaultdict(list)
    whole: defaultdict[Parts, list[int]] = defaultdict(list)
    for index, folder in enumerate(folders):
        key = _key(folder)
        whole[key].append(index)
        for start in range(len(key) + 1):
            endings[key[start:]].append(index)
    paths = [tuple(filter(None, game.split("/"))) for game in games]
    keys = [_key(path) for path in paths]
    sharing = Counter(key[start:] for key in keys for start in range(len(key) + 1))

    def fitting(path: Parts, key: Parts) -> list[int]:
        if found := endings.get(key):
            return [index for index in found if folders[index] == path] or found
        shorter = (key[start:] for start in range(1, len(key) + 1))
        return next((whole[end] for end in shorter if end in whole and sharing[end] == 1), [])

    return [fitting(path, key) for path, key in zip(paths, keys, strict=True)]


def _key(folder: Parts) -> Parts:
    # macOS decomposes accents, and OpenSportsLab's copies of SoccerNet have underscores for spaces.
    return tuple(printable(unicodedata.normalize("NFC", part)).replace("_", " ") for part in folder)
