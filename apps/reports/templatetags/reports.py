from django import template

from apps.matches.models import Game
from apps.reports.models import Report, ReportFile

register = template.Library()


@register.simple_tag
def unapplied_file(game: Game, report: Report | None) -> ReportFile | None:
    """The game's newest file, if it came after its report was last applied."""
    files = game.report_files.defer("content")
    return (files.filter(created_at__gt=report.imported_at) if report else files.filter(reports=None)).first()
