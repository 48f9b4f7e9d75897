"""Labels made from the platform's own games: their confirmed events, in SoccerNet's terms."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.db.models import QuerySet

from apps.annotations.models import kind_labels
from apps.leaderboard.models import Benchmark
from apps.matches.models import Game
from workers.errors import InputError
from workers.scoring.spots import HALF_MS, Spot, Spots

EARLY_TAG_S = 5  # a tag this little before the kick-off is the kick-off's own imprecision


@dataclass(frozen=True)
class Release:
    labels: Spots
    clubs: dict[str, int]  # the club of each game


def releasable_games() -> QuerySet[Game]:
    games = Game.objects.filter(club__research_consent=True, events__tagged_s__isnull=False)
    return games.distinct().select_related("club", "home", "away")


def make_release(game_ids: Iterable[int]) -> Release:
    """Games get neutral names, and no player, side or score goes into the labels."""
    spots, clubs = {}, {}
    games = Game.objects.filter(pk__in=list(game_ids)).select_related("club", "home", "away").order_by("pk")
    for game in games.prefetch_related("events", "periods"):
        if not game.club.research_consent:
            raise InputError(f"{game}: {game.club} has not agreed to research use.")
        name = f"touchline/{game.played_on.year if game.played_on else 'undated'}/game-{game.pk}"
        spots[name], clubs[name] = _spots(game), game.club_id
    used = {spot.label for rows in spots.values() for spot in rows}
    if not used:
        raise InputError("These games have no confirmed events.")
    return Release(Spots.of([label for label in kind_labels().values() if label in used], spots), clubs)


def remake_release(benchmark: Benchmark) -> Spots:
    """The benchmark's games and classes, with their events as they are now."""
    names = {_game_id(name): name for name in benchmark.versions.latest("number").clubs}
    if not names:
        raise InputError("This benchmark was made from a file of labels. Give the corrected file.")
    games = make_release(names).labels.rows().items()
    kept = {
        names[_game_id(name)]: [s for s in spots if s.label in benchmark.classes] for name, spots in games
    }
    return Spots.of(benchmark.classes, kept)


def _game_id(name: str) -> int:
    return int(name.rpartition("-")[2])


def _spots(game: Game) -> list[Spot]:
    """Half 2 runs from the second kick-off to the end, so it holds any later periods too."""
    events = [event for event in game.events.all() if not event.rejected]
    if unconfirmed := sum(event.tagged_s is None for event in events):
        # Leaving them out would count a right prediction as a false alarm.
        raise InputError(f"{game} has events that nobody has confirmed or rejected ({unconfirmed}).")
    kickoffs_s = {period.number: period.kickoff_s for period in game.periods.all()}
    if not {1, min(2, game.period_count)} <= kickoffs_s.keys():
        raise InputError(f"{game} lacks a kick-off time. Set it on the game's page.")
    spots = []
    for event in events:
        video_s = event.tagged_s or 0.0
        half = 2 if video_s + EARLY_TAG_S >= kickoffs_s.get(2, float("inf")) else 1
        position_ms = round(1000 * (video_s - kickoffs_s[half]))
        if not -1000 * EARLY_TAG_S <= position_ms < HALF_MS:
            raise InputError(f"{game}: the event {event} lies before the kick-off, or two hours after it.")
        spots.append(Spot(half, max(position_ms, 0), event.get_kind_display(), visible=event.visible))
    return sorted(spots)
