import json
import shutil

import pytest

from tests.workers.datasets.folders import GAME, entry, write_game
from workers.datasets.reading import Annotation, open_games, read_game, videos_in
from workers.errors import InputError
from workers.scoring.classes import V2


def records(source, known=V2):
    with open_games(source) as games:
        return {game.name: read_game(game, known) for game in games}


def test_a_game_has_one_name_however_it_is_given(tmp_path):
    folder = write_game(root := tmp_path / "set", [entry(2, 1500, team="away", visibility="not shown")])
    packed = tmp_path / shutil.make_archive(tmp_path / "labels", "zip", tmp_path, "set")
    for source in (root, folder.parent, folder, folder / "Labels-v2.json", packed):
        [(name, record)] = records(source).items()
        assert (name, record.teams, str(record.played_on)) == (GAME, ("North", "South"), "2020-09-01")
        assert record.annotations == [Annotation(2, 1500, "Goal", "away", False, True)]


def test_v2_labels_are_taken_before_v1(tmp_path):
    write_game(tmp_path, [{"gameTime": "1 - 00:01", "label": "y-card"}], file="Labels.json")
    assert records(tmp_path, ["y-card"])[GAME].annotations[0][:3] == (1, 1000, "y-card")
    write_game(tmp_path, [entry(1, 5)])
    assert records(tmp_path)[GAME].annotations[0][:3] == (1, 5, "Goal")


def test_a_file_saved_by_windows_reads_the_same(tmp_path):
    path = write_game(tmp_path, []) / "Labels-v2.json"
    for encoding in ("utf-8-sig", "utf-16"):
        document = {"annotations": [entry(1, 5)], "gameHomeTeam": " Köln "}
        path.write_text(json.dumps(document, ensure_ascii=False), encoding)
        assert records(tmp_path)[GAME].teams == ("Köln", "South")


@pytest.mark.parametrize(
    ("entries", "words"),
    [
        ([entry(1, 5, "goal")], 'Write "Goal"'),
        ([entry(3, 5)], "half is 3"),
        ([7], "not an object"),
        (7, "no list"),
    ],
)
def test_what_the_evaluator_would_misread_is_refused(tmp_path, entries, words):
    write_game(tmp_path, entries)
    with pytest.raises(InputError, match=words):
        records(tmp_path)


def test_ball_labels_are_refused_by_name(tmp_path):
    write_game(tmp_path, [], file="Labels-ball.json")
    with pytest.raises(InputError, match="Ball action labels"):
        records(tmp_path)


def test_untrimmed_videos_need_their_kickoffs(tmp_path):
    for name in ("1_HQ.mkv", "2_HQ.mkv"):
        (tmp_path / name).touch()
    with pytest.raises(InputError, match="with video"):
        videos_in(tmp_path)
    ini = "[1_HQ.mkv]\r\nstart_time_second = 61\r\nduration_second = 2700\r\n"
    ini += "[2_HQ.mkv]\r\nstart_time_second=1:30"
    (tmp_path / "video.ini").write_text(ini, "utf-8-sig")
    assert [video[1:] for video in videos_in(tmp_path)] == [(61, 2700), (90, None)]
    (tmp_path / "1_720p.mkv").touch()
    assert videos_in(tmp_path)[0] == (tmp_path / "1_720p.mkv", 0, None)
    (tmp_path / "video.ini").write_text(ini.replace("61", "soon"))
    with pytest.raises(InputError, match="“soon” is not a time"):
        videos_in(tmp_path)
