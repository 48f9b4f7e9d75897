import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from tests.workers.video import films
from tests.workers.video.films import FPS, H264, film, number_in
from workers.errors import InputError
from workers.spans import Span
from workers.video import index
from workers.video.footage import SILENCE_DB, Footage
from workers.video.frames import Box
from workers.video.still import is_still, read_still

times = st.integers(-200, 10_400).map(lambda ms: ms / 1000 + 0.0004)


@pytest.fixture(scope="module")
def game(plain, tmp_path_factory):
    """Ten seconds in two files that are unlike in size, container and sound."""
    second = film(
        tmp_path_factory.mktemp("game") / "2.ts", f"{H264} -s 384x224", count=50, first=200, sound=None
    )
    return Footage([plain, second])


def test_files_follow_each_other_on_one_clock(game):
    assert np.ravel([file.span for file in game.files]) == pytest.approx([0, 8, 8, 10])
    assert game.keyframe_times_s == pytest.approx(range(10))
    assert [game.snap(s) for s in (-1, 0.01, 0.0405, 7.99, 9.97, 99)] == pytest.approx(
        [0, 0.04, 0.04, 8, 10, 10]
    )
    assert {frame.size for frame in game.frames(7.9, 8.1)} == {films.SIZE}


@settings(max_examples=20)
@given(times, times)
def test_frames_are_those_that_the_span_holds(game, start_s, end_s):
    held = [n for n in range(250) if Span(start_s, end_s).holds(n / FPS)]
    assert [number_in(frame.gray()) for frame in game.frames(start_s, end_s)] == held


@settings(max_examples=30)
@given(st.lists(times, max_size=12).map(sorted))
def test_frames_at_gives_what_is_on_screen(game, times_s):
    on_screen = [min(max(int((time_s + 0.001) * FPS), 0), 249) for time_s in times_s]
    assert [(number_in(f.gray()), round(f.video_s * FPS)) for f in game.frames_at(times_s)] == [
        (n, n) for n in on_screen
    ]


def test_two_readings_at_once_do_not_disturb_each_other(game):
    pairs = zip(game.frames(0, 2), game.frames(5, 7), strict=True)
    assert [(number_in(a.gray()), number_in(b.gray())) for a, b in pairs] == [(n, n + 125) for n in range(50)]


@given(*[st.integers(0, 200)] * 4)
def test_a_crop_is_that_part_of_the_picture(game, left, top, right, bottom):
    (frame,) = game.frames_at([0])
    assert np.array_equal(frame.crop(Box(left, top, right, bottom)), frame.rgb()[top:bottom, left:right])


def test_sound_lies_on_the_video_clock(game):
    samples = np.concatenate(list(game.sound(Span(5, 9.5), rate=16000)), axis=1)
    assert samples.shape == (1, 72000)
    planned_s = films.planned_clicks_s(films.click_times_s(8), [Span(5, 9.5)])
    assert films.onsets_s(samples[0], 16000) == pytest.approx(planned_s, abs=0.001)


def test_loudness_has_one_value_a_second(game):
    clicks = np.bincount(films.click_times_s(8).astype(int))
    expected_db = 10 * np.log10(
        clicks * 0.01 * (25000 / 32768) ** 2 / 4
    )  # mono is shared between two channels
    assert game.loudness_db() == pytest.approx([*expected_db, SILENCE_DB, SILENCE_DB], abs=1)
    assert game.loudness_db(span=Span(6, 8.5)) == pytest.approx(game.loudness_db()[6:9], abs=0.1)


def test_the_index_is_read_again_only_when_it_has_to_be(tmp_path, monkeypatch):
    path, cache = film(tmp_path / "game.mp4", count=25, sound=None), tmp_path / "cache"
    Footage([path], cache=cache)
    (saved,) = cache.iterdir()
    saved.write_bytes(saved.read_bytes()[:500])
    assert Footage([path], cache=cache).duration_s == pytest.approx(1)
    film(path, count=75, sound=None)
    assert Footage([path], cache=cache).duration_s == pytest.approx(3)
    monkeypatch.delattr(index, "index_packets")
    assert number_in(next(Footage([path], cache=cache).frames_at([2])).gray()) == 50


def test_a_still_is_one_upright_frame(plain, tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6  # to be turned clockwise
    Image.fromarray(np.rot90(films.paint(77))).save(tmp_path / "photo", "JPEG", exif=exif)
    frame = read_still(tmp_path / "photo")
    assert (frame.video_s, frame.size, number_in(frame.gray((96, 56)))) == (0, films.SIZE, 77)
    assert frame.crop(Box(10, 80, 20, 90)).mean(axis=(0, 1)) == pytest.approx(films.GRASS, abs=3)
    assert [is_still(path) for path in (tmp_path / "photo", plain, tmp_path)] == [True, False, False]


def test_a_still_that_was_cut_short_is_refused(tmp_path):
    Image.fromarray(films.paint(1)).save(tmp_path / "photo.png")
    (tmp_path / "photo.png").write_bytes((tmp_path / "photo.png").read_bytes()[:200])
    with pytest.raises(InputError, match=r"photo\.png: the image cannot be read"):
        read_still(tmp_path / "photo.png")
