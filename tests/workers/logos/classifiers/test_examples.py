import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.logos.classifiers.helpers import broadcast, examples, wipe
from workers.errors import InputError
from workers.logos.classifiers.augmentation import distort, relight, synthetic_wipes
from workers.logos.classifiers.examples import MAX_FRAMES, Examples, examples_from_video, split
from workers.networks import seeded
from workers.spans import Span


def numbered(count, frames=5):
    return tuple(np.full((frames, 1, 1, 3), number, np.uint8) for number in range(count))


def test_a_video_gives_whole_wipes_and_background_with_no_logo_in_it():
    video, logos = broadcast(wipes=3)
    found = examples_from_video(video, [*logos, Span(500, 501)], (48, 27))
    np.testing.assert_array_equal(found.logo, [wipe(seed) for seed in (200, 201, 202)])
    background = np.concatenate(found.background)
    assert len(background) > 60
    assert background.max() < 128


def test_of_many_wipes_both_opening_and_closing_ones_are_taken():
    video, logos = broadcast(wipes=23, shot_frames=2)
    logos[1::2] = [Span(logo.middle_s, logo.end_s) for logo in logos[1::2]]
    lengths = [len(group) for group in examples_from_video(video, logos, (48, 27)).logo]
    assert (lengths.count(8), lengths.count(4)) == (6, 5)


@given(st.integers(3, 40), st.integers(3, 40), st.integers(0, 99))
def test_each_group_lands_whole_in_one_part_of_the_split(wipes, stretches, seed):
    training, validation, test = parts = split(Examples(numbered(wipes), numbered(stretches)), seed)[:3]
    for label, count in (("logo", wipes), ("background", stretches)):
        groups = [group for part in parts for group in getattr(part, label)]
        assert sorted(group.max() for group in groups) == list(range(count))
        assert {len(group) for group in groups} == {5}
    assert len(training.logo) >= len(validation.logo) == len(test.logo) == round(wipes / 5)


@given(st.lists(st.integers(0, 6), min_size=3, max_size=12), st.integers(0, 99))
def test_a_game_that_is_tested_on_is_never_trained_on(wipes_by_game, seed):
    games = [
        Examples(numbered(game + 1)[-1:] * wipes, numbered(game + 1)[-1:] * 4)
        for game, wipes in enumerate([3, 3, *wipes_by_game])
    ]
    training, validation, test, test_games = split(sum(games, Examples()), seed)
    seen, tested = (
        {group.max() for group in part.logo + part.background} for part in (training + validation, test)
    )
    assert len(tested) == test_games > 0
    assert not seen & tested
    assert all(part.logo and part.background for part in (training, validation, test))
    assert (training + validation + test).frame_count == sum(game.frame_count for game in games)


def test_relighting_inverts_only_background():
    is_logo = torch.arange(400) % 2
    with seeded(0):
        relit = relight(torch.full((400, 3, 1, 1), 0.6), is_logo)
    assert relit[is_logo == 1].min() > 0.25
    assert relit[is_logo == 1].std() > 0.1
    assert 0.15 < (relit[is_logo == 0] < 0).float().mean() < 0.35


@pytest.mark.parametrize(
    ("given_examples", "cause"),
    [
        (Examples(numbered(2, frames=50), numbered(5)), r"Too few logo frames .*wipes: 2"),
        (Examples(numbered(4, frames=2), numbered(5)), r"Too few logo frames .*frames: 8"),
        (Examples(numbered(5)), "Too few background frames"),
        (Examples(numbered(5), numbered(5, frames=MAX_FRAMES // 5)), "at most 20,000"),
    ],
)
def test_too_few_or_too_many_frames_are_refused(given_examples, cause):
    with pytest.raises(InputError, match=cause):
        split(given_examples, seed=0)


def test_distortion_mirrors_half_the_images_and_zooms_each_axis_by_up_to_a_fifth():
    rows, columns = torch.meshgrid(torch.arange(27.0), torch.arange(48.0), indexing="ij")
    with seeded(0):
        distorted = distort(torch.stack([columns, rows]).expand(400, 2, 27, 48) + 1)
    across = distorted[:, 0, 13, 25] - distorted[:, 0, 13, 24]
    down = distorted[:, 1, 14, 24] - distorted[:, 1, 13, 24]
    assert 160 < (across < 0).sum() < 240
    for zoom in (across.abs(), down):
        assert (zoom.min(), zoom.max()) == pytest.approx((0.8, 1.2), abs=0.01)
    assert abs(np.corrcoef(across.abs(), down)[0, 1]) < 0.2
    assert distorted.min() == 1  # edges repeat; nothing is filled with 0


def test_a_synthetic_wipe_fades_in_for_ten_frames_stays_five_and_fades_out_for_five():
    white, black = np.full((3, 27, 48, 3), 255, np.uint8), np.zeros((1, 27, 48, 3), np.uint8)
    [made] = synthetic_wipes(Examples((white,), (black,)), seed=0)
    assert (
        np.sign(np.diff(made.mean(axis=(1, 2, 3)), prepend=0, append=0)).tolist()
        == [1] * 11 + [0] * 4 + [-1] * 6
    )


def test_a_crest_gets_a_synthetic_wipe_of_its_own():
    crest = np.full((10, 40, 4), (0, 255, 0, 255), np.uint8)
    *_, last = made = synthetic_wipes(examples() + Examples(crests=(crest,)), seed=0)
    assert len(made) == 6
    assert last[12, 13, 24].tolist() == [0, 255, 0]
