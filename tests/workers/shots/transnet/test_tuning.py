import random
from pathlib import Path

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.shots.transnet.helpers import FPS, Pictures, pan, tiny_network, tiny_weights
from workers.errors import InputError
from workers.shots.labels import Labelled
from workers.shots.result import Shots
from workers.shots.transnet import tuning
from workers.shots.transnet.tuning import fine_tune, sample_clips, split_clips
from workers.shots.transnet.weights import load_network
from workers.spans import Span

TIMES_S = np.arange(2000) / FPS
cut_frames = st.sets(st.integers(1, 1999), min_size=1, max_size=12).map(sorted)


def clips_of(shots, seed=0, video=0):
    return list(sample_clips(TIMES_S, Labelled(Path("game.mp4"), shots), video, random.Random(seed)))


def cuts_at(frames):
    return Shots(cuts=tuple(frame / FPS for frame in frames))


def tune(folder, cuts=range(120, 720, 120), **options):
    video = Pictures(np.concatenate([pan(seed, 120) for seed in range(6)]))
    labelled = [Labelled(Path("game.mp4"), cuts_at(cuts))]
    start = tiny_weights(folder / "start")
    return fine_tune(start, labelled, folder / "out", open_video=lambda path: video, epochs=1, **options)


@given(cut_frames, st.integers(0, 99))
def test_each_cut_lies_between_frames_30_and_60_of_its_clip_and_its_neighbours_are_marked(cuts, seed):
    for cut, clip in zip(cuts, clips_of(cuts_at(cuts), seed), strict=True):
        assert len(clip.frames) == 100
        assert 30 <= clip.frames.index(cut - 1) <= 60
        marked = [float(frame + 1 in cuts) for frame in clip.frames]
        assert clip.targets().T.tolist() == [marked, marked]


def test_a_dissolve_has_one_middle_and_an_extent():
    [clip] = clips_of(Shots(gradual=(Span(500 / FPS, 510 / FPS),)))
    middle, extent = (np.array(clip.frames)[target == 1].tolist() for target in clip.targets().T)
    assert (middle, extent, clip.extents_known) == ([504], list(range(499, 510)), True)


def test_a_wipe_labelled_as_an_instant_teaches_no_extent():
    assert [clip.extents_known for clip in clips_of(Shots(cuts=(4,), logos=(Span(20, 20),)))] == [True, False]


def test_labels_of_a_longer_video_are_refused():
    with pytest.raises(InputError, match=r"game\.mp4 ends before 2 of its 3 labels"):
        clips_of(Shots(cuts=(4, 4000, 9000)))


@given(cut_frames, cut_frames)
def test_held_out_clips_share_no_frame_with_training(first, second):
    clips = clips_of(cuts_at({1, 500, *first})) + clips_of(cuts_at(second), video=1)
    training, held_out = (
        {(clips[index].video, frame) for index in part for frame in clips[index].frames}
        for part in split_clips(clips)
    )
    assert training
    assert held_out
    assert not training & held_out


def test_tuning_lowers_the_held_out_loss_and_saves_those_weights(tmp_path):
    fractions = []
    report = tune(tmp_path, progress=fractions.append)
    assert (report.training_clips, report.held_out_clips, report.best_epoch) == (4, 1, 1)
    assert report.after.loss < report.before.loss
    assert not torch.equal(load_network(tmp_path / "out").hidden.weight, tiny_network().hidden.weight)
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["transnetv2.safetensors"]
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


def test_tuning_that_does_harm_keeps_the_starting_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(tuning, "_train", lambda network, *_: network.middle_head.bias.data.fill_(50))
    report = tune(tmp_path)
    assert (report.best_epoch, report.after) == (0, report.before)
    torch.testing.assert_close(load_network(tmp_path / "out").state_dict(), tiny_network().state_dict())


def test_too_few_labels_are_refused(tmp_path):
    with pytest.raises(InputError, match="Only 2 shot changes"):
        tune(tmp_path, cuts=[120, 240])
