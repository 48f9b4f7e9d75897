"""The embedded way from end to end, installed away from the checkout."""

import json
import os
import signal
import site
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
import requests

from tests.apps.media import one_camera_video
from tests.live import Api, running
from tests.tools import program, unavailable

ROOT = Path(__file__).parents[1]


def install(requirement, folder):
    """The Python of a new environment with only Touchline in it. It borrows this one's libraries."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    python = folder / "bin" / "python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--quiet", "--no-deps"]
    packages = Path(sysconfig.get_path("purelib", vars={"base": folder}))
    # A path named in a .pth file is searched, but its own .pth files, which lead to the checkout, are not.
    (packages / "libraries.pth").write_text(site.getsitepackages()[0])
    subprocess.run([*pip, "--no-build-isolation", "--ignore-installed", requirement], check=True)
    where = subprocess.check_output([python, "-P", "-c", "import apps; print(apps.__file__)"], text=True)
    assert where.startswith(str(folder))
    return python


@pytest.fixture(scope="module")
def wheel_python(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", folder, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    return install(next(folder.glob("*.whl")), folder / "venv")


def test_the_demo_runs_from_a_wheel_and_ctrl_c_stops_all_of_it(wheel_python, tmp_path):
    package = set(wheel_python.parents[1].rglob("*"))
    with running(tmp_path, "demo", python=wheel_python) as demo:
        assert requests.get(f"{demo.url}/healthz").json() == {"status": "ok"}
        assert requests.get(f"{demo.url}/api/v1/games/").status_code == 401
        admin = Api(demo.url, "")
        del admin.headers["Authorization"]
        assert "Demo club" in admin.get(demo.sign_in_link).text
        assert requests.get(demo.sign_in_link).status_code == 403
        assert admin.get("/static/css/touchline.css").ok

        (game,) = admin.rows("games/")
        admin.wait_until_processed(game["id"])
        events = admin.rows("events/")
        assert sum(event["kind"] == "goal" and not event["needs_review"] for event in events) == 2
        assert [clip["status"] for clip in admin.rows("clips/")] == ["ready"] * len(events)
        assert admin.get(admin.rows("reels/")[0]["file"], headers={"Range": "bytes=4-7"}).content == b"ftyp"

        with demo.ending():
            os.killpg(demo.process.pid, signal.SIGINT)  # as a terminal does
    assert "Traceback" not in demo.output.read_text()
    assert {
        path.name
        for path in set(wheel_python.parents[1].rglob("*")) - package
        if path.is_file() and path.suffix != ".pyc"
    } == set()
    assert (tmp_path / "data" / "secret-key").stat().st_mode & 0o077 == 0


def test_highlights_runs_when_installed_from_a_git_url(tmp_path):
    program("git")
    if not (ROOT / ".git").exists():
        unavailable("this is no git checkout")
    command = install(f"git+{ROOT.as_uri()}", tmp_path / "venv").with_name("touchline")
    arguments = ["highlights", one_camera_video(), "--event", "goal@30", "--out", "clips", "--json"]
    result = json.loads(subprocess.check_output([command, *arguments], cwd=tmp_path))
    assert (tmp_path / result["clips"][0]["file"]).stat().st_size > 0
