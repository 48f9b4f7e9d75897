"""A participant's whole path, through a real server and worker."""

import json
import zipfile
from dataclasses import replace

import pytest
from playwright.sync_api import expect

from tests.tools import touchline
from workers.scoring.writing import write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

LABELS = generate_labels(12)


def new_benchmark(platform, slug):
    platform.run(
        "from apps.leaderboard import models, organising\n"
        "from workers.synthetic.benchmark import generate_labels\n"
        f"labels = generate_labels({len(LABELS.games)})\n"
        f"benchmark = models.Benchmark(title='Cup', slug='{slug}', task='Spot.', fps=2, metrics=['tight'])\n"
        "games = {'public': labels.games[::2], 'private': labels.games[1::2]}\n"
        "organising.create_benchmark(benchmark, labels, games, models.Phase(name='main'))"
    )
    return f"{platform.url}/benchmarks/{slug}/"


@pytest.fixture
def files(tmp_path):
    good = generate_predictions(LABELS, Skill())
    write_predictions(tmp_path / "good.zip", good)
    write_predictions(tmp_path / "broken.zip", replace(good, classes=("goal", *good.classes[1:])))
    return tmp_path


def test_a_visitor_registers_mends_a_broken_zip_and_sees_their_rank(platform, page, files):
    def submit(name):
        page.get_by_label("Predictions").set_input_files(files / name)
        page.get_by_role("button", name="Submit").click()

    page.goto(new_benchmark(platform, "by-page"))
    page.get_by_role("link", name="Take part").click()
    page.get_by_role("link", name="Create an account").click()
    page.locator("[name=email]").fill("participant@example.org")
    page.locator("[name=password1]").fill("a long enough phrase")
    page.keyboard.press("Enter")
    page.get_by_label("Team name").fill("Newcomers")
    page.get_by_role("button", name="Form the team").click()

    page.get_by_label("Method").fill("First try")
    submit("broken.zip")
    expect(page.get_by_role("alert")).to_contain_text('"goal" is not a class. Write "Goal".')
    expect(page.get_by_text("5 of 5 left today")).to_be_visible()

    submit("good.zip")
    rank = page.get_by_role("link", name="Rank by Tight mAP")
    expect(rank).to_contain_text("1 of 1")
    rank.click()
    row = page.get_by_role("row", name="Newcomers")
    expect(row).to_contain_text("First try")
    expect(row.get_by_role("cell").first).to_have_text("1")


def test_the_command_submits_a_folder_and_prints_the_score_or_the_refusal(platform, files):
    url, api = new_benchmark(platform, "by-command"), platform.api()
    api.create("entrants/", benchmark="by-command", name="Scripted")
    token = api.headers["Authorization"].split()[1]

    def submit(name, *options, token=token):
        return touchline("submit", url, files / name, "--method=From a script", f"--token={token}", *options)

    for run, words in [
        (submit("broken.zip"), 'Write "Goal"'),
        (submit("good.zip", token="0"), "token is unknown"),
    ]:
        assert (run.returncode, words in run.stderr, "Traceback" in run.stderr) == (2, True, False)
    zipfile.ZipFile(files / "good.zip").extractall(files / "outputs")
    (files / "outputs" / "settings.json").write_text("{}")
    submission = json.loads(submit("outputs", "--json").stdout)
    [row] = api.get("benchmarks/by-command/board/").json()["rows"]
    assert (row["rank"], row["method"]) == (1, "From a script")
    assert submission["scores"] == {"public": row["scores"]}
    assert f"public split, tight: {row['scores']['tight']['value']:.2f} (" in submit("good.zip").stdout
