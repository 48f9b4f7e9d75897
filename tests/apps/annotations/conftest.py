import pytest

from apps.jobs.models import Job
from tests.apps.media import one_camera_video, upload


@pytest.fixture
def analyse(run_jobs):
    """Runs the waiting jobs, but cuts no clips."""

    def run():
        run_jobs(skip=("scan", "render", "strips"))
        assert not Job.objects.filter(status="failed").exists()

    return run


@pytest.fixture
def filmed(api, game, analyse):
    """The game, with about 80 s of video that shows no clock."""
    upload(api, game, one_camera_video())
    analyse()
    return game
