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

app = typer.Typer(
    help="Turn soccer video into events and highlights.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for module in pkgutil.iter_modules(commands.__path__):
    app.command()(getattr(importlib.import_module(f"{commands.__name__}.{module.name}"), module.name))


@app.callback()
def _keep_subcommands() -> None:
    pass


def main() -> None:
    try:
        app(prog_name="touchline")
    except InputError as error:
        typer.echo(f"Error: {error}", err=True)
        sys.exit(2)
