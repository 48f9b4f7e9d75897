from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from touchline.terminal import JsonOption, print_json, progress_bars
from workers.errors import InputError
from workers.logos.classifiers import options
from workers.progress import Stages

if TYPE_CHECKING:
    from workers.logos.classifiers.examples import Examples
    from workers.video.frames import Size


def logo_train(
    sources: Annotated[
        list[Path],
        typer.Argument(help="Broadcasts to find wipes in, or zips or folders with logo/ and background/."),
    ],
    out: Annotated[Path, typer.Option(help="The folder to write the classifier to.")],
    model: Annotated[str, typer.Option(help=", ".join(options.ARCHITECTURES))] = options.DEFAULT_ARCHITECTURE,
    size: Annotated[str, typer.Option(help=", ".join(options.SIZES))] = options.DEFAULT_SIZE,
    colour: Annotated[bool, typer.Option("--colour/--grey", help="What the classifier sees.")] = False,
    synthetic: Annotated[bool, typer.Option("--synthetic", help="Add made-up transitions.")] = False,
    paper_only: Annotated[
        bool, typer.Option("--paper-only", help="Augment just as the paper does, with no relighting.")
    ] = False,
    backbone: Annotated[str, typer.Option(help="For resnet and svm-vgg16: a hub name or folder.")] = "",
    epochs: Annotated[int, typer.Option(min=1, max=1000, help="At most.")] = options.MAX_EPOCHS,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Makes a run repeatable.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Train a classifier for a league's logo transitions, and test it."""
    from workers.logos.classifiers.examples import MAX_VIDEOS, Examples

    # Finding wipes takes minutes a game, so whatever can be refused is refused first.
    options.check_choices(model, size, backbone)
    sources = list({source.resolve(): source for source in sources}.values())  # none is tested on its twin
    for source in sources:
        if not source.exists():
            raise InputError(f"{source} does not exist. Check the name.")
    if sum(not _holds_pictures(source) for source in sources) > MAX_VIDEOS:
        raise InputError(f"There are more videos than training can use. Give at most {MAX_VIDEOS}.")

    from workers.logos.classifiers.classifier import WEIGHTS_FILE
    from workers.logos.classifiers.training import train_logo_classifier
    from workers.networks import make_room

    make_room(out / WEIGHTS_FILE)
    with progress_bars() as stages:
        examples = sum((_gather(source, options.SIZES[size], stages) for source in sources), Examples())
        report = train_logo_classifier(
            examples,
            out,
            architecture=model,
            size=size,
            colour=colour,
            synthetic=synthetic,
            paper_only=paper_only,
            backbone=backbone,
            max_epochs=epochs,
            seed=seed,
            progress=stages("Training"),
        )
    if as_json:
        print_json(asdict(report))
        return
    typer.echo(
        f"{report.model}, {report.input}: precision {report.precision:.3f}, recall {report.recall:.3f}, "
        f"F1 {report.f1:.3f}, {report.frames_per_s:,.0f} frames/s on {report.device}\n"
        f"Trained on {report.training_frames} frames; tested on {report.test_frames} others "
        f"(wipes: {report.test_wipes}; whole games: {report.test_games}). Saved in {out}"
    )
    for note in report.notes:
        typer.echo(note)


def _holds_pictures(source: Path) -> bool:
    return source.is_dir() or source.suffix.lower() == ".zip"


def _gather(source: Path, size: "Size", stages: Stages) -> "Examples":
    if _holds_pictures(source):
        from workers.logos.classifiers.pictures import examples_from_pictures

        return examples_from_pictures(source, size, stages(f"Reading {source.name}"))

    from workers.logos.classifiers.examples import examples_from_video
    from workers.shots.finder import find_shots
    from workers.video.footage import Footage

    footage = Footage([source])
    logos = find_shots(footage, progress=stages(f"Finding wipes in {source.name}")).shots.logos
    return examples_from_video(footage, logos, size, stages(f"Reading {source.name}"))
