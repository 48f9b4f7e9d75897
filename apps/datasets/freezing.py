"""Making a release."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from apps.annotations.models import Event, forget_kinds
from apps.datasets.labelling import EVENT_FIELDS, Labeller
from apps.datasets.models import Release, ReleasedGame
from apps.datasets.sharing import hidden_games
from apps.matches.models import Game
from workers.datasets.labels import CLASSES, SPLITS
from workers.datasets.splits import balanced_splits
from workers.errors import InputError

MAX_GAMES = 2000  # SoccerNet has 550


class Unfit(NamedTuple):
    game: int
    title: str
    cause: str


class UnfitGames(InputError):
    def __init__(self, games: Sequence[Unfit]) -> None:
        super().__init__(f"{len(games)} of the games cannot be released. {games[0].title}: {games[0].cause}")
        self.games = games


def releasable_games() -> QuerySet[Game]:
    return Game.objects.filter(club__research_consent=True).select_related(
        "club", "home", "away", "season__league"
    )


def title_of(game: Game) -> str:
    return f"{game}, {game.played_on}" if game.played_on else str(game)


@transaction.atomic
def freeze(release: Release, game_ids: Collection[int], *, skip_unfit: bool = False) -> list[Unfit]:
    """Save `release` as the next version of its name. Returns the games that were skipped."""
    if release.valid_percent + release.test_percent > 100:
        raise InputError("The valid and test splits cannot hold more than 100% of the games.")
    released, unfit = _label(release, set(game_ids))
    if unfit and not (skip_unfit and released):
        raise UnfitGames(unfit)
    release.name = release.name.lower()
    earlier = Release.objects.filter(name=release.name).order_by("version")
    _deal(release, released, earlier)
    release.version = max(earlier.values_list("version", flat=True), default=0) + 1
    release.game_count = len(released)
    try:
        release.save()
    except IntegrityError:
        raise InputError(f"Someone has just frozen {release}. Look at it, or try again.") from None
    for game in released:
        game.release = release
    ReleasedGame.objects.bulk_create(released, batch_size=100)
    return unfit


def _label(release: Release, game_ids: set[int]) -> tuple[list[ReleasedGame], list[Unfit]]:
    if not 0 < len(game_ids) <= MAX_GAMES:
        raise InputError(f"Choose from 1 to {MAX_GAMES:,} games.")
    # Edits lock their game too, so its kick-offs and events are read as they stood at one moment.
    games = list(
        releasable_games()
        .filter(pk__in=game_ids)
        .select_for_update(of=["self"], no_key=True)
        .select_related("imported")
        .defer("imported__annotations", "season__league__known_wipes")
        .prefetch_related("videos", "periods", "syncs")
        .order_by("pk")
    )
    if missing := game_ids - {game.pk for game in games}:
        raise InputError(f"Game {min(missing)} does not exist, or its club has not agreed to research use.")
    events = defaultdict(list)
    rows = Event.objects.filter(game__in=game_ids, rejected=False).order_by("pk")
    for row in rows.values_list(*EVENT_FIELDS, named=True).iterator():
        events[row[0]].append(row)
    forget_kinds()
    released: dict[str, ReleasedGame] = {}
    unfit = []
    for game in games:
        try:
            made = Labeller(game, events[game.pk], release).released()
            if released.setdefault(made.name.casefold(), made) is not made:
                raise InputError("Another of the chosen games was imported from the same folder.")
        except InputError as error:
            unfit.append(Unfit(game.pk, title_of(game), str(error)))
    return sorted(released.values(), key=lambda made: made.name), unfit


def _deal(release: Release, games: list[ReleasedGame], earlier: QuerySet[Release]) -> None:
    """A game keeps the split it had in an earlier version, or a model could be tested on what it learnt."""
    before = ReleasedGame.objects.filter(release__in=earlier).order_by("pk").values_list("game", "split")
    splits_before, hidden = dict(before), hidden_games()
    kept = {
        row: SPLITS.index(splits_before[game.game_id])
        for row, game in enumerate(games)
        if game.game_id in splits_before
    }
    counts = [  # the deal must tell nothing of hidden labels
        [0 if game in hidden else game.counts[name] for name in CLASSES[release.label_set]] for game in games
    ]
    shares = (100 - release.valid_percent - release.test_percent, release.valid_percent, release.test_percent)
    for game, split in zip(games, balanced_splits(counts, shares, release.seed, kept), strict=True):
        game.split = SPLITS[split]
