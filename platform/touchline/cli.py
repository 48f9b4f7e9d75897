"""The `touchline` command.

Each module of `touchline.commands` is one subcommand: the function that bears the module's name.
They import what they compute with inside that function, so that `--help` stays quick.
"""

import importlib
import pkgutil
import sys

import typer

from touchline import commands
from workers.errors import InputError


def _command(wanted: str) -> typer.Typer:
    """With only the subcommand that was asked for, if there is such a one: building the rest takes time."""
    app = typer.Typer(
        no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None
    )
    app.callback(help="Turn soccer video into events and highlights.")(lambda: None)
    names = [module.name for module in pkgutil.iter_modules(commands.__path__)]
    for name in [wanted] if wanted in names else names:
        app.command()(getattr(importlib.import_module(f"{commands.__name__}.{name}"), name))
    return app


def main() -> None:
    try:
        _command("".join(sys.argv[1:2]).replace("-", "_"))(prog_name="touchline")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
