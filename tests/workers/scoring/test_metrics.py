from dataclasses import asdict, replace

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.scoring import bootstrap, diagnosis
from workers.scoring.matching import Matcher
from workers.scoring.metrics import score
from workers.scoring.spots import Spot, Spots
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions


def one_game(events, classes=("A",)):
    """Events as (second, class, confidence)."""
    return Spots.of(classes, {"game": [Spot(1, 1000 * second, *rest) for second, *rest in events]})


@settings(max_examples=60)
@given(st.sets(st.integers(0, 40)), st.dictionaries(st.integers(0, 40), st.integers(0, 3)), st.integers(0, 9))
def test_matching_in_rounds_equals_matching_one_label_at_a_time(labels, predictions, reach):
    labels, places = sorted(labels), sorted(predictions)
    free, expected = set(places), []
    for label in labels:
        best = min(
            (p for p in free if abs(p - label) <= reach), key=lambda p: (-predictions[p], p), default=None
        )
        free.discard(best)
        expected.append(-1 if best is None else places.index(best))
    confidence = np.array([predictions[place] for place in places], float)
    assert (
        Matcher(np.array(labels, int), np.array(places, int), confidence, 9).match(reach).tolist() == expected
    )


@pytest.mark.parametrize(("second", "ap"), [(97, 0), (98, 1), (101, 1), (102, 0)])
def test_the_papers_window_is_closed_before_the_label_and_open_after(second, ap):
    assert score(one_game([(100, "A")]), one_game([(second, "A", 0.5)]), "paper").ap[0, 0] == ap


def test_the_papers_ap_is_the_area_under_the_precision_envelope():
    labels = one_game([(100, "A"), (300, "A"), (500, "A"), (700, "A")])
    found = [(100, "A", 0.904), (101, "A", 0.903), (300, "A", 0.902), (500, "A", 0.901), (900, "A", 0.1)]
    # Hit, duplicate, hit, hit: the envelope lifts the second hit's precision from 2/3 to 3/4.
    assert score(labels, one_game(found), "paper").a_map == pytest.approx((1 + 3 / 4 + 3 / 4) / 4)


def test_chunk_classification_equals_scikit_learns_average_precision():
    from sklearn.metrics import average_precision_score

    random = np.random.default_rng(1)
    truth = random.random((45, 2)) < 0.3
    scores = (0.3 * truth + 0.7 * random.random((45, 2))).round(1)
    cells = [(minute, label) for minute in range(45) for label in range(2)]
    labels = [(60 * m + s, "AB"[c]) for m, c in cells for s in (3, 59) if truth[m, c]]
    found = [(60 * m + s, "AB"[c], scores[m, c] / s) for m, c in cells for s in (1, 30)]
    result = score(one_game(labels, "AB"), one_game(found, "AB"), "chunks")
    assert result.a_map == pytest.approx(average_precision_score(truth, scores))


def test_errors_are_told_apart():
    labels = one_game([(second, "A") for second in (100, 200, 300, 400)] + [(900, "B")], "AB")
    found = [(100, "A", 0.5), (101, "A", 0.5), (210, "A", 0.8), (300, "B", 0.9), (900, "B", 0.7)]
    found += [(600, "A", 0.9), (400, "B", 0.1)]
    errors = diagnosis.errors(score(labels, one_game(found, "AB"), "tight").outcome)
    assert list(asdict(errors["A"]).values()) == [pytest.approx(0.5, abs=0.005), 1, 1, 1, 1, 1, 1]
    assert list(asdict(errors["B"]).values()) == [pytest.approx(0.7, abs=0.005), 1, 0, 0, 0, 0, 0]


def test_curves_end_at_the_widest_tolerances_average_precision():
    labels = generate_labels(4)
    result = score(labels, generate_predictions(labels, Skill()), "tight")
    curves = diagnosis.curves(result.outcome)
    assert [np.mean(curve.interpolated) for curve in curves.values()] == pytest.approx(result.ap[-1])
    assert curves["Foul"].interpolated[0] == max(curves["Foul"].precision)
    assert curves["Foul"].recall == sorted(curves["Foul"].recall, reverse=True)


@pytest.mark.parametrize("metric", ["loose", "at2", "paper", "chunks"])
def test_weighting_games_equals_scoring_copies_of_them(metric):
    labels = generate_labels(4, seed=2)
    predictions = generate_predictions(labels, Skill(timing_sd_s=4))
    untied = predictions.confidence * (1 - 1e-9 * np.arange(len(predictions)))
    predictions, weights = replace(predictions, confidence=untied), [2, 0, 1, 3]

    def copied(spots):
        rows = zip(spots.rows().items(), weights, strict=True)
        return Spots.of(spots.classes, {f"{g}-{n}": row for (g, row), times in rows for n in range(times)})

    weighted = score(labels, predictions, metric).outcome.resampled(np.array([weights], np.float32))
    assert weighted[0] == pytest.approx(score(copied(labels), copied(predictions), metric).ap, abs=1e-6)


def test_intervals_are_seeded_hold_the_score_and_narrow_with_more_games():
    widths = []
    for games in (10, 90):
        labels = generate_labels(games)
        result = score(labels, generate_predictions(labels, Skill()), "at5")
        interval = bootstrap.interval(bootstrap.resample(result))
        assert interval.low < result.a_map < interval.high
        assert interval == bootstrap.interval(bootstrap.resample(result))
        assert interval != bootstrap.interval(bootstrap.resample(result, seed=1))
        widths.append(interval.high - interval.low)
    assert 2 < widths[0] / widths[1] < 4.5


def test_a_class_seen_in_one_game_does_not_drag_a_perfect_scores_interval_down():
    games = {f"g{n}": [Spot(1, 0, "A")] for n in range(6)} | {"rare": [Spot(1, 0, "B")]}
    spots = Spots.of("AB", games)
    assert bootstrap.interval(bootstrap.resample(score(spots, spots))) == bootstrap.Interval(1, 1)


def test_a_paired_comparison_tells_skill_from_luck():
    labels = generate_labels(30)
    runs = [(Skill(), 1), (Skill(), 2), (Skill(recall=0.6), 3)]
    first, lucky, worse = (score(labels, generate_predictions(labels, s, seed=n), "at5") for s, n in runs)

    def against(other):
        return bootstrap.compare(
            first.a_map - other.a_map, bootstrap.resample(first), bootstrap.resample(other)
        )

    assert (against(first).p_value, against(lucky).tied, against(worse).tied) == (1, True, False)
    assert against(worse).p_value < 0.01 < against(worse).interval.low
