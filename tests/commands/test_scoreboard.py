import json

import av
import pytest
from PIL import Image

from tests.tools import program, touchline
from tests.workers.scoreboard.drawn import SIZE, clock, grass, picture


@pytest.fixture(scope="module")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("scoreboard")
    Image.fromarray(picture(["67:08", "RIV", "2-1", "BOC"])).save(folder / "still.jpg", quality=90)
    Image.fromarray(grass()).save(folder / "grass.png")
    with av.open(folder / "edit.mp4", "w") as container:
        stream = container.add_stream("libx264", rate=5, width=SIZE[0], height=SIZE[1])
        stream.options = {"preset": "ultrafast"}
        for index in range(60):
            row = [
                clock(index / 5 + (700 if index < 30 else 790)),
                "RIV",
                "0-0" if index < 30 else "1-0",
                "BOC",
            ]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture(row, seed=index), "rgb24")))
        container.mux(stream.encode())
    return [folder / name for name in ("edit.mp4", "still.jpg", "grass.png")]


def test_json_has_a_line_for_each_file(files):
    run = touchline("scoreboard", "--json", *files)
    assert (run.returncode, run.stderr) == (0, "")
    video, still, empty = map(json.loads, run.stdout.splitlines())
    assert [result["file"] for result in (video, still, empty)] == list(map(str, files))
    assert [[span[key] for key in ("start_s", "end_s", "offset_s")] for span in video["clock"]] == [
        pytest.approx([0, 6, 700], abs=0.5),
        pytest.approx([6, 12, 790], abs=0.5),
    ]
    assert [(round(change["video_s"]), change["score"]) for change in video["scores"]] == [
        (0, [0, 0]),
        (6, [1, 0]),
    ]
    assert still["clock"] == [{"start_s": 0, "end_s": 0, "offset_s": 4028, "rate": 1}]
    assert [(change["video_s"], change["score"]) for change in still["scores"]] == [(0, [2, 1])]
    assert (empty["clock"], empty["scores"]) == ([], [])


def test_people_are_told_of_breaks_and_of_what_could_not_be_read(files):
    output = touchline("scoreboard", *files).stdout
    for line in (
        "Teams  RIV v BOC",
        "the clock jumps 01:30 ahead",
        "Clock  67:08",
        "Score  none could be read",
    ):
        assert line in output


def test_the_papers_method_reads_no_score(files):
    program("tesseract")
    result = json.loads(touchline("scoreboard", "--json", "--method", "paper", files[1]).stdout)
    assert ([span["offset_s"] for span in result["clock"]], result["scores"]) == ([4028], [])


@pytest.mark.parametrize("content", [None, b"", b"minute,event\n"], ids=["missing", "empty", "text"])
def test_bad_input_exits_2_and_names_the_file(tmp_path, content):
    if content is not None:
        (tmp_path / "game.mp4").write_bytes(content)
    run = touchline("scoreboard", tmp_path / "game.mp4")
    assert (run.returncode, run.stdout, len(run.stderr.splitlines())) == (2, "", 1)
    assert "game.mp4" in run.stderr
