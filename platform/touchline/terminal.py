"""What the subcommands share: the `--json` option, JSON lines and progress bars."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

import typer

from workers.progress import Progress, Stages

JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, one object per line.")]


def print_json(result: object) -> None:
    typer.echo(json.dumps(result, ensure_ascii=False, allow_nan=False))


@contextmanager
def progress_bars() -> Iterator[Stages]:
    """One bar per stage, on standard error when that is a terminal."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    with Bars(
        console=console, transient=True, disable=not console.is_terminal, redirect_stdout=False
    ) as bars:

        def begin(name: str) -> Progress:
            task = bars.add_task(escape(name), total=1)
            return lambda fraction: bars.update(task, completed=fraction)

        yield begin
