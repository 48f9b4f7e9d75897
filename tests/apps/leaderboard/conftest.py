import pytest
from rest_framework.test import APIClient

from apps.accounts.models import User
from apps.leaderboard.models import Benchmark, Phase
from apps.leaderboard.organising import create_benchmark
from apps.leaderboard.submitting import submit
from apps.leaderboard.teams import form_team, team_of
from tests.apps.leaderboard.data import GAMES, LABELS, upload


@pytest.fixture
def benchmark(db):
    benchmark = Benchmark(title="Cup", slug="cup", task="Spot things.", fps=2, metrics=["at5", "at1"])
    return create_benchmark(benchmark, LABELS, GAMES, Phase(name="main"))


@pytest.fixture
def phase(benchmark):
    return benchmark.phases.get()


@pytest.fixture
def entrant(benchmark):
    """The one member of the team of that name."""

    def make(name="Alpha"):
        user, _ = User.objects.get_or_create(
            email=f"{''.join(filter(str.isalnum, name)).lower()}@example.org"
        )
        if not team_of(user, benchmark):
            form_team(user, benchmark, name)
        return user

    return make


@pytest.fixture
def scored(entrant, phase, run_jobs):
    """Submit predictions for a team, and score them."""

    def make(team, predictions, method="Method"):
        submission = submit(entrant(team), phase, upload(predictions), method=method)
        run_jobs()
        submission.refresh_from_db()
        return submission

    return make


@pytest.fixture
def member(entrant):
    """A client signed in as the member of team Alpha."""
    client = APIClient()
    client.force_login(entrant())
    return client


@pytest.fixture
def organiser(db):
    client = APIClient()
    client.force_login(User.objects.create_superuser("organiser@example.org"))
    return client
