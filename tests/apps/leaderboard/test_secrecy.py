"""Nothing that a visitor or a team can fetch may depend on a private score or a hidden label."""

import io
import re
from dataclasses import replace
from datetime import timedelta

import numpy as np
import pytest
from django.utils import timezone

from apps.leaderboard import jobs
from apps.leaderboard.models import Benchmark, LabelVersion, Phase, Result
from tests.apps.leaderboard.data import GAMES, LABELS, board, guesses, mixed, upload
from workers.scoring.metrics import score
from workers.scoring.summary import summarise
from workers.scoring.writing import write_labels


def everything(clients, submissions):
    paths = [
        f"/benchmarks/cup/{end}" for end in ("", "rules/", "enter/", "board.csv", "board.json", "board.tex")
    ]
    paths += ["/api/v1/benchmarks/", "/api/v1/benchmarks/cup/board/", "/api/v1/submissions/"]
    paths += [f"{submission.get_absolute_url()}?against={submissions[0].pk}" for submission in submissions]
    paths += [f"{path}{'&' if '?' in path else '?'}split=private" for path in paths]
    replies = {(n, path): client.get(path) for n, client in enumerate(clients) for path in paths}
    return {
        key: (r.status_code, re.sub(r"\b[A-Za-z0-9]{64}\b", "csrf", r.text)) for key, r in replies.items()
    }


def test_no_page_changes_when_the_private_labels_do(client, member, scored, run_jobs):
    good, poor = guesses(0.9), guesses(0.4)
    submissions = [
        scored(team, mixed(*pair)) for team in ("Alpha", "Beta") for pair in [(good, poor), (poor, good)]
    ]
    before = everything([client, member], submissions)
    private_before = list(Result.objects.filter(split__name="private").values_list("scores", flat=True))

    is_private = np.isin(np.array(LABELS.games)[LABELS.game], GAMES["private"])
    write_labels(packed := io.BytesIO(), replace(LABELS, position_ms=LABELS.position_ms + 2000 * is_private))
    LabelVersion.objects.get().archive.save("other.zip", packed)
    for submission in submissions:
        jobs.score_submission(submission.pk, print)

    assert (
        list(Result.objects.filter(split__name="private").values_list("scores", flat=True)) != private_before
    )
    assert everything([client, member], submissions) == before
    assert before[1, "/benchmarks/cup/"][0] == 200
    assert before[1, "/benchmarks/cup/?split=private"][0] == 404


def test_private_scores_appear_only_when_published_and_every_phase_using_them_has_closed(
    client, organiser, scored, benchmark, phase
):
    def status():
        return client.get("/benchmarks/cup/", {"phase": "main", "split": "private"}).status_code

    scored("Alpha", guesses())
    assert "you are an organiser" in organiser.get("/benchmarks/cup/", {"split": "private"}).text
    Phase.objects.update(publish_private=True)
    assert status() == 404
    Phase.objects.update(publish_private=False, closes_at=timezone.now())
    assert status() == 404
    Phase.objects.update(publish_private=True)
    later = benchmark.phases.create(name="later", opens_at=timezone.now() + timedelta(days=1))
    later.splits.set(phase.splits.all())
    assert status() == 404
    later.delete()
    assert client.get("/benchmarks/cup/board.json").json()["split"] == "private"


def test_the_public_score_picks_the_submission_that_counts_on_the_private_board(client, scored):
    scored("Alpha", mixed(guesses(0.9), guesses(0.3)), "best in public")
    scored("Alpha", mixed(guesses(0.3), guesses(0.9)), "best in private")
    Phase.objects.update(publish_private=True, closes_at=timezone.now())
    assert [row["method"] for row in board(client, split="private")] == ["best in public"]


def test_a_wholly_private_phase_shows_no_score(client, member, scored, phase):
    phase.splits.set(phase.splits.filter(name="private"))
    submission = scored("Alpha", guesses())
    assert "Scores are private" in client.get("/benchmarks/cup/").text
    assert "will publish" in member.get(submission.get_absolute_url()).text
    assert member.get("/api/v1/submissions/").json()["results"][0]["scores"] == {}


def test_published_curves_give_away_no_threshold_and_no_count():
    """Spread-out confidences would otherwise read back, one by one, which predictions are hits."""
    predictions = guesses()
    coarse = replace(predictions, confidence=predictions.confidence.round(1))
    shifted = replace(coarse, confidence=coarse.confidence * 0.5 + 0.2)

    def doubled(spots):
        return spots.of(
            spots.classes, {f"{game}-{n}": rows for game, rows in spots.rows().items() for n in (1, 2)}
        )

    details = summarise(score(LABELS, coarse, "tight")).details
    assert summarise(score(doubled(LABELS), doubled(shifted), "tight")).details == details


def test_no_address_serves_labels_or_predictions(member, organiser, scored):
    files = scored("Alpha", guesses()).file, LabelVersion.objects.get().archive
    assert {client.get(file.url).status_code for file in files for client in (member, organiser)} == {404}


@pytest.mark.parametrize(
    "path", ["/benchmarks/cup/", "/benchmarks/cup/starter-kit.zip", "/api/v1/benchmarks/cup/"]
)
def test_only_organisers_see_a_draft(member, organiser, path):
    Benchmark.objects.update(published=False)
    assert (member.get(path).status_code, organiser.get(path).status_code) == (404, 200)


def test_an_unscored_submission_and_the_api_are_for_its_team_alone(client, member, client_as):
    reply = member.post(
        "/api/v1/submissions/", {"benchmark": "cup", "method": "M", "file": upload(guesses())}
    )
    paths = reply.json()["url"], f"/api/v1/submissions/{reply.json()['id']}/"
    statuses = [
        [who.get(path).status_code for path in paths] for who in (client, client_as("outsider"), member)
    ]
    assert statuses == [[404, 401], [404, 404], [200, 200]]
