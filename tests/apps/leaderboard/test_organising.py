import io
import zipfile
from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from apps.accounts.models import Club
from apps.jobs import runner
from apps.jobs import services as job_services
from apps.jobs.models import Job
from apps.leaderboard import jobs, organising, submitting
from apps.leaderboard.kit import starter_kit
from apps.leaderboard.models import Benchmark, Split
from apps.leaderboard.releases import make_release
from apps.matches.models import Game
from tests.apps.leaderboard.data import GAMES, LABELS, board, guesses, labels_upload, upload
from workers.errors import InputError
from workers.scoring.spots import Spot

NEW = {
    **{"title": "New", "slug": "new", "task": "Spot.", "rule": "best", "published": "on"},
    **{
        "ranking_metric": "loose",
        "other_metrics": ["tight", "loose"],
        "open_percent": 20,
        "private_percent": 30,
    },
    **{"opens_at": "2020-01-01T00:00", "daily_quota": 3, "total_quota": ""},
}
MOVED = replace(LABELS, position_ms=LABELS.position_ms + 2000)
CORRECT = "/admin/leaderboard/labelversion/add/"


def test_an_admin_makes_a_benchmark_from_a_labels_zip(organiser, client_as):
    fields = NEW | {"class_list": "Goal, Foul"}
    assert client_as("owner").post("/new-benchmark/", fields).status_code == 403
    page = organiser.post("/new-benchmark/", fields | {"labels": labels_upload(LABELS)}, follow=True).text
    benchmark = Benchmark.objects.get()
    assert (benchmark.metrics, benchmark.classes, benchmark.fps) == (["loose", "tight"], ["Goal", "Foul"], 2)
    assert {split.access: len(split.games) for split in Split.objects.all()} == {
        "open": 4,
        "public": 9,
        "private": 5,
    }
    assert sorted(game for split in Split.objects.all() for game in split.games) == list(LABELS.games)
    assert "3 a day, any number in all" in page


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"labels": labels_upload(replace(LABELS, classes=("goal", "Foul")))}, "is not a class"),
        ({"labels": labels_upload(LABELS), "private_percent": 80}, "none of the 18 games"),
        ({"closes_at": "2019-01-01T00:00"}, "must close after"),
        ({}, "Give either"),
    ],
)
def test_a_benchmark_that_cannot_work_is_not_made(organiser, fields, words):
    assert words in organiser.post("/new-benchmark/", NEW | fields).text
    assert not Benchmark.objects.exists()


@pytest.fixture
def confirmed(game):
    Club.objects.update(research_consent=True)
    game.periods.create(number=1, kickoff_s=30)
    game.periods.create(number=2, kickoff_s=3600)
    game.events.create(kind="goal", tagged_s=90.5, player_name="9")
    game.events.create(kind="yellow", tagged_s=3700, visible=False)
    game.events.create(kind="foul", tagged_s=10, rejected=True)
    return game


def test_a_release_holds_confirmed_events_timed_from_each_kickoff(confirmed):
    assert make_release([confirmed.pk]).labels.rows() == {
        f"touchline/undated/game-{confirmed.pk}": [
            Spot(1, 60_500, "Goal"),
            Spot(2, 100_000, "Yellow card", 1, False),
        ]
    }


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda game: Club.objects.update(research_consent=False), "has not agreed"),
        (lambda game: game.events.create(kind="goal", reported_minute=5), "nobody has confirmed"),
        (lambda game: game.periods.filter(number=2).delete(), "lacks a kick-off"),
        (lambda game: game.events.create(kind="goal", tagged_s=2), "before the kick-off"),
    ],
)
def test_a_game_that_would_give_wrong_or_unlicensed_labels_is_refused(confirmed, spoil, words):
    spoil(confirmed)
    with pytest.raises(InputError, match=words):
        make_release([confirmed.pk])


def test_a_release_is_frozen_until_corrected_and_leaves_the_kit_when_consent_ends(organiser, confirmed):
    second = Game.objects.create(
        club=confirmed.club, home=confirmed.away, away=confirmed.home, period_count=1
    )
    second.periods.create(number=1, kickoff_s=0)
    second.events.create(kind="goal", tagged_s=5)
    organiser.post("/new-benchmark/", NEW | {"games": [confirmed.pk, second.pk], "private_percent": 0})
    benchmark = Benchmark.objects.get()
    second.events.update(tagged_s=7)
    organiser.post(CORRECT, {"benchmark": benchmark.pk})
    assert [jobs.labels_of(version).position_ms[-1] for version in benchmark.versions.all()] == [5000, 7000]
    for consent in (True, False):
        Club.objects.update(research_consent=consent)
        assert ("labels.zip" in zipfile.ZipFile(io.BytesIO(starter_kit(benchmark, ""))).namelist()) is consent


def test_corrected_labels_move_the_whole_board_at_once(organiser, client, benchmark, scored, run_jobs):
    scored("Old", LABELS), scored("New", MOVED)
    lacking = organiser.post(
        CORRECT, {"benchmark": benchmark.pk, "labels": labels_upload(MOVED.only(GAMES["open"]))}
    )
    assert "lack 16 of" in lacking.text
    organiser.post(
        CORRECT, {"benchmark": benchmark.pk, "labels": labels_upload(MOVED), "note": "Two seconds early"}
    )
    assert [row["team"] for row in board(client, metric="at1")] == ["Old", "New"]
    assert "The labels were corrected" in client.get("/benchmarks/cup/").text
    run_jobs()
    rows = board(client, metric="at1")
    assert ([row["team"] for row in rows], rows[0]["scores"]["at1"]["value"]) == (["New", "Old"], 100)
    assert "Two seconds early" in client.get("/benchmarks/cup/rules/").text


def test_rescoring_steps_aside_for_a_new_submission_and_then_includes_it(
    client, benchmark, phase, entrant, scored, run_jobs
):
    scored("Old", LABELS)
    organising.correct_labels(benchmark, MOVED, "")
    submission = submitting.submit(entrant("New"), phase, upload(MOVED), method="M")
    runner.execute(job_services.claim(Job.objects.get(kind="rescore-benchmark").pk))
    assert Job.objects.get(kind="rescore-benchmark").status == "queued"
    runner.execute(job_services.claim(submission.job_id))
    assert [row["team"] for row in board(client, metric="at1")] == ["Old", "New"]
    run_jobs()
    assert [row["team"] for row in board(client, metric="at1")] == ["New", "Old"]


@pytest.fixture
def edit(organiser, benchmark):
    """Save the benchmark's settings page with some fields changed."""

    def save(**changes):
        path = f"/admin/leaderboard/benchmark/{benchmark.pk}/change/"
        form = LexborHTMLParser(organiser.get(path).text).css_first("#benchmark_form")
        fields = {area.attrs["name"]: area.text() for area in form.css("textarea")}
        for option in form.css("option[selected]"):
            fields.setdefault(option.parent.attrs["name"], []).append(option.attrs["value"])
        for field in form.css("input:not([type=checkbox], [type=submit]), input[checked]"):
            fields.setdefault(field.attrs["name"], []).append(
                field.attrs.get("value", "on" * ("checked" in field.attrs))
            )
        return organiser.post(
            path, fields | {name.replace("__", "-"): value for name, value in changes.items()}
        )

    return save


def test_splits_may_be_redrawn_until_the_first_submission_but_never_overlap(edit, scored):
    assert "is in two splits" in edit(splits__0__games="*-00?").text
    assert "no game like" in edit(splits__0__games="game-001").text
    assert edit(splits__1__games="*-00[35]\r\n").status_code == 302
    assert len(Split.objects.get(name="public").games) == 2
    scored("Alpha", guesses())
    assert "it has submissions" in edit(splits__1__games="*-003").text
    assert "Add a phase instead" in edit(phases__0__splits=[Split.objects.get(name="open").pk]).text
    assert edit(phases__0__daily_quota=9).status_code == 302


def test_a_new_metric_is_worked_out_for_earlier_submissions(edit, client, scored, run_jobs):
    scored("Alpha", LABELS)
    edit(ranking_metric="tight")
    assert board(client)[0]["scores"]["tight"] is None
    assert client.get("/benchmarks/cup/").status_code == 200
    run_jobs()
    assert board(client)[0]["scores"]["tight"]["value"] == 100


def test_an_admin_lists_a_reported_baseline(organiser, client, benchmark):
    fields = {"split": Split.objects.get(name="public").pk, "method": "From a paper"}
    assert (
        "Give a score for" in organiser.post("/admin/leaderboard/baseline/add/", fields | {"loose": 5}).text
    )
    organiser.post("/admin/leaderboard/baseline/add/", fields | {"at5": 31.37})
    [row] = board(client)
    assert (row["reported"], row["rank"], row["scores"]["at5"]["value"]) == (True, None, 31.37)


def test_admin_pages_open_and_a_deleted_benchmark_takes_its_files_along(
    organiser, benchmark, scored, settings, django_capture_on_commit_callbacks
):
    submission, version = scored("Alpha", guesses()), benchmark.versions.get()
    for row in (benchmark, submission, submission.team, version):
        for path in ("", f"{row.pk}/change/"):
            assert organiser.get(f"/admin/leaderboard/{row._meta.model_name}/{path}").status_code == 200
    assert (
        organiser.post(f"/admin/leaderboard/labelversion/{version.pk}/delete/", {"post": "y"}).status_code
        == 403
    )
    with django_capture_on_commit_callbacks(execute=True):
        organiser.post(f"/admin/leaderboard/benchmark/{benchmark.pk}/delete/", {"post": "yes"})
    assert (Benchmark.objects.count(), list(settings.MEDIA_ROOT.rglob("*.zip"))) == (0, [])
