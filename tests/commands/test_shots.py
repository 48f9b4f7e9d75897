import json
import os

import av
import pytest

from tests.tools import touchline
from tests.workers.shots.films import FPS, Film, cut, shot, wipe


@pytest.fixture(scope="module")
def video(tmp_path_factory):
    path = tmp_path_factory.mktemp("shots") / "góal [1].mp4"
    with av.open(path, "w") as container:
        stream = container.add_stream("libx264", FPS, width=384, height=216)
        for pixels in Film(wipe(cut(shot(0, 30), shot(1, 50)), shot(2, 60), 5)).pictures:
            container.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, "rgb24")))
        container.mux(stream.encode())
    return path


def test_json_has_a_line_for_each_video_and_needs_no_torch(video):
    result = touchline("shots", video, video, "--json", env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    line = {"file": str(video), "cuts": [1.2], "gradual": [], "logos": [[3.0, 3.2]], "replays": [[3.2, 5.4]]}
    assert list(map(json.loads, result.stdout.splitlines())) == [line, line]
    imported = {row.rpartition("|")[2].strip() for row in result.stderr.splitlines()}
    assert "cv2" in imported
    assert not imported & {"torch", "django"}


def test_people_get_a_list_in_order(video):
    assert touchline("shots", video).stdout.splitlines() == [
        f"{video}:",
        "  cut     00:01.200",
        "  logo    00:03.000 to 00:03.200",
        "  replay  00:03.200 to 00:05.400",
    ]


def test_bad_file_is_named_before_any_work(video, tmp_path):
    notes = tmp_path / "notes.mp4"
    notes.write_text("not a video")
    result = touchline("shots", video, notes, "--json")
    assert (result.returncode, result.stdout) == (2, "")
    assert "notes.mp4" in result.stderr
    assert "Traceback" not in result.stderr
