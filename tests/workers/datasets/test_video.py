import av
import numpy as np
import pytest

from tests.workers.video.films import GRASS, H264, click_times_s, clicks_in, film, number_in
from workers.datasets.video import ready_half, write_half
from workers.spans import Span
from workers.video.footage import Footage


def pictures(path):
    with av.open(str(path)) as container:
        assert container.streams.video[0].average_rate == 25
        return [frame.to_ndarray(format="rgb24") for frame in container.decode(video=0)]


def test_a_half_runs_from_its_kickoff_across_files_with_its_sound(tmp_path):
    footage = Footage([film(tmp_path / "a.mp4", count=50), film(tmp_path / "b.mp4", count=50, first=50)])
    write_half(footage, Span(1.2, 3), out := tmp_path / "half.mkv")
    frames = pictures(out)
    assert [number_in(frame) for frame in frames] == list(range(30, 75))
    assert frames[0].shape == (224, 384, 3)
    assert np.allclose(frames[0][168, 96], GRASS, atol=6)
    clicks_s = np.concatenate([click_times_s(2), click_times_s(2) + 2]) - 1.2
    assert list(clicks_in(out)) == pytest.approx(list(clicks_s[(clicks_s >= 0) & (clicks_s < 1.8)]), abs=0.03)
    half = Footage([out])
    assert ready_half(half, Span(0, half.duration_s)) == out
    assert ready_half(half, Span(0.5, half.duration_s)) is ready_half(footage, Span(0, 2)) is None


@pytest.mark.parametrize("fps", [10, 50])
def test_any_frame_rate_becomes_25_a_second(tmp_path, fps):
    retimed = f"{H264} -vf settb=1/1000,setpts=N/{fps}/TB -r {fps}"
    write_half(Footage([film(tmp_path / "a.mp4", retimed, count=60, sound=None)]), Span(0, 1), tmp_path / "h")
    assert [number_in(frame) for frame in pictures(tmp_path / "h")] == [n * fps // 25 for n in range(25)]
