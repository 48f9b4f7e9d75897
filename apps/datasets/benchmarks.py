"""A release as a leaderboard benchmark: train and valid are open, and test is hidden."""

from collections.abc import Iterable, Mapping

from django.db import transaction

from apps.datasets.models import Release, ReleaseBenchmark, ReleasedGame
from apps.datasets.sharing import Benchmarked, consenting, hidden_games, shared_games
from apps.leaderboard import organising
from apps.leaderboard.models import Benchmark, Phase, Split
from workers.datasets.labels import CLASSES
from workers.errors import InputError
from workers.scoring.spots import Spot, Spots

Access = Split.Access


@transaction.atomic
def make_benchmark(release: Release, benchmark: Benchmark, phase: Phase, private_percent: int) -> Benchmark:
    games = list(consenting(release))
    opened, tested = ([game for game in games if (game.split == "test") == test] for test in (False, True))
    if not tested:
        raise InputError(f"{release} has no test games to score.")
    hidden, public = hidden_games(), Benchmarked.with_access(Access.OPEN)
    if clash := next((game for game in opened if game in hidden), None):
        raise InputError(f"{clash} would be open here, and another benchmark hides its labels.")
    if clash := next((game for game in tested if game in public), None):
        raise InputError(f"{clash} would be hidden here, and another benchmark gives its labels out.")
    splits = _deal(tested, hidden, private_percent) | {Access.OPEN: [game.name for game in opened]}
    organising.create_benchmark(benchmark, _spots(release, {g.name: g for g in games}), splits, phase)
    ReleaseBenchmark.objects.create(benchmark=benchmark, release=release)
    return benchmark


def _deal(games: list[ReleasedGame], hidden: Benchmarked, private_percent: int) -> dict[str, list[str]]:
    """A game keeps the place it has in another benchmark, or a public board could show a private score."""
    private = Benchmarked.with_access(Access.PRIVATE)
    new = [game.name for game in games if game not in hidden]
    dealt = organising.deal_games(new, 0, private_percent) if new else {}
    for game in (game for game in games if game in hidden):
        dealt.setdefault(Access.PRIVATE if game in private else Access.PUBLIC, []).append(game.name)
    return dealt


def corrected_labels(benchmark: Benchmark) -> Spots:
    """The labels of its games in the newest version of its data set, under the names that it knows."""
    source = ReleaseBenchmark.objects.filter(benchmark=benchmark).first()
    if not source:
        raise InputError("This benchmark was made from a file of labels. Give the corrected file.")
    newest = Release.objects.filter(name=source.release.name).latest("version")
    if newest == source.release or newest.label_set != source.release.label_set:
        raise InputError(f"First freeze a new version of {newest.name}, with the same classes.")
    names = dict(source.release.games.values_list("game", "name"))
    return _spots(newest, {names[game.game_id]: game for game in consenting(newest) if game.game_id in names})


def _spots(release: Release, games: Mapping[str, ReleasedGame]) -> Spots:
    if any(game.minute_count for game in games.values()):
        raise InputError(
            f"{release} has labels that are known only to the minute, and a score needs seconds."
        )
    rows = {
        name: [
            Spot(label.half, label.position_ms, label.class_in(release.label_set), visible=label.visible)
            for label in game.labels.labels
        ]
        for name, game in sorted(games.items())
    }
    return Spots.of(CLASSES[release.label_set], rows)


def still_open(benchmark: Benchmark, names: Iterable[str]) -> list[str]:
    """Those of its open games whose labels may still be given out."""
    if source := ReleaseBenchmark.objects.filter(benchmark=benchmark).first():
        return sorted({each.game.name for each in shared_games(source.release) if each.labels} & set(names))
    return sorted(names)
