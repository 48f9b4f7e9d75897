"""Our numbers against the official evaluator's: recorded runs, and the package itself."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples import sample
from tests.tools import unavailable
from tests.workers.scoring.files import GAME, OTHER, labels_zip, predictions_zip, saved
from workers.errors import InputError
from workers.scoring.classes import V1
from workers.scoring.evaluation import evaluate

REAL = ["ball_test2", "v1_test100_maxpool", "v1_test100_netvlad", "v2_one_game", "v2_test100_netvlad"]
VALID = [
    *REAL,
    "v2_test100_dense",
    "edge_25fps",
    "edge_empty",
    "edge_matching",
    "edge_perfect",
    "edge_visibility",
]
FAULTY = ["edge_confidence", "edge_frames", "edge_v1_names"]


def assert_same(ours, official):
    assert ours.keys() == official.keys()
    for key, value in official.items():
        assert ours[key] == (None if value is None else pytest.approx(value, abs=1e-9, rel=0)), key


@pytest.mark.parametrize("case", VALID + FAULTY)
def test_recorded_runs_of_the_official_evaluator_are_reproduced(case):
    folder = sample(f"evaluator/{case}")
    for run in json.loads((folder / "expected.json").read_text())["runs"]:
        options = run["options"]
        score = evaluate(
            folder / "labels.zip",
            folder / "predictions.zip",
            options["metric"],
            classes=options["classes"],
            fps=options["framerate"],
            lenient=case in FAULTY,
        )
        assert_same(score.official(), run["result"])


@pytest.mark.parametrize("case", FAULTY)
def test_recorded_cases_that_the_official_evaluator_misreads_are_refused(case):
    folder = sample(f"evaluator/{case}")
    with pytest.raises(InputError, match="entry"):
        evaluate(folder / "labels.zip", folder / "predictions.zip")


def _entries(names, *, faulty, labels):
    # Times crowd into a few seconds, so that windows overlap and frames are shared.
    position = st.integers(0, 12_000) | st.integers(0, 40).map(lambda n: 500 * n)
    confidence = st.sampled_from([0, 0.5, 1, 100 / 199, 100 * (1 / 199)]) | st.floats(0, 1)
    half, clock = st.sampled_from([1, 1, 1, 2]), st.sampled_from(["00:01", "00:04", "00:09"])
    if faulty:
        position |= st.sampled_from([-1, -499, -500, -2000, 7_199_000, 7_200_000, 9_000_000])
        confidence |= st.sampled_from([-0.5, 7.5, float("nan"), float("inf")])
        half |= st.sampled_from([0, 3])
        clock |= st.just("100:03")
    position = position | position.map(str) | position.map(lambda ms: ms + 0.75)
    if labels:
        return st.fixed_dictionaries(
            {"gameTime": st.builds("{} - {}".format, half, clock), "label": st.sampled_from(names)},
            optional={
                "position": position,
                "visibility": st.sampled_from(["visible", "not shown", *["Not shown"] * faulty]),
            },
        )
    return st.fixed_dictionaries(
        {
            "label": st.sampled_from(names),
            "half": half | half.map(str),
            "position": position,
            "confidence": confidence | confidence.map(str),
        }
    )


@st.composite
def _cases(draw):
    faulty, v1 = draw(st.booleans()), draw(st.sampled_from([False, False, True]))
    predicted = list(V1) if v1 else ["A", "B", *["a"] * faulty]
    labelled = ["y-card", "soccer-ball", "substitution-in", *["whistle"] * faulty] if v1 else predicted
    labels = st.lists(_entries(labelled, faulty=faulty, labels=True), min_size=3, max_size=12)
    predictions = st.lists(_entries(predicted, faulty=faulty, labels=False), min_size=5, max_size=25)
    return (
        faulty,
        v1,
        {game: draw(labels) for game in (GAME, OTHER)},
        {game: draw(predictions) for game in (GAME, OTHER)},
    )


@pytest.mark.parametrize(("metric", "examples"), [("at1", 15), ("at4", 15), ("tight", 8), ("loose", 3)])
def test_any_input_scores_as_in_the_soccernet_package(tmp_path, metric, examples):
    try:
        from SoccerNet.Evaluation.ActionSpotting import evaluate as official
    except ImportError:
        unavailable("the SoccerNet package is not installed (pip install --no-deps SoccerNet)")

    @settings(max_examples=examples)
    @given(_cases(), st.sampled_from([2, 1, 5, 25]))
    def check(case, fps):
        faulty, v1, labels, predictions = case
        classes = V1 if v1 else ("A", "B")
        paths = (
            saved(tmp_path / "l.zip", labels_zip(labels)),
            saved(tmp_path / "p.zip", predictions_zip(predictions)),
        )
        expected = official(
            *map(str, paths),
            version=1 if v1 else 2,
            framerate=fps,
            metric=metric,
            dataset=None,
            EVENT_DICTIONARY={name: index for index, name in enumerate(classes)},
        )
        assert_same(evaluate(*paths, metric, classes=classes, fps=fps, lenient=faulty).official(), expected)

    check()
