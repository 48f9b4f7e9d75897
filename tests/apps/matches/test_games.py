from datetime import date

import pytest

from apps.accounts.services import found_club
from apps.matches.models import Game
from apps.matches.services import team_named

FORM = {
    "home_name": "North",
    "away_name": "South",
    "period_count": 2,
    "period_minutes": 45,
    "extra_minutes": 15,
}


def test_the_form_reuses_teams_and_leagues_however_they_are_typed(api, club, game):
    form = FORM | {
        "home_name": " north ",
        "away_name": "East  End",
        "league_name": "COUNTY",
        "played_on": "2026-05-02",
    }
    api.post(f"/clubs/{club.pk}/games/new/", form)
    new = Game.objects.latest("pk")
    assert (new.home, new.away.name, new.season) == (game.home, "East End", game.season)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"away_name": "NORTH"}, "cannot play itself"),
        ({"season_name": "2026"}, "Name the league"),
        ({"period_minutes": 0}, "or equal to 1"),
    ],
)
def test_a_wrong_form_says_why_and_stores_nothing(api, club, change, message):
    assert message in api.post(f"/clubs/{club.pk}/games/new/", FORM | change).text
    assert not club.teams.exists()


def test_a_game_cannot_refer_or_move_to_another_club_of_the_same_user(client_as, owner, game):
    other, client = found_club(owner, "Second club"), client_as("owner")
    url = f"/api/v1/games/{game.pk}/"
    assert "another club" in client.patch(url, {"home": team_named(other, "West").pk}).text
    assert "cannot be changed" in client.patch(url, {"club": other.pk}).text


def test_a_team_with_games_cannot_be_deleted(api, game):
    reply = api.delete(f"/api/v1/teams/{game.home_id}/")
    assert (reply.status_code, reply.json()) == (400, {"detail": "It cannot be deleted while games use it."})


def test_lists_are_paged_filtered_and_searched(api, club, game):
    for day in range(1, 6):
        Game.objects.create(
            club=club, home=game.home, away=team_named(club, f"Side {day}"), played_on=date(2026, 3, day)
        )

    def titles(query):
        return [row["title"] for row in api.get(f"/api/v1/games/?{query}").json()["results"]]

    assert titles("page_size=2&page=2") == ["North v Side 4", "North v Side 3"]
    assert titles("played_after=2026-03-05") == ["North v Side 5"]
    assert titles(f"league={game.season.league_id}") == titles("search=south") == ["North v South"]
    assert api.get(f"/api/v1/games/?club={10**30}").status_code == 400


@pytest.mark.parametrize(
    ("typed", "kickoff_s"), [("1:05", 65), ("-2:00", -120), (12.5, 12.5), ("1:00:01.5", 3601.5)]
)
def test_a_kickoff_is_given_in_seconds_or_as_a_time(api, game, typed, kickoff_s):
    for value in (1, typed):  # the second replaces the first
        api.post("/api/v1/periods/", {"game": game.pk, "number": 1, "kickoff_s": value}, format="json")
    assert (game.periods.get().kickoff_s, game.periods.get().source) == (kickoff_s, "person")


@pytest.mark.parametrize(
    ("number", "typed", "message"),
    [
        (2, 50, "must kick off after first half"),
        (5, 900, "at most 4"),
        (2, "nan", "valid number"),
        (2, "1:99", "1:99"),
    ],
)
def test_an_impossible_kickoff_is_refused(api, game, number, typed, message):
    api.post("/api/v1/periods/", {"game": game.pk, "number": 1, "kickoff_s": 60})
    reply = api.post("/api/v1/periods/", {"game": game.pk, "number": number, "kickoff_s": typed})
    assert reply.status_code == 400
    assert message in reply.text
