"""Which side a scorebug shows first."""

from workers.scoreboard.teams import same_team


def home_is_first(printed: tuple[str, str] | None, teams: tuple[str, str]) -> bool | None:
    """By the names on the scorebug; None when they do not tell."""
    if printed is None:
        return None
    straight, crossed = (sum(map(same_team, printed, order)) for order in (teams, teams[::-1]))
    return None if straight == crossed else straight > crossed
