import socket
import subprocess

import psutil
import pytest
import requests
import urllib3

from tests.apps.media import one_camera_video
from tests.live import running, wait_for
from tests.samples import sample
from tests.tools import program, touchline
from workers.video.probe import probe


def test_a_real_worker_turns_an_upload_into_a_clip(platform):
    api = platform.api()
    game = api.new_game(style="static")
    api.create("events/", game=game, kind="goal", video_s=30)  # before there is any video
    api.upload(game, one_camera_video())
    api.wait_until_processed(game)
    assert [(clip["status"], clip["segments"]) for clip in api.rows("clips/")] == [("ready", [[20, 55]])]


def test_it_listens_on_loopback_and_answers_to_no_other_name(platform):
    listening = [
        c.laddr.ip for c in psutil.Process(platform.process.pid).net_connections() if c.status == "LISTEN"
    ]
    assert listening == ["127.0.0.1"]
    reply = requests.get(platform.url, headers={"Host": "video.example.org"})
    assert (reply.status_code, "--public-url" in reply.text) == (400, True)


def test_a_second_start_on_the_same_data_is_refused(platform):
    result = touchline("up", "--port=0", env=platform.env)
    assert (result.returncode, "running on this data folder already" in result.stderr) == (2, True)


def test_a_lost_password_is_replaced_through_a_link(platform):
    platform.run(
        "from apps.accounts.models import User; User.objects.create_user('lost@example.org', 'forgotten')"
    )
    link = touchline("reset-password", "Lost@example.org", "--url", platform.url, env=platform.env).stdout
    assert "Set your address and password" in requests.Session().get(link.strip()).text


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--port", "{taken}"], "Cannot listen on 127.0.0.1"),
        (["--public-url", "video.example.org"], "must be like https://"),
        (["--public-url", "https://example.org/video"], "no path"),
        (["--certificate", "missing.pem"], "missing.pem: it cannot be used"),
        (["--data", f"{__file__}/data"], "cannot be used as the data folder"),
    ],
)
def test_a_wrong_option_is_one_message(options, message, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = touchline(
            "up", "--data", tmp_path, *(o.format(taken=taken.getsockname()[1]) for o in options)
        )
    assert (result.returncode, message in result.stderr, "Traceback" in result.stderr) == (2, True, False)


def test_it_serves_https_under_its_public_name_revives_children_and_stops_on_sigterm(tmp_path):
    certificate = tmp_path / "site.pem"
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=video.test -addext subjectAltName=DNS:video.test"
    subprocess.run(
        [program("openssl"), *request.split(), "-keyout", certificate, "-out", certificate], check=True
    )
    with running(tmp_path, "up", "--public-url=https://video.test/", "--certificate", certificate) as site:
        assert site.url == "https://video.test"
        supervisor = psutil.Process(site.process.pid)
        (port,) = (c.laddr.port for c in supervisor.net_connections() if c.status == "LISTEN")

        def get(path):
            with urllib3.HTTPSConnectionPool(
                "127.0.0.1", port, ca_certs=str(certificate), server_hostname="video.test"
            ) as pool:
                return pool.request("GET", path, headers={"Host": "video.test"}, redirect=False)

        reply = get(site.sign_in_link.removeprefix(site.url))
        assert reply.status == 302
        assert all("Secure" in cookie for cookie in reply.headers.getlist("Set-Cookie"))

        def workers():
            return {child.pid for child in supervisor.children() if "celery" in child.cmdline()}

        killed = max(workers())
        psutil.Process(killed).kill()
        wait_for(
            lambda: "Starting it again" in site.output.read_text() and len(workers() - {killed}) == 3,
            "a new worker",
        )
        with site.ending():
            site.process.terminate()


@pytest.mark.parametrize(
    ("name", "tag_s", "goal_s", "segment"),
    [
        ("benfica-porto-goal-score-change", None, 5.0, [0, 11.67]),
        ("zamalek-ahly-goal-replays", 12.4, 12.4, [2.4, 26.27]),
        ("barcelona-getafe-goal-replays-no-scorebug", 12.4, 12.4, [3.44, 30.32]),
    ],
)
def test_real_footage_uploaded_gives_the_protocols_clip(platform, tmp_path, name, tag_s, goal_s, segment):
    video, api = sample(f"footage/clips/{name}.mp4"), platform.api()
    game = api.new_game()
    if tag_s:
        api.create("events/", game=game, kind="goal", video_s=tag_s)
    api.upload(game, video)
    api.wait_until_processed(game)
    (event,), (clip,) = api.rows("events/"), api.rows("clips/")
    assert (event["kind"], event["video_s"]) == ("goal", pytest.approx(goal_s, abs=3))
    assert clip["segments"] == [pytest.approx(segment, abs=0.05)]
    (tmp_path / "clip.mp4").write_bytes(api.get(clip["file"]).content)
    assert probe(tmp_path / "clip.mp4").duration_s == pytest.approx(segment[1] - segment[0], abs=0.1)
