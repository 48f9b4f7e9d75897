import codecs
import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.workers.scoring.files import (
    GAME,
    OTHER,
    label,
    labels_zip,
    pack,
    prediction,
    predictions_zip,
    saved,
)
from workers.errors import InputError
from workers.scoring import archive
from workers.scoring.classes import BALL, V1, V2
from workers.scoring.evaluation import evaluate
from workers.scoring.problems import InvalidSpots
from workers.scoring.reading import read_labels, read_predictions
from workers.scoring.spots import Spot
from workers.scoring.writing import write_labels, write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

FILE = f"{GAME}/results_spotting.json"
CONTENT = json.dumps({"predictions": [prediction(), prediction("Foul", 5000, 0.25, half=2)]})
EXPECTED = {GAME: [Spot(1, 100_000, "Goal", 0.9), Spot(2, 5000, "Foul", 0.25)]}


def read(source, games=(GAME,), **options):
    return read_predictions(source, games, V2, **options).spots.rows()


@pytest.mark.parametrize(
    "files",
    [
        {FILE: CONTENT},
        {f"outputs/test/{FILE}": CONTENT},
        {f"./{FILE}": CONTENT},
        {FILE.replace("/", "\\"): CONTENT},
        {FILE.replace(" ", "_"): CONTENT},
        {
            FILE: CONTENT,
            f"__MACOSX/{GAME}/._results_spotting.json": b"\0\5",
            ".DS_Store": b"",
            "run.json": "{}",
        },
        {FILE: CONTENT, f"{OTHER}/results_spotting.json": "never read"},
        {FILE: codecs.BOM_UTF8 + CONTENT.encode()},
        {FILE: CONTENT.encode("utf-16")},
        {FILE: CONTENT.replace('"100000"', '"100000.0"').replace('"5000"', "5000.9")},
        {f"{GAME}/Predictions-v2.json": CONTENT},
        {f"mine/{FILE}".replace("mine/league/2020-2021/", ""): CONTENT},
        {"results_spotting.json": CONTENT},
        {FILE: '{"data": "test split", ' + CONTENT[1:]},
    ],
)
def test_ordinary_packaging_reads_like_the_clean_zip(files):
    assert read(pack(files)) == EXPECTED


def test_a_folder_and_a_single_file_read_like_the_zip(tmp_path):
    zipfile.ZipFile(pack({FILE: CONTENT})).extractall(tmp_path / "run")
    (tmp_path / "run" / "loop").symlink_to(tmp_path)
    assert read(tmp_path) == read(tmp_path / "run" / FILE) == EXPECTED


def test_labels_and_predictions_may_each_have_their_own_wrapping_and_accents():
    labels = labels_zip({"truth/Málaga": [label()], "truth/Cádiz": []})
    predictions = predictions_zip({"mine/Ma\u0301laga": [prediction()], "mine/Ca\u0301diz": []})
    assert evaluate(labels, predictions, classes="Goal").a_map == 1


@pytest.mark.parametrize("folders", [["results"], [GAME.replace("2020-2021", "2019-2020")], [""]])
def test_a_folder_that_is_not_clearly_the_game_is_not_taken_for_it(folders):
    with pytest.raises(InvalidSpots, match=r"missing games \(2\)"):
        read(predictions_zip(dict.fromkeys(folders, ())), [GAME, OTHER])


def test_a_misspelt_folder_is_suggested_for_a_missing_game():
    with pytest.raises(InvalidSpots, match=r'If ".*Hoem.*" is this game, rename it'):
        read(predictions_zip({GAME.replace("Home", "Hoem"): []}), lenient=True)


def test_two_runs_in_one_zip_are_refused():
    with pytest.raises(InvalidSpots, match=r"both run1/.* and run2/"):
        read(predictions_zip({f"run1/{GAME}": [], f"run2/{GAME}": []}))


def test_a_file_appended_twice_is_refused_and_leniently_the_last_counts():
    source = pack({FILE: '{"predictions": []}'})
    with zipfile.ZipFile(source, "a") as again, pytest.warns(UserWarning, match="Duplicate"):
        again.writestr(FILE, CONTENT)
    with pytest.raises(InvalidSpots, match="twice"):
        read(source)
    assert read(source, lenient=True) == EXPECTED


def test_only_predicted_scores_the_games_that_have_predictions_and_says_so():
    labels = labels_zip({GAME: [label()], OTHER: [label()]})
    score = evaluate(labels, predictions_zip({OTHER: [prediction()]}), classes="Goal", only_predicted=True)
    assert (score.a_map, score.labels.games) == (1, (OTHER,))
    assert "1 of 2" in score.notes[0]


@pytest.mark.parametrize(
    ("entry", "words", "lenient_would_pass"),
    [
        (prediction("goal"), 'Write "Goal"', True),
        (prediction("Kickoff "), 'Write "Kick-off"', True),
        (prediction("Header"), "use one of: Penalty", True),
        (prediction(confidence=87), "from 0 to 1", True),
        (prediction(confidence="nan"), "from 0 to 1", True),
        (prediction() | {"confidence": None}, "from 0 to 1", True),
        (prediction(position=-40), "-40 ms", True),
        (prediction(position=10**30), "past the 120 minutes", True),
        (prediction(half=3), "halves 1 and 2", True),
        (prediction() | {"half": 1.5}, "1 or 2", True),
        (prediction(position="12.5"), "whole milliseconds", False),
        (prediction(confidence="0,9"), '"confidence" is "0,9"', False),
        ({"label": "Goal", "position": 1, "confidence": 1}, 'no "half"', False),
        ([1, 2], "not an object", False),
    ],
)
def test_a_faulty_prediction_is_refused_with_its_game_entry_and_fix(entry, words, lenient_would_pass):
    source = predictions_zip({GAME: [prediction(), entry]})
    with pytest.raises(InvalidSpots) as refusal:
        read(source, name="mine.zip")
    [problem] = refusal.value.problems
    assert (problem.game, problem.entry) == (GAME, 2)
    assert words in str(problem)
    assert str(refusal.value).startswith("mine.zip has 1 problem")
    assert refusal.value.lenient_would_pass is lenient_would_pass
    if lenient_would_pass:
        assert "official evaluator" in read_predictions(source, [GAME], V2, lenient=True).notes[0]


@pytest.mark.parametrize(
    ("entry", "words"),
    [
        (label(visibility="Not Shown"), 'Write "not shown"'),
        ({"gameTime": "2 - 103:07", "label": "Goal"}, "187 s"),
        (label() | {"gameTime": "12 - 01:40"}, "read as half 1"),
        ({"label": "Goal", "position": "1"}, 'no "gameTime"'),
    ],
)
def test_a_faulty_label_is_refused(entry, words):
    with pytest.raises(InvalidSpots, match=words):
        read_labels(labels_zip({GAME: [entry]}))


def test_a_slip_in_every_entry_gives_a_short_refusal():
    with pytest.raises(InvalidSpots, match="at least 10,000 problems") as refusal:
        read(predictions_zip({GAME: [prediction(confidence=50)] * 12_000}))
    assert len(refusal.value.problems) == 5


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (io.BytesIO(b""), "is empty"),
        (io.BytesIO(b"Rar!"), "not a zip"),
        (io.BytesIO(pack({FILE: CONTENT}).getvalue()[:-30]), "damaged or incomplete"),
        (pack({"inner.zip": b"PK"}), "another zip, inner.zip"),
        (pack({FILE: ""}), "file is empty"),
        (pack({FILE: "{}"}), 'no list "predictions"'),
        (pack({FILE: CONTENT[:-5]}), "not valid JSON .* line 1"),
        (pack({FILE: '{"annotations": []}'}), "swapped"),
        (pack({FILE: '{"x":' + "[" * 200_000}), "nested too deeply"),
        (pack({"a/" * 20 + FILE: CONTENT}), "nested more than 16"),
        (pack({FILE: CONTENT}, zipfile.ZIP_BZIP2), "Deflate"),
    ],
)
def test_an_unreadable_source_is_refused_with_the_cause(source, words):
    with pytest.raises(InputError, match=words):
        read(source)


@pytest.mark.parametrize(
    ("limit", "value"), [("MAX_FILE_BYTES", 99), ("MAX_TOTAL_BYTES", 250), ("MAX_ENTRIES", 1)]
)
def test_a_zip_past_a_limit_is_refused_before_any_file_is_opened(monkeypatch, limit, value):
    source = pack({FILE: CONTENT, f"{OTHER}/results_spotting.json": CONTENT})
    monkeypatch.setattr(archive, limit, value)
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(InputError, match="more than"):
        read(source)


def test_too_many_events_are_refused(monkeypatch):
    monkeypatch.setattr("workers.scoring.reading.MAX_EVENTS", 1)
    with pytest.raises(InputError, match="more than 1 events"):
        read(pack({FILE: CONTENT}))


_JSON = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=3) | st.just("Goal"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=3,
)


@settings(max_examples=60)
@given(
    st.dictionaries(st.sampled_from([*label(), *prediction(), "visibility"]), _JSON, max_size=2),
    st.booleans(),
)
def test_any_value_in_any_field_gives_a_score_or_a_message(fields, lenient):
    try:
        sources = labels_zip({GAME: [label() | fields]}), predictions_zip({GAME: [prediction() | fields]})
        outcome = 0 <= evaluate(*sources, "at1", lenient=lenient).a_map <= 1
    except InputError as error:
        outcome = GAME in str(error)
    assert outcome


@pytest.mark.parametrize(
    ("file", "name", "classes", "fps"),
    [
        ("Labels.json", "y-card", V1, 2),
        ("Labels-v2.json", "Goal", V2, 2),
        ("Labels-ball.json", "PASS", BALL, 25),
    ],
)
def test_the_label_files_name_chooses_the_classes_and_frame_rate(file, name, classes, fps):
    files = {f"{GAME}/{file}": {"annotations": [label(name)]}, f"{GAME}/Labels-cameras.json": {}}
    labels = read_labels(pack(files))
    assert (labels.spots.classes, labels.fps, len(labels.spots)) == (classes, fps, 1)


def test_published_classes_that_were_not_chosen_are_left_out_with_a_note():
    labels = read_labels(labels_zip({GAME: [label(), label("Foul")]}), "Goal, Corner")
    assert len(labels.spots) == 1
    assert "left out: Foul" in labels.notes[0]


def _osl(samples, **root):
    data = [{"inputs": [{"type": "video", **video}], "events": events} for video, events in samples]
    return io.BytesIO(json.dumps({"version": "2.0", "data": data, **root}).encode())


def test_osl_predictions_find_their_game_and_half_by_video_name(tmp_path):
    first = {"path": f"/data/{GAME}/1_224p.mkv", "UTC_time_start": "2020-09-01 18:00:00"}
    goal = {
        "label": "Goal",
        "position_ms": 7,
        "timestamp_utc": "2020-09-01T19:01:40+01:00",
        "confidence": 0.9,
    }
    foul = {"label": "Foul", "position_ms": "5000", "timestamp_utc": "soon", "confidence_score": 0.25}
    source = _osl([(first, [goal]), ({"path": f"/data/{GAME}/2_224p"}, [foul])])
    assert read(saved(tmp_path / "predictions.json", source)) == EXPECTED
    assert read(pack({"out/predictions.json": source.getvalue()})) == EXPECTED


def test_osl_labels_bring_their_own_classes_and_one_game_a_clip():
    heads = {"action": {"labels": ["pass", "shot"]}, "foot": {"labels": ["left"]}}
    event = {"head": "action", "label": "shot", "position_ms": 1240}
    source = _osl([({"path": "clips/a.mp4"}, [event]), ({"path": "clips/b.mp4"}, [])], labels=heads)
    spots = read_labels(source, name="labels.json").spots
    assert (spots.classes, spots.rows()) == (("pass", "shot"), {"a": [Spot(1, 1240, "shot")], "b": []})


def test_what_is_written_reads_back_the_same(tmp_path):
    labels = generate_labels(3)
    predictions = generate_predictions(labels, Skill())
    write_labels(tmp_path / "l.zip", labels)
    write_predictions(tmp_path / "p.zip", predictions)
    score = evaluate(tmp_path / "l.zip", tmp_path / "p.zip", classes=labels.classes)
    assert (score.labels.rows(), score.predictions.rows()) == (labels.rows(), predictions.rows())


def test_positions_in_seconds_are_pointed_out():
    times = range(60, 2700, 60)
    labels = labels_zip({GAME: [label(position=1000 * s) for s in times]})
    score = evaluate(labels, predictions_zip({GAME: [prediction(position=s) for s in times]}))
    assert "in milliseconds?" in score.notes[-1]
