"""OpenLigaDB's `getmatchdata` (JSON): one match or a match day, goals only, entered by volunteers."""

from typing import Any

from msgspec import Struct

from workers.reports.document import Document, tidy
from workers.reports.minutes import PERIOD_ENDS, run_on
from workers.reports.result import Incident, Match, Score
from workers.reports.scores import scoring_side


def _unspaced(name: str) -> str:
    return name.replace("_", "")


class _Team(Struct, rename=_unspaced):
    team_name: str | None = None


class _Result(Struct, rename=_unspaced):
    points_team1: int
    points_team2: int
    result_name: str | None = None
    result_type_id: int = 0


class _Goal(Struct, rename=_unspaced):
    score_team1: int | None = None
    score_team2: int | None = None
    match_minute: int | None = None
    goal_getter_name: str | None = None
    is_penalty: bool | None = None
    is_own_goal: bool | None = None
    is_overtime: bool | None = None

    @property
    def score(self) -> Score:
        return self.score_team1 or 0, self.score_team2 or 0


class _Game(Struct, rename=_unspaced):
    team1: _Team
    team2: _Team
    match_is_finished: bool = False
    match_date_time: str | None = None
    match_results: list[_Result] | None = None
    goals: list[_Goal] | None = None

    def result(self, *words: str) -> Score | None:
        """Results go by name: each league numbers their types in its own way."""
        for result in self.match_results or ():
            if any(word in (result.result_name or "").lower() for word in words):
                return result.points_team1, result.points_team2
        return None


def recognises(document: Document) -> bool:
    first = next(iter(_games(document)), None)
    return isinstance(first, dict) and {"matchid", "team1", "team2"} <= {key.lower() for key in first}


def _games(document: Document) -> list[Any]:
    return document.json if isinstance(document.json, list) else [document.json]


def _lower_keys(value: Any, depth: int = 4) -> Any:
    """The older API capitalises its keys."""
    if depth and isinstance(value, dict):
        return {key.lower(): _lower_keys(item, depth - 1) for key, item in value.items()}
    return [_lower_keys(item, depth - 1) for item in value] if depth and isinstance(value, list) else value


def read(document: Document) -> list[Match]:
    document.limit_rows(len(_games(document)))
    return [
        _match(document, game)
        for game in document.shaped(_lower_keys(_games(document)), list[_Game], "OpenLigaDB")
    ]


def _match(document: Document, game: _Game) -> Match:
    home, away = tidy(game.team1.team_name), tidy(game.team2.team_name)
    rows = sorted(game.goals or (), key=lambda row: (sum(row.score), not row.match_minute))
    score, shootout = _scores(game, rows)
    events = []
    running = (0, 0)
    for row in rows:
        beyond = score is not None and (row.score[0] > score[0] or row.score[1] > score[1])
        if shootout and beyond:
            continue
        label = "{} v {}: {}–{} {}".format(home, away, *row.score, row.goal_getter_name or "")
        if row.score == running:
            document.skip(label, "the score does not change")
            continue
        if not row.match_minute or not 0 < row.match_minute < 2 * PERIOD_ENDS[1]:
            document.skip(label, "it has no minute")
        else:
            events.append(
                Incident(
                    "goal",
                    *run_on(row.match_minute, _period(game, row, rows)),
                    side=scoring_side(running, row.score),
                    player=tidy(row.goal_getter_name),
                    detail="own_goal" if row.is_own_goal else "penalty" if row.is_penalty else None,
                )
            )
        running = row.score
    date = (game.match_date_time or "")[:10]
    return Match(
        home, away, score, tuple(events), shootout=shootout, finished=game.match_is_finished, date=date
    )


def _scores(game: _Game, rows: list[_Goal]) -> tuple[Score | None, Score | None]:
    """The score and the shoot-out, whose kicks are often entered as goals and added to the result."""
    by_type = [(r.points_team1, r.points_team2) for r in game.match_results or () if r.result_type_id == 2]
    score = game.result("verläng") or game.result("end") or game.result("90") or next(iter(by_type), None)
    if not game.match_is_finished:
        return (rows[-1].score if rows else None), None
    kicks = [
        row for row in rows if row.is_penalty and (row.match_minute or PERIOD_ENDS[-1]) >= PERIOD_ENDS[-1]
    ]
    after_kicks = game.result("elfmeter")
    if after_kicks and after_kicks[0] != after_kicks[1]:
        if score is None or score[0] != score[1]:
            level = min(
                after_kicks[0],
                max((min(r.score) for r in rows if r not in kicks and r.match_minute), default=0),
            )
            score = (level, level)
    elif len(kicks) >= 3 and score:  # the fewest goals in a shoot-out, bar 2-0 and 1-0
        level = min(kicks[0].score)
        after_kicks, score = max(score, rows[-1].score, key=sum), (level, level)
    else:
        return score, None
    return score, (max(after_kicks[0] - score[0], 0), max(after_kicks[1] - score[1], 0))


def _period(game: _Game, row: _Goal, rows: list[_Goal]) -> int:
    """The period of a goal, which tells 45+2 from 47 and 90+2 from 92."""
    minute, goals = row.match_minute or 0, sum(row.score)
    half_time, full_time = game.result("halbzeit"), game.result("90", "nachspielzeit")
    if minute <= PERIOD_ENDS[0] or (half_time and goals <= sum(half_time) and minute <= PERIOD_ENDS[0] + 10):
        return 1
    if minute <= PERIOD_ENDS[1]:
        return 2
    extra_time = game.result("verläng", "elfmeter") or any(
        (r.match_minute or 0) > PERIOD_ENDS[2] for r in rows
    )
    if not extra_time or (
        minute <= PERIOD_ENDS[2]
        and (goals <= sum(full_time) if full_time else row.is_overtime and row.score[0] == row.score[1])
    ):
        return 2
    return 3 if minute <= PERIOD_ENDS[2] else 4
