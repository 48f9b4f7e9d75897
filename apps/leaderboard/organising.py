"""What organisers do: create a benchmark, and correct its labels."""

import io
import random
from collections.abc import Mapping, Sequence

from django.core.files.base import ContentFile
from django.db import transaction

from apps.jobs.services import enqueue
from apps.leaderboard.models import Benchmark, LabelVersion, Phase, Split
from workers.errors import InputError
from workers.scoring.games import game_names
from workers.scoring.spots import Spots
from workers.scoring.writing import write_labels


def deal_games(games: Sequence[str], open_percent: int, private_percent: int) -> dict[str, list[str]]:
    """The games of each kind of split. The deal is unseeded, so nobody can work out which are private."""
    deck = random.SystemRandom().sample(games, len(games))
    opened, private = (max(round(len(deck) * p / 100), p > 0) for p in (open_percent, private_percent))
    if opened + private >= len(deck):
        raise InputError(
            f"These shares leave none of the {len(deck)} games for the public board. Lower them."
        )
    return {
        Split.Access.OPEN: deck[:opened],
        Split.Access.PUBLIC: deck[opened + private :],
        Split.Access.PRIVATE: deck[opened : opened + private],
    }


@transaction.atomic
def create_benchmark(
    benchmark: Benchmark,
    labels: Spots,
    games: Mapping[str, Sequence[str]],
    phase: Phase,
) -> Benchmark:
    """Save a benchmark with one split for each access in `games`, and a phase that scores the hidden ones."""
    benchmark.classes = list(labels.classes)
    benchmark.save()
    splits = [
        benchmark.splits.create(name=str(access), access=access, games=sorted(names))
        for access, names in games.items()
        if names
    ]
    phase.benchmark = benchmark
    phase.save()
    phase.splits.set(split for split in splits if split.access != Split.Access.OPEN)
    _freeze(LabelVersion(benchmark=benchmark, number=1), labels)
    return benchmark


def check_covers(benchmark: Benchmark, labels: Spots) -> None:
    needed = {game for split in benchmark.splits.all() for game in split.games}
    if missing := sorted(needed - set(labels.games)):
        raise InputError(f"The labels lack {len(missing)} of the benchmark's games, such as {missing[0]}.")


@transaction.atomic
def correct_labels(benchmark: Benchmark, labels: Spots, note: str) -> LabelVersion:
    """Add a version. The boards move to it all at once, when every submission has been scored against it."""
    Benchmark.objects.select_for_update().get(pk=benchmark.pk)
    check_covers(benchmark, labels)
    last = benchmark.versions.latest("number")
    version = _freeze(LabelVersion(benchmark=benchmark, number=last.number + 1, note=note), labels)
    rescore(benchmark)
    return version


def rescore(benchmark: Benchmark) -> None:
    enqueue("rescore-benchmark", benchmark.pk)


def _freeze(version: LabelVersion, labels: Spots) -> LabelVersion:
    if game_names([tuple(game.split("/")) for game in labels.games]) != list(labels.games):
        raise InputError(
            "Name each game as <league>/<season>/<game>: these would read back under other names."
        )
    write_labels(packed := io.BytesIO(), labels)
    version.games = list(labels.games)
    version.archive.save("labels.zip", ContentFile(packed.getvalue()))
    return version
