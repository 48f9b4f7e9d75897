"""`touchline report`: the events of match reports."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from touchline.terminal import JsonOption, print_json
from workers.errors import InputError

if TYPE_CHECKING:
    from workers.reports.result import Incident, Match, Report


def report(
    reports: Annotated[
        list[str], typer.Argument(metavar="FILE_OR_URL...", help="Saved reports, or their addresses.")
    ],
    home: Annotated[str, typer.Option(help="The home team, for a table or text that only names teams.")] = "",
    away: Annotated[str, typer.Option(help="The away team.")] = "",
    code: Annotated[
        list[str] | None,
        typer.Option(
            metavar="CODE=KIND", help="What a Sportscode or Nacsport code means, as in 'Shot A=shot home'."
        ),
    ] = None,
    commentary: Annotated[bool, typer.Option("--commentary", help="Print the commentary too.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Read the goals, cards and substitutions of match reports."""
    from workers.reports.reader import read_report, read_report_file

    codes = dict(map(_mapping, code or ()))
    fetcher = None
    problems = []
    for source in reports:
        try:
            if "://" in source:
                from workers.reports.fetching import Fetcher

                fetcher = fetcher or Fetcher()
                result = read_report(fetcher.fetch(source).body, source, teams=(home, away), codes=codes)
            else:
                result = read_report_file(Path(source), teams=(home, away), codes=codes)
        except InputError as error:  # the other reports are still worth reading
            problems.append(str(error))
            continue
        if as_json:
            print_json(_report_json(source, result))
        else:
            typer.echo("\n".join(_report_lines(result, commentary=commentary)))
    if problems:
        raise InputError("\n".join(problems))


def _mapping(text: str) -> tuple[str, str]:
    code, equals, kind = text.rpartition("=")
    if not equals:
        raise InputError(
            f"--code {text}: write the analyst's code, an equals sign and a kind, as in 'Gol A=goal home'."
        )
    return code, kind


def _report_json(file: str, report: "Report") -> dict[str, Any]:
    return {
        "file": file,
        "source": report.source,
        "matches": [_match_json(match) for match in report.matches],
        "warnings": report.warnings,
        "skipped": [asdict(skipped) for skipped in report.skipped],
        "tags": [vars(tag) for tag in report.tags],
        "unmapped_codes": dict(report.unmapped_codes),
    }


def _match_json(match: "Match") -> dict[str, Any]:
    return _null_for_blank(match) | {
        "goals_match_score": match.goals_match_score,
        "events": [_null_for_blank(event) for event in match.events],
        "commentary": [vars(comment) for comment in match.commentary],
    }


def _null_for_blank(record: object) -> dict[str, Any]:
    return {key: None if value == "" else value for key, value in vars(record).items()}


def _report_lines(report: "Report", *, commentary: bool) -> Iterator[str]:
    from workers.timeline.clocks import format_minute

    yield f"{report.name} ({report.source.replace('_', ' ')})"
    for match in report.matches:
        yield ""
        yield f"  {match.title}" + (", {}–{} on penalties".format(*match.shootout) if match.shootout else "")
        rows = [_event_cells(match, event) for event in match.events]
        widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
        for when, *cells in rows:
            yield f"    {when:>{widths[0]}}  " + "  ".join(map(str.ljust, cells, widths[1:])).rstrip()
        if not rows:
            yield "    No events."
        for comment in match.commentary if commentary else ():
            minute = format_minute(comment.minute, comment.added) if comment.minute else ""
            yield f"    {minute:>7}  {comment.text}"
        yield from (f"  Warning: {warning}" for warning in match.warnings)
    if notes := report.notes():
        yield ""
        yield from (f"  {note}" for note in notes)
    yield ""


def _event_cells(match: "Match", event: "Incident") -> list[str]:
    from workers.timeline.clocks import format_minute, format_time
    from workers.timeline.kinds import KINDS

    times = [format_minute(event.minute, event.added)] if event.minute else []
    times += [format_time(event.video_s)] if event.video_s is not None else []
    kind = {"penalty": "Goal (penalty)", "own_goal": "Own goal"}.get(event.detail or "", KINDS[event.kind])
    team = {"home": match.home or "Home", "away": match.away or "Away"}.get(
        event.side or "", event.team or "?"
    )
    who = f"{event.player or '?'} for {event.player_out}" if event.player_out else event.player
    return [" at ".join(times), kind, team, who + " (staff)" * event.staff]
