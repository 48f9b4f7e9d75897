"""`touchline evaluate`: score action-spotting predictions."""

import os
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from touchline.terminal import JsonOption, print_json
from workers.errors import InputError

if TYPE_CHECKING:
    from workers.scoring.metrics import Score


def evaluate(
    labels: Annotated[Path, typer.Argument(help="A folder or zip in SoccerNet's layout, or OSL JSON.")],
    predictions: Annotated[Path, typer.Argument(help="The same, with a results_spotting.json a game.")],
    metric: Annotated[
        str, typer.Option(help="loose, tight, at1 to at5, or the 2018 paper's: paper, chunks.")
    ] = "loose",
    fps: Annotated[int | None, typer.Option(help="Frame rate. Default: 25 for ball data, else 2.")] = None,
    classes: Annotated[
        str | None, typer.Option(help="v1, v2, ball or A,B,C. Default: as the label files are named.")
    ] = None,
    lenient: Annotated[
        bool, typer.Option("--lenient", help="Read faulty entries as the official evaluator does.")
    ] = False,
    only_predicted: Annotated[
        bool, typer.Option("--only-predicted", help="Leave out labelled games that have no predictions.")
    ] = False,
    details: Annotated[
        bool, typer.Option("--details", help="Add a 95% interval, errors by kind and curves.")
    ] = False,
    against: Annotated[Path | None, typer.Option(help="Other predictions to compare with, paired.")] = None,
    seed: Annotated[int, typer.Option(min=0, max=2**32 - 1, help="Seed of the bootstrap.")] = 0,
    as_json: JsonOption = False,
) -> None:
    """Score predictions as SoccerNet's evaluator does."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # starting its threads costs more than the scoring
    from workers.scoring import evaluation
    from workers.scoring.problems import InvalidSpots

    def scored(source: Path) -> "Score":
        try:
            return evaluation.evaluate(
                labels,
                source,
                metric,
                classes=classes,
                fps=fps,
                lenient=lenient,
                only_predicted=only_predicted,
            )
        except InvalidSpots as error:
            if error.lenient_would_pass:
                raise InputError(
                    f"{error}\nTo score it as the official evaluator would, add --lenient."
                ) from None
            raise

    score = scored(predictions)
    result = score.official() | {
        "metric": metric,
        "fps": score.fps,
        "classes": score.labels.classes,
        "games": len(score.labels.games),
        "tolerances_s": score.tolerances_s,
        "mAP_by_tolerance": score.map_by_tolerance,
        "notes": score.notes,
    }
    if details:
        result |= _details(score, seed)
    if against:
        result["comparison"] = _comparison(score, scored(against), against, seed)
    if as_json:
        print_json(result)
    else:
        typer.echo("\n".join(_report(result)))


def _details(score: "Score", seed: int) -> dict[str, Any]:
    from workers.scoring import bootstrap, diagnosis
    from workers.scoring.official import Matches

    samples = bootstrap.resample(score, seed)
    result: dict[str, Any] = {"interval": None if samples is None else asdict(bootstrap.interval(samples))}
    if isinstance(score.outcome, Matches):
        result["errors"] = {name: asdict(row) for name, row in diagnosis.errors(score.outcome).items()}
        result["curves"] = {name: asdict(row) for name, row in diagnosis.curves(score.outcome).items()}
    return result


def _comparison(score: "Score", other: "Score", name: Path, seed: int) -> dict[str, Any]:
    from workers.scoring import bootstrap

    if other.labels.games != score.labels.games:
        raise InputError(f"{name} covers other games than the first predictions, so they cannot be paired.")
    first, second = bootstrap.resample(score, seed), bootstrap.resample(other, seed)
    if first is None or second is None:
        raise InputError(f"Comparing with {name} needs labels for at least {bootstrap.MIN_GAMES} games.")
    comparison = bootstrap.compare(score.a_map - other.a_map, first, second)
    return {"file": str(name), "a_mAP": other.a_map, "tied": comparison.tied, **asdict(comparison)}


def _report(result: dict[str, Any]) -> list[str]:
    headline = f"{result['metric']} mAP: {100 * result['a_mAP']:.2f}"
    if result.get("interval"):
        headline += f" ({_interval(result['interval'])})"
    lines = [f"{headline} on {result['games']} game{'s' * (result['games'] > 1)} at {result['fps']} fps", ""]
    lines += _table(result)
    if len(result["tolerances_s"]) > 1:
        points = zip(result["tolerances_s"], result["mAP_by_tolerance"], strict=True)
        lines += ["", "By tolerance: " + ", ".join(f"{s} s {100 * value:.1f}" for s, value in points)]
    if "errors" in result:
        lines.append(f"Errors are counted at {result['tolerances_s'][-1]} s and each class's best threshold.")
    if other := result.get("comparison"):
        verdict = "a statistical tie" if other["tied"] else "a real difference"
        lines.append(
            f"Against {other['file']} ({100 * other['a_mAP']:.2f}): {100 * other['difference']:+.2f} "
            f"({_interval(other['interval'])}, p = {other['p_value']:.3f}), {verdict}."
        )
    return lines + [f"Note: {note}" for note in result["notes"]]


def _interval(interval: dict[str, float]) -> str:
    return f"95% interval {100 * interval['low']:.2f} to {100 * interval['high']:.2f}"


def _table(result: dict[str, Any]) -> list[str]:
    columns = {"class": [*result["classes"], "mean"]}
    for title, suffix in (("all", ""), ("visible", "_visible"), ("unshown", "_unshown")):
        if per_class := result[f"a_mAP_per_class{suffix}"]:
            columns[title] = [f"{100 * value:.2f}" for value in (*per_class, result[f"a_mAP{suffix}"])]
    if rows := list(result.get("errors", {}).values()):
        for kind in list(rows[0])[1:]:
            counts = [row[kind] for row in rows]
            columns[kind.replace("_", " ")] = [*map(str, counts), ""]
    cells = [[title, *values] for title, values in columns.items()]
    padded = [
        [(cell.rjust if number else cell.ljust)(max(map(len, column))) for cell in column]
        for number, column in enumerate(cells)
    ]
    return ["  ".join(row).rstrip() for row in zip(*padded, strict=True)]
