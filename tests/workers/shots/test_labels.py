import json

import pytest

from workers.errors import InputError
from workers.shots import labels
from workers.shots.labels import Labelled, read_detections, read_labelled
from workers.shots.result import Shots
from workers.spans import Span

LIST = "4.2\n1:05.5\n70 70.5 gradual\n80 81 logo\n"
LISTED = Shots(cuts=(4.2, 65.5), gradual=(Span(70, 70.5),), logos=(Span(80, 81),))


def write_game(folder, changes, *videos):
    folder.mkdir(parents=True, exist_ok=True)
    annotations = [
        {
            "gameTime": f"{half} - {position_ms // 60_000:02}:{position_ms // 1000 % 60:02}",
            "label": "Main camera center",
            "position": str(position_ms),
            "change_type": kind,
            "replay": "real-time",
        }
        for half, position_ms, kind in changes
    ]
    (folder / "Labels-cameras.json").write_text(json.dumps({"UrlLocal": "", "annotations": annotations}))
    for video in videos:
        (folder / video).touch()
    return folder


def read_list(folder, content):
    (folder / "game.one.mp4").touch()
    (folder / "game.one.cuts.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_labelled([folder])[0].shots


def test_soccernet_labels_come_by_half_and_kind(tmp_path):
    changes = [
        (1, 9040, "abrupt"),
        (1, 3000, "abrupt"),
        (1, 61_500, "smooth"),
        (2, 700, "logo"),
        (2, 900, "other"),
    ]
    game = write_game(tmp_path / "league/season/a - b", changes, "1_224p.mkv", "1_720p.mkv", "2_720p.mkv")
    write_game(tmp_path / "league/season/not downloaded", changes)
    second = Labelled(game / "2_720p.mkv", Shots(logos=(Span(0.7, 0.7),)), other_s=(0.9,))
    assert read_labelled([tmp_path]) == [
        Labelled(game / "1_224p.mkv", Shots(cuts=(3, 9.04), gradual=(Span(61.5, 61.5),))),
        second,
    ]
    assert read_labelled([game / "2_720p.mkv"]) == [second]


def test_an_untrimmed_video_is_offset_by_its_ini_file(tmp_path):
    write_game(tmp_path, [(1, 2000, "abrupt")], "1_HQ.mkv")
    with pytest.raises(InputError, match=r"video\.ini cannot be read"):
        read_labelled([tmp_path])
    (tmp_path / "video.ini").write_text("[2_HQ.mkv]\nstart_time_second = 5\n")
    with pytest.raises(InputError, match="no start_time_second for 1_HQ"):
        read_labelled([tmp_path])
    (tmp_path / "video.ini").write_text("[1_HQ.mkv]\nstart_time_second = 55\nduration_second = 2700\n")
    assert read_labelled([tmp_path]) == [
        Labelled(tmp_path / "1_HQ.mkv", Shots(cuts=(57,)), span=Span(55, 2755))
    ]


@pytest.mark.parametrize(
    ("annotation", "field"),
    [
        ({"gameTime": "1 - 00:01", "position": "1000", "label": "Goal"}, "change_type"),
        ({"gameTime": "1 - 00:01", "position": "nan", "change_type": "logo"}, "position"),
        ({"gameTime": "00:01", "position": "1000", "change_type": "logo"}, "gameTime"),
    ],
)
def test_a_bad_annotation_is_named(tmp_path, annotation, field):
    (tmp_path / "Labels-cameras.json").write_text(json.dumps({"annotations": [annotation]}))
    with pytest.raises(InputError, match=rf"Labels-cameras\.json is not .*{field}"):
        read_labelled([tmp_path])


@pytest.mark.parametrize(
    "content",
    [
        LIST,
        "\ufeff" + LIST.replace("\n", "\r\n"),
        "# first half\n\n80\t81\tWipe\n70; 70.5; Dissolve;\n4.2 cut  # again below\n4.2\n0:01:05.5",
        "4.2,,\n65.5,,\n70, 70.5, fade\n80 - 81 logo\n",
        "4.200000\t4.200000\tcut\n65.5\t65.5\t\n70\t70.5\tgradual\n80\t81\tlogo\n",
    ],
    ids=["plain", "notepad", "typed", "commas and a dash", "label track"],
)
def test_a_list_of_times_reads_the_same_however_it_is_typed(tmp_path, content):
    assert read_list(tmp_path, content) == LISTED


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1\n4,2", "line 2: a comma between digits"),
        ("4.2 9.5", "line 1: a cut takes one time"),
        ("logo", "line 1: a cut takes one time"),
        ("9 8 logo", "ends before it starts"),
        ("soon", "line 1: .*soon"),
        ("-4", "line 1: .*before the video"),
        ("\n", "is empty"),
        (LIST.encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_an_unclear_list_is_refused_with_its_cause(tmp_path, content, cause):
    with pytest.raises(InputError, match=cause):
        read_list(tmp_path, content)


def test_a_video_named_twice_counts_once(tmp_path):
    read_list(tmp_path, LIST)
    assert len(read_labelled([tmp_path, tmp_path / "game.one.mp4", tmp_path / "game.one.cuts.txt"])) == 1


def test_missing_partners_are_named(tmp_path):
    (tmp_path / "game.mp4").touch()
    with pytest.raises(InputError, match=r"game\.mp4 has no labelled video"):
        read_labelled([tmp_path / "game.mp4"])
    (tmp_path / "other.cuts.txt").write_text(LIST)
    with pytest.raises(InputError, match="needs one video called other"):
        read_labelled([tmp_path])


def test_an_oversized_file_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(labels, "MAX_BYTES", len(LIST) - 1)
    with pytest.raises(InputError, match="too large"):
        read_list(tmp_path, LIST)


def test_detections_are_matched_to_videos_by_path(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    path = tmp_path / "found.jsonl"
    path.write_text(
        '{"file": "a/1.mkv", "cuts": [1]}\n\n{"file": "b/1.mkv", "cuts": [], "logos": [[2, 3]]}\n'
    )
    assert read_detections(path, [tmp_path / "b/1.mkv", tmp_path / "a/1.mkv"]) == [
        Shots(logos=(Span(2, 3),)),
        Shots(cuts=(1,)),
    ]
    with pytest.raises(InputError, match=r"no line for .*c/1\.mkv"):
        read_detections(path, [tmp_path / "c/1.mkv"])
