"""The commands that convert, tune, score and train. Most run in this process, to load PyTorch only once."""

import json
import sys

import pytest
import torch
from safetensors.torch import load_file

from tests.tools import touchline
from tests.workers.logos.classifiers.helpers import write_pictures
from tests.workers.shots.test_labels import write_game
from tests.workers.shots.transnet.helpers import tiny_weights
from touchline.cli import main
from workers.logos.classifiers.classifier import LogoClassifier
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe


@pytest.fixture
def run(monkeypatch, capsys):
    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["touchline", *map(str, arguments)])
        with pytest.raises(SystemExit) as stop:
            main()
        output, errors = capsys.readouterr()
        assert stop.value.code == 0, errors
        return output

    return run


@pytest.fixture(scope="module")
def game(tmp_path_factory):
    """A generated half with two replays, laid out and labelled as in SoccerNet."""
    match = Match(Recipe(size=(160, 90), fps=12.5, period_minutes=(1,), goals=0, chances=2, sound=False))
    shots = match.truth.shots
    changes = [
        *((cut_s, "abrupt") for cut_s in shots.cuts),
        *((span.middle_s, "smooth") for span in shots.gradual),
        *((span.middle_s, "logo") for span in shots.logos),
    ]
    folder = write_game(tmp_path_factory.mktemp("game"), [(1, round(1000 * s), kind) for s, kind in changes])
    return match.write(folder / "1_224p.mkv"), shots


def test_the_default_detector_is_scored_on_soccernet_labels(run, game):
    video, shots = game
    scores = json.loads(run("score-shots", video.parent, "--json"))
    assert scores["videos"] == 1
    assert scores["abrupt"]["found"] + scores["abrupt"]["missed"] == len(shots.cuts)
    assert scores["logo"]["found"] == len(shots.logos) == 4
    assert scores["overall"]["f1"] > 0.8


def test_any_detectors_output_is_scored(run, tmp_path):
    write_game(tmp_path, [(1, 10_000, "abrupt"), (1, 20_000, "abrupt"), (1, 30_000, "logo")], "1.mkv")
    found = tmp_path / "found.jsonl"
    found.write_text(json.dumps({"file": str(tmp_path / "1.mkv"), "cuts": [10.5, 30, 60]}))
    rows = [line.split() for line in run("score-shots", tmp_path, "--detections", found).splitlines()]
    assert ["Abrupt", "1.000", "0.500", "0.667", "1", "0", "1"] in rows
    assert ["Gradual", "0", "0", "0"] in rows
    assert ["Overall", "0.667", "0.667", "0.667", "2", "1", "1"] in rows
    strict = json.loads(run("score-shots", tmp_path, "--detections", found, "--tolerance", 5, "--json"))
    assert strict["overall"]["found"] == 1


def test_weights_are_converted_tuned_and_scored(run, game, tmp_path):
    video, shots = game
    torch.save(load_file(tiny_weights(tmp_path) / "transnetv2.safetensors"), tmp_path / "published.pth")
    assert "Wrote" in run("transnet-convert", tmp_path / "published.pth", "--out", tmp_path / "start")

    (tmp_path / "game.mkv").symlink_to(video)
    (tmp_path / "game.cuts.txt").write_text("\n".join(map(str, range(5, 55, 10))))
    printed = run(
        "transnet-tune", tmp_path, "--weights", tmp_path / "start", "--out", tmp_path / "tuned", "--epochs", 1
    )
    assert "4 trained on, 1 held out" in printed
    assert "Saved epoch 1" in printed

    scores = json.loads(run("score-shots", video, "--transnet", tmp_path / "tuned", "--json"))
    assert scores["logo"]["found"] + scores["logo"]["missed"] == len(shots.logos)


def test_a_classifier_is_trained_on_discovered_wipes(run, game, tmp_path):
    report = json.loads(
        run("logo-train", game[0], "--out", tmp_path, "--size", "27x48", "--epochs", 1, "--json")
    )
    assert (report["model"], report["input"], report["test_wipes"]) == ("VGG-inspired", "27 × 48 × 1", 1)
    assert LogoClassifier.load(tmp_path).size == (48, 27)


def test_a_classifier_is_trained_on_pictures(run, tmp_path):
    options = "--model", "svm-simple-cnn", "--size", "27x48", "--colour", "--epochs", 3
    printed = run("logo-train", write_pictures(tmp_path / "frames"), "--out", tmp_path / "out", *options)
    assert "SVM (simple CNN), 27 × 48 × 3: precision 1.000, recall 1.000, F1 1.000" in printed


def test_bad_input_gives_one_message(tmp_path):
    result = touchline("logo-train", tmp_path / "absent.zip", "--out", tmp_path / "out")
    assert result.returncode == 2
    assert result.stderr.startswith(f"Error: {tmp_path / 'absent.zip'} does not exist")
    assert result.stderr.count("\n") == 1
