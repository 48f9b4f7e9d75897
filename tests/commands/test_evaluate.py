import json
import os

import pytest

from tests.tools import touchline
from tests.workers.scoring.files import GAME, label, labels_zip, prediction, predictions_zip, saved
from workers.scoring.metrics import score
from workers.scoring.writing import write_labels, write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

LABELS = generate_labels(8)
GOOD, POOR = (generate_predictions(LABELS, Skill(recall)) for recall in (0.9, 0.3))


@pytest.fixture
def folder(tmp_path):
    write_labels(tmp_path / "labels.zip", LABELS)
    write_predictions(tmp_path / "good.zip", GOOD)
    write_predictions(tmp_path / "poor.zip", POOR)
    return tmp_path


def test_json_is_one_line_with_the_official_keys_and_nothing_heavy_is_imported(folder):
    options = ["--metric", "tight", "--fps", "5", "--classes", ",".join(LABELS.classes), "--json"]
    environment = os.environ | {"PYTHONPROFILEIMPORTTIME": "1"}
    run = touchline("evaluate", folder / "labels.zip", folder / "good.zip", *options, env=environment)
    [line] = run.stdout.splitlines()
    assert json.loads(line).items() >= score(LABELS, GOOD, "tight", 5).official().items()
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert "numpy" in imported
    assert not imported & {"torch", "django", "scipy", "cv2", "av", "requests"}


def test_people_get_a_table_with_an_interval_errors_and_a_comparison(folder):
    options = ["--classes", ",".join(LABELS.classes), "--details", "--against", folder / "poor.zip"]
    output = touchline("evaluate", folder / "labels.zip", folder / "good.zip", *options).stdout
    assert output.startswith(f"loose mAP: {100 * score(LABELS, GOOD).a_map:.2f} (95% interval")
    assert all(words in output for words in ("Yellow card", "mistimed", "a real difference"))


def test_a_misread_entry_exits_2_until_lenient_is_given(tmp_path):
    labels = saved(tmp_path / "labels.zip", labels_zip({GAME: [label()]}))
    predictions = saved(tmp_path / "mine.zip", predictions_zip({GAME: [prediction("goal")]}))
    run = touchline("evaluate", labels, predictions, "--json")
    assert (run.returncode, run.stdout) == (2, "")
    assert all(words in run.stderr for words in ("mine.zip", f"{GAME}, entry 1", 'Write "Goal"', "--lenient"))
    assert json.loads(touchline("evaluate", labels, predictions, "--lenient", "--json").stdout)["a_mAP"] == 0


@pytest.mark.parametrize(("option", "words"), [("--metric=at9", "Choose one of"), ("--fps=2", "absent.zip")])
def test_a_wrong_option_or_path_exits_2_with_one_line(folder, option, words):
    run = touchline("evaluate", folder / "labels.zip", folder / "absent.zip", option)
    [line] = run.stderr.splitlines()
    assert (run.returncode, words in line) == (2, True)
