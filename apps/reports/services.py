"""A report comes in as a file, is previewed, and is then applied to a game."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from apps.accounts.models import User
from apps.annotations.history import Author
from apps.annotations.models import Change
from apps.jobs.models import Job
from apps.matches.models import Game
from apps.matches.services import enqueue_for, lock, reprocess
from apps.reports import merging, reading
from apps.reports.models import Comment, Report, ReportFile
from workers.errors import InputError
from workers.reports import result
from workers.reports.names import fold

PASTED = "Pasted text"
KEEP_UNUSED = timedelta(days=7)  # a file that was previewed and never applied
MAX_UNUSED = 10  # of those, a game
MAX_FETCHING = 10  # addresses that a club's editors may have waiting


@transaction.atomic
def receive(game: Game, name: str, content: bytes) -> ReportFile:
    """Keep a file for its preview. One that is no report is refused."""
    file = ReportFile(club_id=game.club_id, game=game, name=name, content=content)
    reading.parse(file, game)
    _save_among_few(game, file)
    return file


@transaction.atomic
def fetch(game: Game, url: str) -> ReportFile:
    waiting = Job.objects.filter(club=game.club_id, kind="fetch_report", status__in=Job.ACTIVE)
    if waiting.count() >= MAX_FETCHING:
        raise InputError(f"{MAX_FETCHING} addresses are waiting to be fetched. Add more when they are done.")
    file = ReportFile(
        club_id=game.club_id, game=game, name=url[:255], url=url, status=ReportFile.Status.FETCHING
    )
    _save_among_few(game, file)
    enqueue_for(game, "fetch_report", file.pk)
    return file


def _save_among_few(game: Game, file: ReportFile) -> None:
    lock(game.pk)
    file.save()
    unused = ReportFile.objects.filter(club=game.club_id, batch=None, reports=None).only("pk")
    unused.filter(created_at__lt=timezone.now() - KEEP_UNUSED).delete()
    unused.filter(pk__in=list(unused.filter(game=game).values_list("pk", flat=True)[MAX_UNUSED:])).delete()


def apply(
    file: ReportFile,
    game: Game,
    *,
    number: int | None = None,
    codes: reading.Codes | None = None,
    user: User | None = None,
) -> Report:
    """Make the game's reported events those of the file's match `number`. The club keeps `codes`."""
    parsed = reading.parse(file, game, codes)
    match = reading.match_for(game, parsed, number)
    with transaction.atomic():
        report = store(game, file, parsed, match, user)
        reading.remember_codes(game, codes or {})
    return report


@transaction.atomic
def store(
    game: Game, file: ReportFile, parsed: result.Report, match: result.Match, user: User | None
) -> Report:
    lock(game.pk)
    if not ReportFile.objects.filter(pk=file.pk).exists():
        raise InputError(f"{file} was removed meanwhile. Add it again.")
    steps = merging.plan(game, match)
    merging.take(game, steps, Author(user, Change.Via.REPORT))
    kept = [step.event for step in steps if step.action == "keep" and not step.event.rejected]
    notes = parsed.notes(match)
    notes += [
        f"{event} is not in this report. It stays, since a person made or changed it." for event in kept
    ]
    facts = {
        "file": file,
        "name": file.name,
        "source": parsed.source,
        "title": match.title,
        "match_key": reading.key_of(match),
        "goals_add_up": match.goals_match_score,
        "notes": notes,
    }
    report, _ = Report.objects.update_or_create(game=game, defaults=facts)
    report.comments.all().delete()
    Comment.objects.bulk_create(
        Comment(report=report, folded=fold(line.text), **vars(line)) for line in match.commentary
    )
    reprocess(game)
    return report


@transaction.atomic
def import_report(game: Game, name: str, content: bytes, user: User | None = None) -> Report:
    """Receive and apply in one step, with no preview."""
    file = ReportFile(club_id=game.club_id, game=game, name=name, content=content)
    parsed = reading.parse(file, game)
    match = reading.match_for(game, parsed)
    _save_among_few(game, file)
    return store(game, file, parsed, match, user)


def read_again(report: Report, user: User | None = None) -> Report:
    """Parse the kept file once more, as after an upgrade or a change of codes. Nothing is fetched."""
    game = report.game
    parsed = reading.parse(report.file, game)
    match = reading.match_for(game, parsed, reading.number_of(parsed, report.match_key))
    return store(game, report.file, parsed, match, user)


@transaction.atomic
def remove(report: Report, user: User | None = None) -> None:
    """Its events go with it, except those that people made or changed."""
    game = lock(report.game_id)
    merging.take(game, merging.plan(game, result.Match()), Author(user, Change.Via.REPORT))
    report.delete()
    ReportFile.objects.filter(pk=report.file_id, batch=None, reports=None).only("pk").delete()
    reprocess(game)
