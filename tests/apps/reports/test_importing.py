import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from apps.accounts.services import first_admin
from apps.annotations.models import Event
from apps.matches.models import Game
from apps.reports.models import Import
from apps.reports.services import import_report
from tests.apps.annotations.calls import patch, statuses
from tests.apps.reports.files import events_of, season, table
from tests.samples import sample
from workers.reports.reader import read_report

ADD = "/admin/reports/import/add/"
MATCHES = [
    ("2026-03-01", "North FC", "East", [5]),
    ("2026-03-08", "East", "West", [17, 60]),
    ("2026-05-08", "East", "West", []),
]


@pytest.fixture
def run_import(client, game, work):
    """Posts the admin's form, runs the job, and gives the import's page."""
    client.force_login(first_admin())

    def run(text=None, **fields):
        file = {"file": SimpleUploadedFile("season.json", text.encode())} if text else {}
        reply = client.post(ADD, {"club": game.club_id, "season": game.season_id, **file, **fields})
        assert reply.status_code == 302, reply.context["errors"]
        assert work().status != "failed"
        return client.get(f"/admin/reports/import/{Import.objects.first().pk}/change/").text

    return run


def games():
    return [
        (str(game.played_on), str(game), game.events.count())
        for game in Game.objects.exclude(report=None).order_by("pk")
    ]


def test_a_season_file_makes_teams_and_games_once(run_import, game):
    expected = [
        ("2026-03-01", "North v East", 1),
        ("2026-03-08", "East v West", 2),
        ("2026-05-08", "East v West", 0),
    ]
    assert "Games made: 3. Updated: 0." in run_import(season(*MATCHES))
    ids = list(Event.objects.values_list("pk", "version"))
    assert "Games made: 0. Updated: 3." in run_import(season(*MATCHES))
    assert (games(), list(Event.objects.values_list("pk", "version"))) == (expected, ids)
    assert [team.name for team in game.club.teams.all()] == ["East", "North", "South", "West"]
    assert set(Game.objects.values_list("club", "season")) == {(game.club_id, game.season_id)}


def test_a_newer_file_moves_a_postponed_game_and_keeps_peoples_edits(run_import, api):
    run_import(season(*MATCHES))
    patch(api, f"/api/v1/events/{Event.objects.get(minute=17).pk}/", player_name="Ten")
    run_import(season(MATCHES[0], ("2026-03-09", "East", "West", [18, 60]), MATCHES[2]))
    assert games()[1:] == [("2026-03-09", "East v West", 2), ("2026-05-08", "East v West", 0)]
    assert Event.objects.get(minute=18).player_name == "Ten"


def test_a_game_entered_by_hand_is_used_but_an_editors_report_is_not_replaced(run_import, game):
    text = season(("2026-03-01", "North", "South", [5]), MATCHES[1])
    run_import(text)
    assert events_of(game, "minute") == [(5,)]
    import_report(game, "ours.csv", table("6,goal,home,Nine", "9,yellow,away,Four").encode())
    assert "an editor has given this game a report" in run_import(text)
    assert (events_of(game, "minute"), Game.objects.count()) == ([(6,), (9,)], 2)


def test_a_list_of_addresses_goes_on_past_failures_and_comes_back_to_a_busy_site(
    run_import, web, work, client
):
    web.pages |= {f"/{number}": [(200, {}, season(match).encode())] for number, match in enumerate(MATCHES)}
    web.pages["/2"].insert(0, (429, {"Retry-After": "600"}, b""))
    web.pages |= {"/closed": [(403, {}, b"")], "/nameless": [(200, {}, table("6,goal,home,Nine").encode())]}
    urls = [web.url(path) for path in ("/0", "/closed", "/0", "/gone", "/nameless", "/1")]
    page = run_import(urls="\n".join([web.url("/2", "other.test"), *urls]))
    for said in ("5 of 6", "refuses Touchline", "HTTP 404", "does not name both teams"):
        assert said in page
    assert (len(games()), len(web.times_of("/robots.txt"))) == (2, 2)
    assert work(later=True).status == "done"
    assert len(games()) == 3

    web.requests.clear()
    client.post("/admin/reports/import/", {"action": "retry", "_selected_action": Import.objects.get().pk})
    work(later=True)
    assert ([path for path, *_ in web.requests], len(games())) == (["/robots.txt", "/gone"], 3)


def test_an_import_is_for_admins_and_is_checked_before_it_starts(client, client_as, game):
    assert statuses(client_as, "post", ADD, {"club": game.club_id, "urls": "https://site.test/"}) == [302] * 4
    client.force_login(first_admin())
    other = type(game.club).objects.get(name="Another club")
    for fields, cause in [
        ({}, "Give addresses or a file"),
        ({"urls": "https://site.test/a\nsite b"}, "“site”: Give a web address"),
        (
            {"urls": "https://site.test/", "club": other.pk, "season": game.season_id},
            "belongs to another club",
        ),
    ]:
        assert cause in client.post(ADD, {"club": game.club_id} | fields).text
    assert not Import.objects.exists()


def test_a_real_tournament_is_imported_whole(run_import):
    text = sample("reports/wikipedia_world_cup_2018_group_b.html").read_text()
    matches = read_report(text.encode(), "").matches
    for _ in range(2):
        run_import(text)
        assert games() == [
            (match.date, f"{match.home} v {match.away}", len(match.events)) for match in matches
        ]
