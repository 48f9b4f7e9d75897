from django.db import connection
from django.test.utils import CaptureQueriesContext

from apps.accounts.models import User
from apps.datasets.models import Export, Release
from tests.apps.datasets.conftest import client_of


def reads(release, export):
    api = [f"releases/{release}/{part}" for part in ("", "games/", "statistics/")]
    api += ["releases/", "releasable-games/", "exports/", f"exports/{export}/", f"exports/{export}/file/"]
    pages = ["/datasets/", "/datasets/new/", f"/datasets/new/?after={release}", f"/datasets/{release}/"]
    return [f"/api/v1/{path}" for path in api] + pages


def test_only_researchers_reach_data_sets(refined, freeze, export, researcher, client_as):
    export(release := freeze())
    row = Export.objects.get().pk
    writes = [
        ("post", "/api/v1/releases/", 400),
        ("post", "/api/v1/exports/", 400),
        ("post", "/datasets/new/", 400),
        ("post", f"/api/v1/releases/{release['id']}/benchmark/", 403),
        ("patch", f"/api/v1/releases/{release['id']}/", 405),
        ("delete", f"/api/v1/releases/{release['id']}/", 405),
        ("delete", f"/api/v1/exports/{row}/", 204),
    ]
    staff = client_of(User.objects.create_user("staff@example.org", is_staff=True))
    clients = [*map(client_as, ("visitor", "outsider", "owner")), staff, researcher]
    for method, url, status in [*(("get", url, 200) for url in reads(release["id"], row)), *writes]:
        expected = [401 if url.startswith("/api/") else 302, 403, 403, 403, status]
        assert [getattr(client, method)(url).status_code for client in clients] == expected, url
    assert ["/datasets/" in client.get("/benchmarks/").text for client in clients] == [False] * 4 + [True]
    assert researcher.get(f"/api/v1/games/{refined.pk}/").status_code == 404


def test_more_games_take_no_more_queries(refined, more_games, freeze, export, researcher):
    def count(call):
        with CaptureQueriesContext(connection) as queries:
            call()
        return len(queries)

    def counts(games):
        found = [count(lambda: freeze(*games))]
        release = Release.objects.first()
        found += [count(lambda: export({"id": release.pk})) for _ in games][:1]
        urls = reads(release.pk, Export.objects.first().pk)
        return found + [count(lambda url=url: researcher.get(url)) for url in urls]

    assert counts(more_games(1)) == counts(more_games(4))


def test_the_page_freezes_a_season_and_says_what_does_not_fit(refined, more_games, researcher):
    _, other, _ = more_games(2)
    other.events.create(kind="goal", reported_minute=3)
    fields = {"name": "set", "label_set": "v1", "valid_percent": 20, "test_percent": 20, "seed": 0}
    fields |= {"groups": f"{refined.club_id}-0", "games": refined.pk, "description": "<b>Ours</b>"}
    assert "North v Side 1.</strong> It has events" in researcher.post("/datasets/new/", fields).text
    page = researcher.post("/datasets/new/", fields | {"skip_unfit": "on"}, follow=True).text
    assert all(words in page for words in ("set, version 1", "Side 1 was left out", "&lt;b&gt;Ours"))
    assert Release.objects.get().game_count == 2


def test_an_admin_can_delete_a_release_but_not_change_it(refined, freeze, export, organiser):
    export(release := freeze())
    address = f"/admin/datasets/release/{release['id']}"
    assert organiser.get(f"{address}/change/").status_code == 200
    assert organiser.post(f"{address}/change/", {"name": "other"}).status_code == 403
    organiser.post(f"{address}/delete/", {"post": "yes"})
    assert not Release.objects.exists()
