from pathlib import Path
from typing import Annotated

import typer


def transnet_convert(
    weights: Annotated[str, typer.Argument(help="A .pth file, or a folder or hub name that holds one.")],
    out: Annotated[Path, typer.Option(help="The folder to write to.")],
) -> None:
    """Convert published TransNet V2 weights to safetensors."""
    from workers.shots.transnet.weights import convert

    typer.echo(f"Wrote {convert(weights, out)}")
