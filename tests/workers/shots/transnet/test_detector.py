import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.shots.transnet.helpers import FPS, Pictures, pan, published_folder, reference_network
from workers.shots.result import Shots
from workers.shots.transnet.detector import THRESHOLD, TransNet, to_shots
from workers.shots.transnet.weights import convert
from workers.spans import Span

CUT, DISSOLVE = 25, range(60, 70)


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    return TransNet.load(convert(published_folder(), tmp_path_factory.mktemp("weights")))


@pytest.fixture(scope="module")
def video():
    first, second, third = (pan(seed, 95) for seed in range(3))
    mix = np.interp(range(95), [DISSOLVE.start - 1, DISSOLVE.stop], [0, 1]).reshape(-1, 1, 1, 1)
    return Pictures(np.concatenate([first[:CUT], ((1 - mix) * second + mix * third)[CUT:]]).astype(np.uint8))


class Echo(TransNet):
    """Stands in for the network: answers with each frame's first pixel, and keeps what it was shown."""

    def __init__(self, device="cpu"):
        self._device, self.shown = torch.device(device), []

    def predict(self, clips):
        self.shown.append(clips)
        return clips[:, :, 0, 0, :2].astype(np.float32)


def test_both_outputs_match_the_reference_over_a_whole_video(published, video):
    expected = torch.stack(reference_network().predict_frames(torch.from_numpy(video.pixels), quiet=True), 1)
    assert expected.max() > 0.9
    np.testing.assert_allclose(published.outputs(video.pixels), expected, atol=1e-5)


def test_published_weights_find_a_cut_and_a_dissolve(published, video):
    shots = published.find(video)
    assert shots.cuts == (CUT / FPS,)
    [dissolve] = shots.gradual
    assert dissolve == pytest.approx((DISSOLVE.start / FPS, DISSOLVE.stop / FPS), abs=3 / FPS)


def test_published_weights_confirm_changes_and_nothing_else(published, video):
    frames = [(DISSOLVE.start, DISSOLVE.stop), (1, 1), (CUT, CUT), (45, 45), (94, 94)]
    peaks = published.confirm(video, [Span(start / FPS, stop / FPS) for start, stop in frames])
    assert [peak >= THRESHOLD for peak in peaks] == [True, False, True, False, False]


@given(st.integers(0, 900), st.sampled_from(["cpu", "cuda"]))
def test_windows_give_each_frame_its_own_answer_from_bounded_batches(count, device):
    pictures = np.arange(count).reshape(-1, 1, 1, 1).repeat(3, axis=3)
    model = Echo(device)
    assert model.probabilities(pictures).tolist() == list(range(count))
    assert all(len(clips) <= (8 if model.on_gpu else 1) and clips.shape[1] == 100 for clips in model.shown)


@given(st.lists(st.tuples(st.integers(0, 249), st.sampled_from([0, 0, 5, 120])), max_size=6))
def test_each_candidate_gets_the_peak_of_its_own_frames(changes):
    video = Pictures(np.arange(250, dtype=np.uint8).reshape(-1, 1, 1, 1).repeat(3, axis=3))
    model = Echo()
    peaks = model.confirm(video, [Span(start / FPS, (start + length) / FPS) for start, length in changes])
    assert peaks == [min(start + length + 1, 249) for start, length in changes]
    assert all(clips.shape[1] <= 100 for clips in model.shown)


@pytest.mark.parametrize(("glance", "lengths"), [(0.01, [37]), (0.4, [37, 99]), (0.95, [37])])
def test_only_a_doubtful_candidate_gets_a_whole_window(video, glance, lengths):
    model, seen = Echo(), []

    def predict(clips):
        seen.append(clips.shape[1])
        return np.full((*clips.shape[:2], 2), glance if len(seen) == 1 else 0.6)

    model.predict = predict
    assert model.confirm(video, [Span(2, 2)]) == [glance if len(lengths) == 1 else 0.6]
    assert seen == lengths


def test_a_change_needs_the_first_output_and_takes_its_length_from_the_second():
    outputs = np.zeros((30, 2), np.float32)
    outputs[3] = 0.9
    outputs[10:16, 1], outputs[12, 0] = 0.9, 0.6
    outputs[20:24, 1] = 0.9
    outputs[29] = 0.9
    assert to_shots(outputs, range(30)) == Shots(cuts=(4,), gradual=(Span(11, 16),))
    assert to_shots(outputs[:0], []) == Shots()
