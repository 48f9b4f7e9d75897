"""What a release's page and its API say of it. Hidden labels are in no figure."""

from dataclasses import dataclass

from apps.datasets.models import Release
from apps.datasets.sharing import Shared
from workers.datasets.labels import SPLITS
from workers.datasets.statistics import Table, events_by_class, games_by_league


@dataclass(frozen=True)
class Statistics:
    games: dict[str, int]  # by split
    withdrawn_games: int
    hidden_games: int
    games_with_video: int  # that may be exported
    video_hours: float
    minute_labels: int
    games_by_league: Table
    events_by_class: Table


def statistics_of(release: Release, games: list[Shared]) -> Statistics:
    labelled = [each.game for each in games if each.labels]
    splits = [split for split in SPLITS if any(game.split == split for game in labelled)]
    filmed_s = [each.game.duration_s for each in games if each.media and each.game.videos]
    return Statistics(
        games={split: sum(each.game.split == split for each in games) for split in SPLITS},
        withdrawn_games=release.game_count - len(games),
        hidden_games=len(games) - len(labelled),
        games_with_video=len(filmed_s),
        video_hours=round(sum(filmed_s) / 3600, 1),
        minute_labels=sum(game.minute_count for game in labelled),
        games_by_league=games_by_league(each.game.name for each in games),
        events_by_class=events_by_class(((g.split, g.counts) for g in labelled), release.label_set, splits),
    )
