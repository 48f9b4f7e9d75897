"""A report's commentary, searched and placed in the video."""

from apps.highlights.planning import timetable_of
from apps.reports.models import Comment, Report
from workers.reports.names import fold

MAX_WORDS = 10


def search(report: Report, query: str = "") -> list[tuple[Comment, float | None]]:
    """The lines that hold each word of `query`, with the video time at which their minute starts.

    That time is worked out on each call, so it follows corrected kick-offs and syncs.
    """
    comments = report.comments.all()
    for word in fold(query[:200]).split()[:MAX_WORDS]:
        comments = comments.filter(folded__contains=word)
    timetable = timetable_of(report.game)

    def video_s(line: Comment) -> float | None:
        if timetable is None or line.minute is None:
            return None
        window = timetable.window(line.minute, line.added, line.period)
        return round(window.start_s, 3) if window else None

    return [(line, video_s(line)) for line in comments]
