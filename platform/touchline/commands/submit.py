"""`touchline submit`: send predictions to a benchmark, and wait for the score."""

import io
import time
from pathlib import Path
from typing import Annotated, Any

import typer

from touchline.terminal import JsonOption, print_json
from workers.errors import InputError

POLL_EVERY_S = 0.5
PATIENCE_S = 600
_TIMEOUT_S = 120  # the server checks the file before it answers


def submit(
    benchmark_url: Annotated[str, typer.Argument(help="The address of the benchmark's page.")],
    predictions: Annotated[Path, typer.Argument(help="A folder or zip in SoccerNet's layout, or OSL JSON.")],
    method: Annotated[str, typer.Option(help="What the board calls this method.")],
    token: Annotated[str, typer.Option(envvar="TOUCHLINE_TOKEN", help="From your account page.")],
    phase: Annotated[str, typer.Option(help="Needed when several phases are open.")] = "",
    paper: Annotated[str, typer.Option(help="Link to the paper.")] = "",
    code: Annotated[str, typer.Option(help="Link to the code.")] = "",
    wait: Annotated[bool, typer.Option(help="Wait for the score.")] = True,
    as_json: JsonOption = False,
) -> None:
    """Submit predictions to a benchmark on a Touchline server."""
    server, found, rest = benchmark_url.partition("/benchmarks/")
    if not found or not server.startswith(("http://", "https://")):
        raise InputError(
            f"{benchmark_url} is not a benchmark's address, such as https://HOST/benchmarks/NAME/."
        )
    if not (token := token.strip()).isascii() or not token.isalnum():
        raise InputError("The token has characters that no token has. Copy it again from your account page.")
    endpoint = f"{server}/api/v1/submissions/"
    slug = rest.partition("?")[0].partition("/")[0]
    fields = {"benchmark": slug, "phase": phase, "method": method, "paper_url": paper, "code_url": code}
    submission = _call("POST", endpoint, token, data=fields, files={"file": _packed(predictions)})
    give_up_at = time.monotonic() + PATIENCE_S * wait
    while submission["status"] == "scoring" and time.monotonic() < give_up_at:
        time.sleep(POLL_EVERY_S)
        submission = _call("GET", f"{endpoint}{submission['id']}/", token)
    if as_json:
        print_json(submission)
    else:
        typer.echo("\n".join(_report(submission)))
    if submission["status"] == "failed":
        raise typer.Exit(1)


def _packed(predictions: Path) -> tuple[str, bytes]:
    """Of a folder only the prediction files are sent: checkpoints and settings often lie beside them."""
    import zipfile

    from workers.scoring.archive import BadFile, open_archive, read
    from workers.scoring.classes import PREDICTION_FILE

    with open_archive(predictions) as archive:
        if not predictions.is_dir():
            return predictions.name, predictions.read_bytes()
        with zipfile.ZipFile(packed := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as zipped:
            for member in archive.choose(PREDICTION_FILE):
                try:
                    zipped.writestr("/".join([*member.folder, member.name]), read(member))
                except BadFile as fault:
                    raise InputError(
                        f"{predictions.joinpath(*member.folder, member.name)}: {fault.args[0]}"
                    ) from None
    return f"{predictions.resolve().name}.zip", packed.getvalue()


def _call(verb: str, url: str, token: str, **body: Any) -> dict[str, Any]:
    import requests

    def sign(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {token}"  # as `auth`, or a .netrc entry would replace it
        return request

    try:
        reply = requests.request(verb, url, auth=sign, timeout=_TIMEOUT_S, allow_redirects=False, **body)
    except requests.RequestException as error:
        raise InputError(f"{url} cannot be reached ({type(error).__name__}). Check the address.") from error
    if reply.is_redirect:
        raise InputError(f"{url} has moved to {reply.headers['Location']}. Use the new address.")
    try:
        answer = dict(reply.json())
    except (ValueError, TypeError):
        raise InputError(
            f"{url} answered {reply.status_code} {reply.reason}, and not as Touchline does."
        ) from None
    if not reply.ok:
        faults = (f"{field}: {' '.join(map(str, messages))}" for field, messages in answer.items())
        raise InputError(answer.get("detail") or "; ".join(faults))
    return answer


def _report(submission: dict[str, Any]) -> list[str]:
    states = {"scored": "Scored", "scoring": "Accepted, and being scored", "failed": "Scoring failed"}
    lines = [f"{states[submission['status']]}: {submission['url']}", *filter(None, [submission["error"]])]
    for split, scores in submission["scores"].items():
        for metric, figure in scores.items():
            if figure:
                interval = "" if figure["low"] is None else f" ({figure['low']:.2f} to {figure['high']:.2f})"
                lines.append(f"  {split} split, {metric}: {figure['value']:.2f}{interval}")
    return lines
