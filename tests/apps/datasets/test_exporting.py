import configparser

import numpy as np
import pytest

from apps.accounts.models import Club
from apps.datasets.models import Export
from apps.footage import services as files
from apps.jobs.models import Job
from tests.apps.datasets.zips import label_files, places, readme, unpacked
from tests.apps.media import upload
from tests.workers.video.films import film, number_in
from workers.video.footage import Footage


@pytest.fixture
def filmed(api, game, run_jobs, tmp_path):
    """Two files of 75 numbered frames; the second half starts in the first file."""
    for first in (0, 75):
        upload(api, game, film(tmp_path / f"{first}.mp4", count=75, first=first, sound=None))
    run_jobs(skip=("analyse",))
    game.periods.create(number=1, kickoff_s=0.4, end_s=1.6)
    game.periods.create(number=2, kickoff_s=2.4, end_s=5)
    game.events.create(kind="goal", tagged_s=4.2)
    Club.objects.update(video_consent=True)
    return game


def media_of(archive):
    return [name.rpartition("/")[2] for name in archive.namelist() if name.endswith(".mkv")]


def test_a_label_points_at_its_own_frame_of_the_exported_half(filmed, freeze, export, tmp_path):
    release = freeze()
    files.move(filmed.videos.last(), 1)  # a later edit
    archive = export(release, videos=True)
    [(half, position_ms, _)] = places(archive)
    [folder] = {path.parent for path in unpacked(archive, tmp_path / "out").rglob("*.mkv")}
    (ini := configparser.ConfigParser()).read(folder / "video.ini")
    assert [ini.getfloat(name, "duration_second") for name in ini.sections()] == [1.2, 2.6]
    first, goal = Footage([folder / ini.sections()[half - 1]]).frames_at([0, position_ms / 1000])
    assert (number_in(first.rgb()), number_in(goal.rgb())) == (2.4 * 25, np.round(4.2 * 25))


def test_video_leaves_only_while_consent_covers_it_and_the_files_exist(filmed, freeze, export, researcher):
    release = freeze()
    assert media_of(export(release)) == []
    assert media_of(export(release, videos=True)) == ["1_224p.mkv", "2_224p.mkv"]
    with_video, without = Export.objects.all()
    Club.objects.update(video_consent=False)
    statuses = [
        researcher.get(f"/api/v1/exports/{row.pk}/file/").status_code for row in (with_video, without)
    ]
    assert statuses == [410, 200]
    archive = export(release, videos=True, features=True)
    assert (media_of(archive), "club has not agreed" in readme(archive)) == ([], True)
    Club.objects.update(video_consent=True)
    files.remove(filmed.videos.first())
    assert researcher.get(f"/api/v1/exports/{with_video.pk}/file/").status_code == 404
    assert not list(filmed.cache.glob("*.mkv"))
    archive = export(release, videos=True)
    assert (media_of(archive), "file has been removed" in readme(archive)) == ([], True)


def test_withdrawn_consent_stops_old_and_new_exports(refined, freeze, export, researcher):
    export(release := freeze())
    Club.objects.update(research_consent=False)
    assert researcher.get(f"/api/v1/exports/{Export.objects.get().pk}/file/").status_code == 410
    assert "withdrawn" in researcher.post("/api/v1/exports/", {"release": release["id"]}).text
    page = researcher.get(f"/datasets/{release['id']}/").text
    assert ("North" in page, "Download" in page, "1 of its 1 games" in page) == (False, False, True)


def test_consent_withdrawn_while_the_job_waits_is_heeded(refined, freeze, researcher, run_jobs):
    row = researcher.post("/api/v1/exports/", {"release": freeze()["id"]}).json()
    Club.objects.update(research_consent=False)
    run_jobs()
    assert researcher.get(f"/api/v1/exports/{row['id']}/").json()["status"] == "failed"
    assert researcher.get(row["file"]).status_code == 404


def test_a_deleted_game_leaves_no_copy(
    refined, more_games, freeze, export, api, settings, django_capture_on_commit_callbacks
):
    export(release := freeze(*more_games(2)))
    with django_capture_on_commit_callbacks(execute=True):
        assert api.delete(f"/api/v1/games/{refined.pk}/").status_code == 204
    assert not list(settings.MEDIA_ROOT.rglob("*.zip"))
    archive = export(release)
    assert (len(label_files(archive)), "Withdrawn" in readme(archive)) == (2, True)


def test_asking_twice_makes_one_job_and_deleting_stops_it(refined, freeze, researcher):
    body = {"release": freeze()["id"], "videos": True}
    [address] = {
        f"/api/v1/exports/{researcher.post('/api/v1/exports/', body).json()['id']}/" for _ in range(2)
    }
    assert [job.kind for job in Job.objects.all()] == ["export-media"]
    assert researcher.delete(address).status_code == 204
    assert not Job.objects.exists()
