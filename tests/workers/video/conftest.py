import pytest

from tests.workers.video.films import film


@pytest.fixture(scope="session")
def plain(tmp_path_factory):
    """Eight seconds of H.264 with B-frames and a keyframe each second, and AAC. Tests leave it unchanged."""
    return film(tmp_path_factory.mktemp("films") / "plain.mp4", count=200)
