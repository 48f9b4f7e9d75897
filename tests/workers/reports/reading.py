"""Short ways to read a report and to say what it should hold."""

import json

from workers.reports.reader import read_report


def read(content, **options):
    if isinstance(content, dict | list):
        content = json.dumps(content)
    return read_report(content.encode() if isinstance(content, str) else content, "report", **options)


def only_match(content, **options):
    (match,) = read(content, **options).matches
    return match


def told(match):
    """Each event in a few words, such as `45+2 goal home Player A penalty`."""
    return [
        " ".join(
            str(part)
            for part in (
                f"{event.minute}+{event.added}" if event.added else event.minute,
                event.kind,
                event.side or (event.team and f"<{event.team}>"),
                event.player,
                event.detail,
                event.player_out and f"for {event.player_out}",
            )
            if part
        )
        for event in match.events
    ]
