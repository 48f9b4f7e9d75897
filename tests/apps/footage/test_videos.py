import pytest

from apps.footage.models import Video
from tests.apps.media import begin, one_camera_video, send, upload


@pytest.fixture
def two_files(api, game, run_jobs):
    ids = [upload(api, game, one_camera_video(seed)) for seed in (1, 2)]
    run_jobs(skip=["analyse"])
    return [Video.objects.get(pk=pk) for pk in ids]


def mark(api, game, event_s, kickoff_s):
    api.post("/api/v1/events/", {"game": game.pk, "kind": "goal", "video_s": event_s})
    api.post("/api/v1/periods/", {"game": game.pk, "number": 1, "kickoff_s": kickoff_s})


def test_a_game_is_analysed_when_all_its_files_have_arrived(api, game, run_jobs):
    data = one_camera_video().read_bytes()
    first, second = (begin(api, game, name, len(data))["Location"] for name in ("1.mp4", "2.mp4"))
    send(api, second, 0, data)
    run_jobs(skip=["analyse"])
    assert not game.jobs.filter(kind="analyse").exists()
    send(api, first, 0, data)
    run_jobs(skip=["analyse"])
    assert game.jobs.filter(kind="analyse").count() == 1
    one, two = game.videos.all()
    assert (one.name, one.start_s, two.start_s) == ("1.mp4", 0, one.duration_s)


def test_tags_and_kickoffs_stay_on_their_pictures_when_files_are_reordered(api, game, two_files):
    first, second = two_files
    mark(api, game, first.duration_s + 7, 3)
    api.patch(f"/api/v1/videos/{second.pk}/", {"position": 1})
    assert game.events.get().tagged_s == pytest.approx(7)
    assert game.periods.get().kickoff_s == pytest.approx(second.duration_s + 3)


def test_removing_a_file_moves_later_tags_and_leaves_its_own_without_a_time(api, game, two_files):
    first, _ = two_files
    mark(api, game, first.duration_s + 7, 3)
    mark(api, game, 20, 3)
    api.delete(f"/api/v1/videos/{first.pk}/")
    assert [event.tagged_s for event in game.events.order_by("pk")] == [pytest.approx(7), None]
    assert not game.periods.exists()


def test_video_is_served_in_ranges(api, two_files):
    video = two_files[0]
    reply = api.get(video.media_url, headers={"Range": "bytes=10-19", "Accept": "video/*"})
    assert (reply.status_code, reply["Content-Type"]) == (206, "video/mp4")
    assert reply["Content-Range"] == f"bytes 10-19/{video.size}"
    assert reply.getvalue() == video.path.read_bytes()[10:20]
    assert "private" in reply["Cache-Control"]
    assert api.get(video.media_url, headers={"Range": f"bytes={video.size}-"}).status_code == 416


@pytest.mark.parametrize("deleted", ["games", "clubs"])
def test_deleting_a_game_or_its_club_removes_the_files(
    client_as, game, two_files, deleted, settings, django_capture_on_commit_callbacks
):
    with django_capture_on_commit_callbacks(execute=True):
        reply = client_as("owner").delete(
            f"/api/v1/{deleted}/{game.pk if deleted == 'games' else game.club_id}/"
        )
    assert reply.status_code == 204
    assert [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()] == []
