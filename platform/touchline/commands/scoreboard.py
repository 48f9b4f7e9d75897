"""`touchline scoreboard`: the clock and score of videos and images."""

from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from touchline.terminal import JsonOption, print_json, progress_bars
from workers.scoreboard.result import NO_BREAK_S, ClockSpan, Scoreboard


def scoreboard(
    files: Annotated[list[Path], typer.Argument(metavar="VIDEO_OR_IMAGE...", show_default=False)],
    method: Annotated[
        Literal["default", "paper"],
        typer.Option(help="'paper' is SoccerNet's baseline: it needs tesseract and reads no score."),
    ] = "default",
    as_json: JsonOption = False,
) -> None:
    """Read the clock and the score from a broadcast's scorebug."""
    from workers.scoreboard.reader import read_scoreboard, read_still_scoreboard
    from workers.video.footage import Footage
    from workers.video.still import is_still, read_still

    for file in files:
        if still := is_still(file):
            board = read_still_scoreboard(read_still(file), method=method)
        else:
            with progress_bars() as stages:
                board = read_scoreboard(Footage([file]), method=method, progress=stages(file.name))
        if as_json:
            print_json({"file": str(file), **_rounded(asdict(board))})
        else:
            typer.echo("\n  ".join([str(file), *_described(board, still=still)]))


def _rounded(value: Any) -> Any:
    """With every time to the millisecond."""
    if isinstance(value, dict):
        return {key: _rounded(item) for key, item in value.items()}
    if isinstance(value, tuple):
        return [_rounded(item) for item in value]
    return round(value, 3) if isinstance(value, float) else value


def _described(board: Scoreboard, *, still: bool) -> Iterator[str]:
    from workers.timeline.clocks import format_time

    def shown(span: ClockSpan, video_s: float) -> str:
        return "{:02}:{:02}".format(*divmod(max(0, int(span.shown_s(video_s))), 60))

    def running(span: ClockSpan) -> str:
        first, last = shown(span, span.start_s), shown(span, span.end_s)
        if still:
            return first
        course = {
            1: f"runs from {first} to {last}",
            0: f"stands at {first}",
            -1: f"counts down from {first} to {last}",
        }
        return f"{course[span.rate]} (video {format_time(span.start_s)} to {format_time(span.end_s)})"

    if board.teams and all(board.teams):
        yield "Teams  {} v {}".format(*board.teams)
    for before, span in zip((None, *board.clock), board.clock, strict=False):
        jump_s = span.shown_s(span.start_s) - (before or span).shown_s(span.start_s)
        if abs(jump_s) > NO_BREAK_S:
            way = "ahead" if jump_s > 0 else "back"
            yield f"Break  the clock jumps {format_time(round(abs(jump_s)))} {way}"
        yield f"Clock  {running(span)}"
    if not board.clock:
        yield "Clock  none could be read"
    yield from (f"Added  {running(span)}" for span in board.added)
    for change in board.scores:
        yield "Score  {}-{}".format(*change.score) + (
            "" if still else f" (from video {format_time(change.video_s)})"
        )
    if not board.scores:
        yield "Score  none could be read"
