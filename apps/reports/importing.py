"""An admin's import of many matches. Running one again finds the teams and games that it made."""

from collections import Counter
from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date

from django.db import transaction

from apps.accounts.models import Club
from apps.jobs.services import enqueue
from apps.matches.models import Game, Team
from apps.matches.services import team_named
from apps.reports import reading, services
from apps.reports.models import Import, Report, ReportFile
from workers.errors import InputError
from workers.reports import result
from workers.reports.names import likeness

MAX_URLS = 1000  # a league's season has up to 552 games
_SAME_BUT_FOR_FC = 2  # see `likeness`: a mere short form may be another team, such as the reserves
_NAME_LENGTH = 100


@transaction.atomic
def begin(batch: Import, urls: Iterable[str] = (), files: Iterable[tuple[str, bytes]] = ()) -> None:
    batch.save()
    rows = [
        ReportFile(name=url[:255], url=url, status=ReportFile.Status.FETCHING) for url in dict.fromkeys(urls)
    ]
    rows += [ReportFile(name=name, content=content) for name, content in files]
    for row in rows:
        row.club_id, row.batch = batch.club_id, batch
    ReportFile.objects.bulk_create(rows)
    enqueue("import_reports", batch.pk, club_id=batch.club_id)


@transaction.atomic
def run_again(batch: Import) -> None:
    """Parse what was kept once more, and fetch what failed. A site that blocked Touchline is left alone."""
    batch.files.filter(status=ReportFile.Status.FAILED).update(status=ReportFile.Status.FETCHING, attempts=0)
    batch.files.update(outcome="")
    enqueue("import_reports", batch.pk, club_id=batch.club_id)


def import_file(batch: Import, file: ReportFile, check_in: Callable[[], None]) -> str:
    """Say what was done. `check_in` may end the job between two matches."""
    try:
        parsed = reading.parse(file)
    except InputError as error:
        return str(error)
    counts, notes = Counter[str](), parsed.notes()
    fixtures = _Fixtures(batch, file, parsed)
    for match in parsed.matches:
        try:
            with transaction.atomic():
                game, is_new = fixtures.game_of(match)
                # The file's own notes are in the outcome, not with each of its hundreds of games.
                own = (
                    parsed
                    if len(parsed.matches) == 1
                    else result.Report(parsed.name, parsed.source, (match,))
                )
                services.store(game, file, own, match, batch.user)
            counts["new" if is_new else "known"] += 1
            notes += [f"{match.title}: {warning}" for warning in match.warnings]
        except InputError as error:
            fixtures.forget_teams()
            counts["left"] += 1
            notes.append(f"{match.title} was left out: {error}")
        check_in()
    summary = f"Games made: {counts['new']}. Updated: {counts['known']}. Left out: {counts['left']}."
    return "\n".join([summary, *notes])


class _Fixtures:
    """Finds or makes the game of each match of one file. No game is given out twice."""

    def __init__(self, batch: Import, file: ReportFile, parsed: result.Report) -> None:
        self._batch, self._file = batch, file
        self._keys = {reading.key_of(match) for match in parsed.matches}
        self._teams: dict[str, Team] = {}
        self._used: set[int] = set()

    def forget_teams(self) -> None:
        """After a rollback, which may have taken new ones with it."""
        self._teams.clear()

    def game_of(self, match: result.Match) -> tuple[Game, bool]:
        if not (match.home and match.away):
            raise InputError("it does not name both teams. Add it on its game's page.")
        Club.objects.select_for_update(no_key=True).get(pk=self._batch.club_id)  # two imports make one game
        home, away, day = self._team(match.home), self._team(match.away), _day(match)
        if home == away:
            raise InputError("it names one team twice.")
        game = self._known(home, away, day)
        is_new = game is None
        game = game or Game(club_id=self._batch.club_id, season=self._batch.season, home=home, away=away)
        if not is_new and Report.objects.filter(game=game, file__game__isnull=False).exists():
            raise InputError("an editor has given this game a report, which stays.")
        if is_new or (day and day != game.played_on):
            game.played_on = day
            game.save(update_fields=None if is_new else ["played_on"])
        self._used.add(game.pk)
        return game, is_new

    def _team(self, name: str) -> Team:
        if name not in self._teams:
            club = self._batch.club
            alike = [team for team in club.teams.all() if likeness(name, team.name) >= _SAME_BUT_FOR_FC]
            # Two spellings in one file are two teams, as "AFC Wimbledon" and "Wimbledon FC" are.
            alike = [team for team in alike if team not in self._teams.values()]
            self._teams[name] = alike[0] if len(alike) == 1 else team_named(club, name[:_NAME_LENGTH])
        return self._teams[name]

    def _known(self, home: Team, away: Team, day: date | None) -> Game | None:
        games = Game.objects.filter(home=home, away=away).select_related("report").order_by("pk")
        free = [game for game in games if game.pk not in self._used]
        if day and (same_day := [game for game in free if game.played_on == day]):
            return same_day[0]
        season_id = self._batch.season_id
        for game in (game for game in free if game.season_id == season_id):
            report = getattr(game, "report", None)
            if report is None:
                if season_id and not (day and game.played_on):  # entered by hand, with no date to tell
                    return game
            elif report.name == self._file.name and (not day or self._was_moved(game, report)):
                return game
        return None

    def _was_moved(self, game: Game, report: Report) -> bool:
        """A new copy of the file has the fixture on another day. With no season, it may be next year's."""
        return report.match_key not in self._keys and bool(game.season_id or self._file.url)


def _day(match: result.Match) -> date | None:
    with suppress(ValueError):
        return date.fromisoformat(match.date)
    return None
