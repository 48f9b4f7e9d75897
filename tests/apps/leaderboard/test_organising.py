from dataclasses import replace

import pytest
from selectolax.lexbor import LexborHTMLParser

from apps.jobs import runner
from apps.jobs import services as job_services
from apps.jobs.models import Job
from apps.leaderboard import organising, submitting
from apps.leaderboard.models import Benchmark, Split
from tests.apps.leaderboard.data import GAMES, LABELS, board, guesses, labels_upload, upload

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
