from django.db import transaction

from apps.annotations import services as events
from apps.annotations.models import Event
from apps.matches.models import Game
from apps.matches.services import lock, reprocess
from apps.reports.models import Report
from workers.reports.claims import pick_match, to_claims
from workers.reports.reader import read_report


def import_report(game: Game, name: str, content: bytes) -> Report:
    """Make the game's reported events those of this file. Events that people changed stay as they are."""
    parsed = read_report(content, name, teams=game.team_names)
    match = pick_match(parsed, game.team_names, date=game.played_on.isoformat() if game.played_on else "")
    with transaction.atomic():
        lock(game.pk)
        before = {event.report_key: event for event in game.events.filter(source=Event.Source.REPORT)}
        claims = to_claims(match, [events.claim_of(event, key) for key, event in before.items()])
        rows = []
        for claim, incident in zip(claims, match.events, strict=True):
            row = before.pop(claim.key, None) or Event(
                game=game, source=Event.Source.REPORT, report_key=claim.key
            )
            if not row.edited:
                row.kind, row.detail, row.side = claim.kind, incident.detail or "", claim.side or ""
                row.player_name, row.tagged_s = claim.player[:200], claim.video_s
                row.reported_minute, row.reported_added = claim.minute, claim.added
                row.reported_period = claim.period
                events.show_claim(row)
                rows.append(row)
        game.events.filter(report_key__in=before, edited_fields=[]).delete()
        events.check_room(game, sum(row.pk is None for row in rows))
        events.link_players(game, rows)
        for row in rows:
            row.save()
        report, _ = Report.objects.update_or_create(
            game=game,
            defaults={
                "name": name,
                "content": content,
                "source": parsed.source,
                "notes": parsed.notes(match),
            },
        )
        reprocess(game)
    return report


def read_again(report: Report) -> None:
    import_report(report.game, report.name, bytes(report.content))


@transaction.atomic
def remove(report: Report) -> None:
    """Its events go with it, except those that people changed."""
    game = lock(report.game_id)
    game.events.filter(source=Event.Source.REPORT, edited_fields=[]).delete()
    report.delete()
    reprocess(game)
