from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from touchline.terminal import JsonOption, print_json, progress_bars


def transnet_tune(
    labelled: Annotated[
        list[Path], typer.Argument(help="SoccerNet folders, or videos with a NAME.cuts.txt beside them.")
    ],
    weights: Annotated[str, typer.Option(help="The weights to start from: a hub name, folder or file.")],
    out: Annotated[Path, typer.Option(help="The folder to write the tuned weights to.")],
    epochs: Annotated[int, typer.Option(min=1, max=1000, help="Passes over the labelled changes.")] = 5,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Makes a run repeatable.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Fine-tune TransNet V2 on labelled shot changes."""
    from workers.shots.labels import read_labelled

    videos = read_labelled(labelled)

    from workers.shots.transnet.tuning import fine_tune
    from workers.video.footage import Footage

    with progress_bars() as stages:
        report = fine_tune(
            weights,
            videos,
            out,
            open_video=lambda video: Footage([video]),
            epochs=epochs,
            seed=seed,
            progress=stages("Fine-tuning"),
        )
    if as_json:
        print_json(asdict(report))
        return
    typer.echo(
        f"Videos: {len(videos)}. Clips: {report.training_clips} trained on, {report.held_out_clips} held out."
    )
    for name, trial in (("Before", report.before), ("After", report.after)):
        counts = trial.counts
        typer.echo(
            f"{name}: precision {counts.precision:.3f}, recall {counts.recall:.3f}, F1 {counts.f1:.3f}, "
            f"loss {trial.loss:.4f}"
        )
    if report.best_epoch:
        typer.echo(f"Saved epoch {report.best_epoch} in {out}")
    else:
        typer.echo(f"No epoch did better, so {out} holds the weights you started from.")
