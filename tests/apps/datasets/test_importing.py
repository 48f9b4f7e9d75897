import json
import shutil
import zipfile

import pytest

from apps.accounts.models import Club
from apps.annotations import services as events
from apps.annotations.models import Event
from apps.annotations.timing import set_kickoff
from apps.datasets.importing import import_games
from apps.datasets.models import Import
from apps.footage.models import Video
from apps.jobs.models import Job
from apps.matches.models import Game
from tests.apps.datasets.zips import label_files, places, readme, unpacked
from tests.samples import sample
from tests.tools import unavailable
from tests.workers.datasets.folders import GAME, entry, write_game
from tests.workers.video.films import film, number_in
from workers.errors import InputError
from workers.video.footage import Footage

ENTRIES = [
    entry(1, 400, team="home"),
    entry(1, 1960, "Foul"),
    entry(1, 2500, "Corner"),
    entry(2, 800, "Red card"),
]
PLACES = [(1, 400, "Goal"), (1, 1960, "Foul"), (1, 2500, "Corner"), (2, 800, "Red card")]


@pytest.fixture(scope="module")
def halves(tmp_path_factory):
    folder = tmp_path_factory.mktemp("halves")
    return [film(folder / f"{n}.mkv", count=50, first=100 * n, sound=None) for n in (1, 2)]


@pytest.fixture
def data_set(tmp_path, halves):
    """One game with halves of 2 s, features, and a label past the end of the first."""
    folder = write_game(tmp_path / "set", ENTRIES)
    for number, video in enumerate(halves, 1):
        shutil.copy(video, folder / f"{number}_720p.mkv")
        (folder / f"{number}_ResNET_TF2_PCA512.npy").write_bytes(b"features %d" % number)
    return tmp_path / "set"


def state_of(folder):
    return {
        path: (path.stat().st_mtime_ns, path.stat().st_mode, path.stat().st_size)
        for path in folder.rglob("*")
    }


def frame_of(event):
    footage = Footage([video.path for video in event.game.videos.all()])
    return number_in(next(footage.frames_at([event.tagged_s])).rgb())


def test_a_folder_is_linked_in_place_and_starts_no_job(club, data_set, api, settings):
    outcome = import_games(data_set, club)
    assert (outcome.added, outcome.with_video, "past the end" in outcome.notes[0]) == (1, 1, True)
    game = Game.objects.get()
    assert (str(game), str(game.season), str(game.played_on)) == (
        "North v South",
        "league 2020-2021",
        "2020-09-01",
    )
    assert [frame_of(event) for event in game.events.exclude(tagged_s=None)] == [110, 149, 220]
    assert all(path.is_symlink() or path.is_dir() for path in settings.MEDIA_ROOT.rglob("*"))
    assert not Job.objects.exists()
    assert api.get(game.get_absolute_url()).status_code == 200
    reply = api.get(game.videos.first().media_url)
    assert b"".join(reply.streaming_content) == (data_set / GAME / "1_720p.mkv").read_bytes()


@pytest.mark.parametrize("deleted", ["videos", "games", "clubs"])
def test_originals_outlive_processing_and_deletion(
    club, data_set, client_as, run_jobs, django_capture_on_commit_callbacks, deleted
):
    before, owner = state_of(data_set), client_as("owner")
    import_games(data_set, club)
    video = Video.objects.first()
    if deleted == "videos":
        events.edit(Event.objects.first(), {"side": "away"})
        run_jobs()
        assert video.game.clips.first().status == "ready"
        headers = {"Tus-Resumable": "1.0.0", "Upload-Offset": "0"}
        kind = "application/offset+octet-stream"
        assert (
            owner.patch(f"/api/v1/uploads/{video.pk}/", b"x", content_type=kind, headers=headers).status_code
            >= 400
        )
    pk = {"videos": video.pk, "games": video.game_id, "clubs": club.pk}[deleted]
    with django_capture_on_commit_callbacks(execute=True):
        assert owner.delete(f"/api/v1/{deleted}/{pk}/").status_code == 204
    assert not video.path.is_symlink()
    assert state_of(data_set) == before


def test_labels_videos_and_features_come_out_again(club, data_set, freeze, export, tmp_path):
    import_games(data_set, club)
    Club.objects.update(video_consent=True)
    archive = export(freeze(label_set="v2"), videos=True, features=True)
    assert label_files(archive, "Labels-v2.json") == {GAME: ENTRIES}
    assert archive.read(f"{GAME}/2_ResNET_TF2_PCA512.npy") == b"features 2"
    other = Club.objects.create(name="Other")
    import_games(unpacked(archive, tmp_path / "again"), other)
    assert frame_of(other.games.get().events.get(kind="red")) == 220
    set_kickoff(club.games.get(), 2, 2.2)
    moved = export(freeze(club.games.get(), label_set="v2"), features=True)
    assert places(moved, "Labels-v2.json")[-1] == (2, 600, "Red card")
    assert "kick-off has moved" in readme(moved)
    assert not any(name.endswith(".npy") for name in moved.namelist())


def test_untrimmed_videos_start_where_video_ini_says(club, tmp_path, halves, freeze, export):
    folder = write_game(tmp_path / "set", [entry(2, 400)])
    for number, video in enumerate(halves, 1):
        shutil.copy(video, folder / f"{number}_HQ.mkv")
    (folder / "video.ini").write_text(
        "[1_HQ.mkv]\nstart_time_second = 0\n[2_HQ.mkv]\nstart_time_second = 1\n"
    )
    import_games(folder, club)
    assert frame_of(Event.objects.get()) == 235
    assert places(export(freeze())) == [(2, 400, "soccer-ball")]


def test_importing_again_follows_the_files_and_keeps_peoples_edits(club, data_set, freeze, export):
    assert import_games(data_set, club, videos=False).with_video == 0
    assert places(export(freeze(label_set="v2")), "Labels-v2.json") == PLACES
    assert import_games(data_set, club).updated == 1
    assert frame_of(Event.objects.get(kind="red")) == 220
    before = list(Event.objects.values())
    assert import_games(data_set, club).unchanged == 1
    assert list(Event.objects.values()) == before

    events.edit(Event.objects.get(kind="goal"), {"tagged_s": 0.6})
    moved = data_set.rename(data_set.with_name("moved"))
    write_game(moved, [entry(1, 400, team="away"), ENTRIES[2], entry(2, 1000, "Red card")])
    assert import_games(moved, club).updated == 1
    assert frame_of(Event.objects.get(kind="red")) == 225
    assert Event.objects.get(kind="goal").side == "away"
    expected = [(1, 600, "Goal"), PLACES[2], (2, 1000, "Red card")]
    assert places(export(freeze(label_set="v2")), "Labels-v2.json") == expected


def test_a_bad_game_is_refused_alone_and_a_bad_video_is_noted(club, data_set):
    write_game(data_set, [entry(1, 5, "Wave")], "league/2020-2021/other")
    (data_set / GAME / "2_720p.mkv").write_text("not a video")
    outcome = import_games(data_set, club)
    assert (outcome.added, Game.objects.count(), Video.objects.count()) == (1, 1, 0)
    assert "is not a class" in outcome.refused[0]
    assert "2_720p.mkv" in outcome.notes[0]


def test_a_minute_label_comes_in_as_one_to_refine(club, tmp_path, freeze):
    import_games(write_game(tmp_path / "set", [entry(2, 90_000, precision="minute")]), club)
    assert Event.objects.get().printed_minute == "47'"
    assert "not refined" in freeze(expect=400)["detail"]


def test_nothing_is_imported_from_the_media_folder(club, settings):
    with pytest.raises(InputError, match="media folder"):
        import_games(write_game(settings.MEDIA_ROOT / "games/1", []), club)


def test_an_admin_imports_only_from_the_operators_folder(
    club, data_set, organiser, researcher, settings, run_jobs
):
    def ask(source, client=organiser):
        return client.post("/admin/datasets/import/add/", {"source": source, "club": club.pk, "videos": "on"})

    ask(".")
    settings.IMPORT_FOLDER = str(data_set)
    for source in ("..", str(data_set), "league/../.."):
        assert "valid choice" in ask(source).text
    ask("league", researcher)
    assert not Import.objects.exists()
    ask("league")
    run_jobs()
    assert "1 added" in organiser.get("/admin/datasets/import/").text
    row = Import.objects.get()
    assert "past the end" in organiser.get(f"/admin/datasets/import/{row.pk}/change/").text
    settings.IMPORT_FOLDER = ""
    organiser.post("/admin/datasets/import/", {"action": "again", "_selected_action": row.pk})
    run_jobs()
    assert "not in the server's import folder" in Job.objects.first().error


def original(case, file):
    return label_files(zipfile.ZipFile(sample(f"evaluator/{case}/labels.zip")), file)


@pytest.mark.parametrize(
    ("case", "label_set", "file"),
    [("v2_one_game", "v2", "Labels-v2.json"), ("v1_test100_netvlad", "v1", "Labels.json")],
)
def test_real_labels_survive_import_and_export(club, freeze, export, case, label_set, file):
    assert not import_games(sample(f"evaluator/{case}/labels.zip"), club).refused
    exported, given = label_files(export(freeze(label_set=label_set)), file), original(case, file)
    assert exported.keys() == given.keys()
    for game, entries in given.items():
        assert [{key: each[key] for key in entries[0]} for each in exported[game]] == entries


def test_the_soccernet_package_scores_an_export_as_it_does_the_original(club, freeze, export, tmp_path):
    try:
        from SoccerNet.Evaluation.ActionSpotting import EVENT_DICTIONARY_V2, evaluate
    except ImportError:
        unavailable("the SoccerNet package is not installed (pip install --no-deps SoccerNet)")
    case = sample("evaluator/v2_one_game")
    import_games(case / "labels.zip", club)
    (packed := tmp_path / "export.zip").write_bytes(export(freeze(label_set="v2")).fp.getvalue())
    runs = json.loads((case / "expected.json").read_text())["runs"]
    run = next(run for run in runs if run["options"]["metric"] == "at5")
    options = {"metric": "at5", "dataset": None, "EVENT_DICTIONARY": EVENT_DICTIONARY_V2}
    score = evaluate(str(packed), str(case / "predictions.zip"), **options)
    assert score["a_mAP"] == pytest.approx(run["result"]["a_mAP"], abs=1e-9)
