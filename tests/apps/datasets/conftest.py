import io
import zipfile

import pytest
from django.contrib.auth.models import Permission
from rest_framework.test import APIClient

from apps.accounts.models import User
from apps.matches.models import Game
from apps.matches.services import team_named


@pytest.fixture
def club(club):
    club.research_consent = True
    club.save()
    return club


def client_of(user):
    client = APIClient()
    client.force_login(user)
    return client


@pytest.fixture
def researcher(db):
    user = User.objects.create_user("researcher@example.org")
    user.user_permissions.add(Permission.objects.get(codename="research"))
    return client_of(user)


@pytest.fixture
def organiser(db):
    return client_of(User.objects.create_superuser("organiser@example.org"))


@pytest.fixture
def refined(game):
    """A game with both kick-offs, a goal and a card."""
    game.periods.create(number=1, kickoff_s=30)
    game.periods.create(number=2, kickoff_s=3600)
    game.events.create(kind="goal", tagged_s=90.5, side="home", player_name="Player A")
    game.events.create(kind="yellow", tagged_s=3700, visible=False)
    game.events.create(kind="goal", tagged_s=10, rejected=True)
    return game


@pytest.fixture
def more_games(refined):
    """Adds games of one goal each, and gives all the games."""

    def add(count):
        for _ in range(count):
            away = team_named(refined.club, f"Side {Game.objects.count()}")
            game = Game.objects.create(club=refined.club, home=refined.home, away=away, period_count=1)
            game.periods.create(number=1, kickoff_s=0)
            game.events.create(kind="goal", tagged_s=77.777)
        return list(Game.objects.order_by("pk"))

    return add


@pytest.fixture
def freeze(researcher):
    """Freezes the games, or all there are, and gives the API's reply."""

    def call(*games, expect=201, **fields):
        body = {"name": "county", "games": [game.pk for game in games or Game.objects.all()]} | fields
        reply = researcher.post("/api/v1/releases/", body, format="json")
        assert reply.status_code == expect, reply.text
        return reply.json()

    return call


@pytest.fixture
def export(researcher, run_jobs):
    """Exports a release, and gives the zip."""

    def call(release, **fields):
        row = researcher.post("/api/v1/exports/", {"release": release["id"]} | fields).json()
        run_jobs(skip=("analyse", "scan"))
        reply = researcher.get(row["file"])
        assert reply.status_code == 200, researcher.get(f"/api/v1/exports/{row['id']}/").text
        return zipfile.ZipFile(io.BytesIO(b"".join(reply.streaming_content)))

    return call
