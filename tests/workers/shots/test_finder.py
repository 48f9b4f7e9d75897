import json
from types import SimpleNamespace

import msgspec
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.samples import sample
from tests.workers.shots.films import Film, Still, cut, dissolve, in_frames, shot, shots_of, wipe
from workers.shots import scan as scanning
from workers.shots.evaluation import Scores, score
from workers.shots.finder import combine, find_shots
from workers.shots.result import Shots
from workers.shots.scan import Scan, scan_span
from workers.shots.strip import Change, strips
from workers.spans import Span
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe
from workers.video.footage import Footage


@pytest.fixture(scope="module")
def film():
    """A cut at 2 s, wipes at 4 s and 9 s, and a dissolve between them."""
    replay = dissolve(shot(2, 75), shot(3, 75), 10)
    return Film(wipe(wipe(cut(shot(0, 50), shot(1, 65)), replay, 15), shot(4, 65), 15))


def test_each_kind_is_reported_once(film):
    found = find_shots(film).shots
    assert in_frames(found.cuts) == [50]
    assert in_frames(found.logos) == [pytest.approx(span, abs=1) for span in ([100, 115], [225, 240])]
    assert in_frames(found.gradual) == [pytest.approx([165, 175], abs=2)]
    assert found.replays == ((found.logos[0].end_s, found.logos[1].start_s),)


@settings(max_examples=10)
@given(seam_s=st.sampled_from([2.0, 4.3, 6.8, 9.6]) | st.floats(0.1, 11), overlap_s=st.sampled_from([0, 3]))
def test_two_stored_scans_add_up_to_one(film, seam_s, overlap_s):
    scans = [scan_span(film, Span(seam_s, 99)), scan_span(film, Span(-5, seam_s + overlap_s))]
    stored = msgspec.json.decode(msgspec.json.encode(scans), type=list[Scan])
    assert combine(stored).shots == find_shots(film).shots


def test_only_the_spans_are_reported_and_an_open_replay_runs_to_their_end(film):
    found = find_shots(film, [Span(3, 6), Span(50, 60)]).shots
    assert (found.cuts, found.gradual, len(found.logos)) == ((), (), 1)
    assert found.replays == ((found.logos[0].end_s, 6),)


def test_no_spans_find_nothing(film):
    assert find_shots(film, []) == (Shots(), b"")
    assert combine([scan_span(film, Span(50, 60))]) == (Shots(), b"")


@pytest.mark.parametrize("count", [1, 2, 3, 7])
def test_very_short_and_blank_videos_are_one_shot(count):
    assert shots_of(shot(1, count)) == shots_of(0 * shot(1, count)) == Shots()


def test_slide_show_at_a_frame_every_two_seconds_is_read():
    frames = cut(shot(1, 30, 0), shot(2, 30, 0))
    assert find_shots(Film(frames, 2.0 * np.arange(60))).shots == Shots(cuts=(60,))


def test_progress_rises_to_one_and_can_cancel(film):
    fractions = []
    find_shots(film, [Span(0, 1), Span(8, 11)], progress=fractions.append)
    assert fractions == sorted(fractions)
    assert fractions[0] < fractions[-1] == 1

    def cancel(fraction):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        find_shots(film, progress=cancel)


def test_strips_stay_short_and_their_cores_tile_the_video():
    picture = np.zeros((36, 64, 3), np.uint8)
    found = [(len(strip), core) for strip, core in strips(Still(index / 5, picture) for index in range(3000))]
    assert max(length for length, _ in found) < 5 * 50
    assert [core.end_s for _, core in found[:-1]] == [core.start_s for _, core in found[1:]]


def test_generated_broadcast_is_read_whole():
    match = Match(Recipe(seed=4, size=(192, 108), period_minutes=(2,), goals=1))
    found, truth = find_shots(match).shots, match.truth.shots
    assert found.cuts == pytest.approx(truth.cuts)
    for kind in ("gradual", "logos", "replays"):
        assert np.array(getattr(found, kind)) == pytest.approx(np.array(getattr(truth, kind)), abs=0.2)
    assert found.replays


def test_real_replays_with_wipes():
    labels = json.loads(sample("footage/labels.json").read_text())["clips"]
    scores, replays = Scores(), 0
    for name, label in labels.items():
        if label.get("logos"):
            found = find_shots(Footage([sample(f"footage/clips/{name}")])).shots
            spans = (tuple(Span(*span) for span in label[kind]) for kind in ("gradual", "logos"))
            scores += score(Shots(tuple(label["cuts"]), *spans), found, 0.2)
            replays += len(found.replays) == 1 and found.replays[0].holds(Span(*label["replays"][0]).middle_s)
    assert scores.overall.f1 >= 0.9
    assert replays >= 6


class TestWithNetworks:
    """The networks have tests of their own; these stand-ins show how their answers are used."""

    @pytest.fixture
    def doubts(self, monkeypatch):
        """Cuts at 1, 2 and 3 s that the default detector is sure of, leans towards and leans against."""
        cuts = [Change(24, 25, 2.0), Change(49, 50, 0.5), Change(74, 75, -0.5)]
        monkeypatch.setattr(scanning, "find_cuts", lambda strip: cuts)
        return shot(1, 150)

    def test_on_a_cpu_transnet_decides_only_the_doubtful(self, monkeypatch, doubts):
        def confirm(source, candidates, progress):
            return [{2: 0.05, 3: 0.9}[candidate.start_s] for candidate in candidates]

        network = SimpleNamespace(on_gpu=False, confirm=confirm)
        monkeypatch.setattr("workers.shots.transnet.detector.TransNet.load", lambda weights: network)
        assert shots_of(doubts).cuts == (1, 2)
        assert shots_of(doubts, transnet="weights").cuts == (1, 3)

    def test_on_a_gpu_transnet_reads_every_frame(self, monkeypatch, doubts):
        frames = []
        reading = SimpleNamespace(add=frames.append, shots=lambda: Shots((1.04, 4.0), (Span(5, 5.4),)))
        network = SimpleNamespace(on_gpu=True, scan=lambda: reading)
        monkeypatch.setattr("workers.shots.transnet.detector.TransNet.load", lambda weights: network)
        assert shots_of(doubts, transnet="weights") == Shots((1, 4), (Span(5, 5.4),))
        assert len(frames) == len(doubts)

    def test_classifier_adds_a_logo_only_where_the_picture_changes(self, monkeypatch, tmp_path):
        reading = SimpleNamespace(add=lambda frame: None, spans=lambda: [Span(0.4, 0.8), Span(1.8, 2.2)])
        classifier = SimpleNamespace(scan=lambda: reading)
        monkeypatch.setattr("workers.logos.classifiers.classifier.LogoClassifier.load", lambda _: classifier)
        found = shots_of(cut(shot(1, 50), shot(2, 50)), logo_model=tmp_path)
        assert (found.logos, found.cuts) == ((Span(1.8, 2.2),), ())
