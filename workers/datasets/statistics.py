"""The tables that describe a data set, as Tables 2 and 6 of Giancola et al. 2018 do."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from workers.datasets.labels import CLASSES

_V1_TITLES = {"soccer": "Goals", "card": "Cards", "subs": "Substitutions"}


@dataclass(frozen=True)
class Row:
    name: str
    counts: tuple[int, ...]
    total: int


@dataclass(frozen=True)
class Table:
    columns: tuple[str, ...]
    rows: tuple[Row, ...]
    totals: Row


def games_by_league(names: Iterable[str]) -> Table:
    """Leagues by seasons, from the games' folders."""
    games = Counter((league, season) for league, season, _ in (name.split("/") for name in names))
    return _table(games, sorted({league for league, _ in games}), sorted({season for _, season in games}))


def events_by_class(
    games: Iterable[tuple[str, Mapping[str, int]]], label_set: str, splits: Sequence[str]
) -> Table:
    """Classes by splits, from each game's split and its count of each class."""
    titles = _V1_TITLES if label_set == "v1" else {name: name for name in CLASSES[label_set]}
    events: Counter[tuple[str, str]] = Counter()
    for split, counts in games:
        events.update({(titles[name], split): count for name, count in counts.items()})
    return _table(events, list(titles.values()), splits)


def _table(cells: Counter[tuple[str, str]], rows: Sequence[str], columns: Sequence[str]) -> Table:
    def summed(name: str, parts: Sequence[str]) -> Row:
        counts = tuple(sum(cells[part, column] for part in parts) for column in columns)
        return Row(name, counts, sum(counts))

    return Table(tuple(columns), tuple(summed(name, [name]) for name in rows), summed("Total", rows))
