import io
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from datetime import timedelta
from threading import Barrier

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.utils import timezone

from apps.accounts.models import User
from apps.jobs.kinds import KINDS
from apps.leaderboard import submitting, teams
from apps.leaderboard.models import Phase, Submission, Team
from tests.apps.leaderboard.data import GAMES, LABELS, board, guesses, upload
from workers.errors import InputError
from workers.scoring.metrics import score
from workers.scoring.reading import read_labels


def post(client, file, **fields):
    return client.post("/api/v1/submissions/", {"benchmark": "cup", "method": "M", "file": file} | fields)


def test_a_submission_by_api_is_scored_on_the_default_queue_as_the_evaluator_scores_it(member, run_jobs):
    reply = post(member, upload(guesses()), code_url="https://example.org/code")
    assert (reply.status_code, reply.json()["status"]) == (201, "scoring")
    assert KINDS[Submission.objects.get().job.kind].queue == "default"
    run_jobs()
    figure = member.get(f"/api/v1/submissions/{reply.json()['id']}/").json()["scores"]["public"]["at5"]
    expected = score(LABELS.only(GAMES["public"]), guesses().only(GAMES["public"]), "at5").a_map
    assert figure["low"] < figure["value"] == round(100 * expected, 2) < figure["high"]


def test_a_refused_file_says_why_and_uses_no_quota(member, phase, settings):
    faulty = replace(guesses(), classes=("goal", "Foul"))
    reply = post(member, upload(faulty))
    assert reply.status_code == 400
    assert reply.json()["problems"][0]["fix"] == 'Write "Goal".'
    page = member.post("/benchmarks/cup/enter/", {"method": "M", "predictions": upload(faulty)}).text
    assert all(words in page for words in ("Write &quot;Goal&quot;", "5 of 5 left today", "mine.zip has"))
    assert len(list(settings.MEDIA_ROOT.rglob("*.zip"))) == 1  # the labels


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"file": upload(guesses().only(GAMES["public"]))}, "missing games (8)"),
        ({"file": upload(replace(guesses(), position_ms=guesses().position_ms // 1000))}, "as if in seconds"),
        ({"file": SimpleUploadedFile("mine.rar", b"Rar!")}, "mine.rar is not a zip"),
        ({"paper_url": "javascript:alert(1)"}, "valid URL"),
        ({"phase": "final"}, "Name one of the phases: main"),
        ({"benchmark": "other"}, "does not exist"),
    ],
)
def test_what_cannot_be_taken_is_refused_with_the_cause(member, fields, words):
    reply = post(member, **{"file": upload(guesses())} | fields)
    assert (reply.status_code, words in reply.text, Submission.objects.count()) == (400, True, 0)


@pytest.mark.parametrize(
    ("limit", "words"), [("MAX_UPLOAD_BYTES", "larger than"), ("MAX_UPLOADS_AN_HOUR", "this hour")]
)
def test_uploads_are_limited_in_size_and_rate(member, monkeypatch, limit, words):
    monkeypatch.setattr(submitting, limit, 0)
    assert words in post(member, upload(guesses())).text


@pytest.mark.parametrize(
    ("field", "days", "words"), [("opens_at", 1, "opens on"), ("closes_at", -1, "closed on")]
)
def test_a_phase_takes_submissions_only_between_its_dates(member, field, days, words):
    Phase.objects.update(**{field: timezone.now() + timedelta(days)})
    assert words in post(member, upload(guesses())).text


def test_the_daily_quota_renews_and_the_total_does_not(member):
    Phase.objects.update(daily_quota=1, total_quota=2)
    for refusal in ("today's quota of 1", "phase's quota of 2"):
        assert post(member, upload(guesses())).status_code == 201
        assert refusal in post(member, upload(guesses())).json()["detail"]
        Submission.objects.update(created_at=timezone.now() - timedelta(days=1))
    assert post(member, upload(guesses())).status_code == 400


def test_scoring_that_breaks_down_gives_the_quota_back_and_keeps_its_cause_from_the_team(
    member, run_jobs, monkeypatch
):
    def broken(*arguments):
        raise InputError("a label at 754000")

    Phase.objects.update(daily_quota=1)
    monkeypatch.setattr("apps.leaderboard.jobs.score", broken)
    url = post(member, upload(guesses())).json()["url"]
    run_jobs()
    for text in (member.get(url).text, member.get("/api/v1/submissions/").text):
        assert ("used no quota" in text, "754000" in text) == (True, False)
    assert post(member, upload(guesses())).status_code == 201


def test_the_quota_holds_when_a_team_submits_many_times_at_once(postgres, phase, entrant, monkeypatch):
    phase.daily_quota, user, together = 2, entrant(), Barrier(6)
    monkeypatch.setattr(submitting, "_check_file", lambda *arguments: together.wait(30))

    def attempt(_):
        try:
            return bool(submitting.submit(user, phase, upload(guesses()), method="M"))
        except InputError:
            return False
        finally:
            connection.close()

    with ThreadPoolExecutor(6) as pool:
        assert sum(pool.map(attempt, range(6))) == Submission.objects.count() == 2


def test_the_starter_kit_holds_only_open_labels_and_an_example_that_is_accepted(member, client, run_jobs):
    assert client.get("/benchmarks/cup/starter-kit.zip").status_code == 302
    kit = zipfile.ZipFile(io.BytesIO(member.get("/benchmarks/cup/starter-kit.zip").content))
    labels = read_labels(io.BytesIO(kit.read("labels.zip")), LABELS.classes).spots
    assert labels.rows() == LABELS.only(GAMES["open"]).rows()
    assert kit.read("main/games.txt").decode().split() == list(LABELS.games[2:])
    assert "--classes Goal,Foul" in kit.read("README.txt").decode()
    post(member, SimpleUploadedFile("example.zip", kit.read("main/example.zip")))
    run_jobs()
    assert board(client)[0]["scores"]["at5"]["value"] < 1


def test_a_team_is_formed_once_a_name_and_joined_by_a_link_that_can_be_replaced(member, client_as):
    other = client_as("outsider")
    assert "Form or join a team" in post(other, upload(guesses())).text
    assert "Another team" in other.post("/api/v1/entrants/", {"benchmark": "cup", "name": " ALPHA"}).text
    assert "already" in member.post("/api/v1/entrants/", {"benchmark": "cup", "name": "Second"}).text
    [team] = member.get("/api/v1/entrants/").json()["results"]
    assert other.post(f"/api/v1/entrants/{team['id']}/renew-link/").status_code == 404
    link = member.post(f"/api/v1/entrants/{team['id']}/renew-link/").json()["invite_url"]
    assert other.post(team["invite_url"]).status_code == 404
    assert "Join Alpha" in other.get(link).text
    assert Team.objects.get().members.count() == 1
    other.post(link)
    assert post(other, upload(guesses())).json()["team"] == "Alpha"


def test_nobody_leaves_a_team_for_a_fresh_quota(benchmark, scored):
    user = User.objects.create_user("solo@example.org")
    teams.leave(user, teams.form_team(user, benchmark, "Solo"))
    assert not Team.objects.exists()
    submission = scored("Alpha", guesses())
    with pytest.raises(InputError, match="cannot be left"):
        teams.leave(submission.user, submission.team)
