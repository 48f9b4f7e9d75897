import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest
from django.db import connection, transaction
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from apps.accounts.services import first_admin
from apps.annotations import services, undoing
from apps.annotations.history import Author
from apps.annotations.models import Event
from apps.reports.services import import_report
from tests.apps.annotations.calls import history, patch, read, tag, undo

REPORT = b"minute,event,team,player\n12,goal,home,Nine\n"


def admin_form(client, event):
    url = f"/admin/annotations/event/{event.pk}/change/"
    form = client.get(url).context["adminform"].form
    return url, {field.name: field.value() for field in form if field.value() is not None}


def test_history_says_who_changed_what_from_where(api, game, owner, client):
    import_report(game, "report.csv", REPORT, owner)
    event = game.events.get()
    url = f"/api/v1/events/{event.pk}/"
    patch(api, url, side="away")
    api.patch(url, {"player_name": "Ten", "side": "away"}, headers={"HX-Request": "true"})
    api.patch(url, {"video_s": 754.56}, headers={"X-Workbench": "1"})
    admin = first_admin()
    client.force_login(admin)
    page, fields = admin_form(client, event)
    assert client.post(page, fields | {"kind": "save"}).status_code == 302
    assert [(row["who"], row["via"], row["description"]) for row in history(api)] == [
        (admin.email, "admin", "kind Goal → Save"),
        ("editor@example.org", "workbench", "time none → 12:34.560"),
        ("editor@example.org", "page", "player Nine → Ten"),
        ("editor@example.org", "api", "side home → away"),
        (owner.email, "report", "added: kind Goal, side home, player Nine, minute 12"),
    ]
    assert (history(api)[3]["before"], history(api)[3]["after"]) == ({"side": "home"}, {"side": "away"})


def test_a_change_that_changes_nothing_leaves_no_trace(api, game):
    url = tag(api, game, video_s=5, side="home")
    assert patch(api, url, side="home", video_s=5, version=1).json()["version"] == 1
    assert len(history(api)) == 1


@pytest.mark.parametrize(
    "write",
    [
        lambda api, url: patch(api, url, side="away", version=1),
        lambda api, url: api.post(url + "confirm/", {"video_s": 9, "version": 1}),
        lambda api, url: api.delete(url + "?version=1"),
    ],
)
def test_a_stale_write_gets_409_and_the_newer_value(api, game, client_as, write):
    url = tag(api, game, video_s=5)
    patch(client_as("owner"), url, side="home", version=1)
    reply = write(api, url)
    assert reply.status_code == 409
    assert "owner@example.org (side none → home)" in reply.json()["detail"]
    assert (reply.json()["current"]["side"], reply.json()["current"]["version"]) == ("home", 2)
    assert read(api, url, "side", "video_s", "version") == ("home", 5, 2)


def test_a_stale_admin_form_is_refused(api, game, client):
    url = tag(api, game, video_s=5)
    client.force_login(first_admin())
    page, fields = admin_form(client, game.events.get())
    patch(api, url, side="home")
    assert "was changed meanwhile" in client.post(page, fields | {"kind": "save"}).text
    assert read(api, url, "kind", "side") == ("goal", "home")


def race(monkeypatch, clients, url, bodies):
    """Each request reads the event before any of them takes the lock."""
    everyone_has_read, lock = threading.Barrier(len(bodies)), services.lock
    monkeypatch.setattr(services, "lock", lambda game_id: [everyone_has_read.wait(60), lock(game_id)][1])

    def send(client, body):
        try:
            return patch(client, url, **body)
        finally:
            connection.close()

    with ThreadPoolExecutor(len(bodies)) as pool:
        return list(pool.map(send, clients, bodies))


def test_of_racing_writes_to_one_version_exactly_one_wins(postgres, api, game, client_as, monkeypatch):
    url = tag(api, game, video_s=5)
    bodies = [{"video_s": 10 + number, "version": 1} for number in range(4)]
    replies = race(monkeypatch, [client_as("editor") for _ in bodies], url, bodies)
    assert sorted(reply.status_code for reply in replies) == [200, 409, 409, 409]
    assert {reply.json().get("current", reply.json())["video_s"] for reply in replies} == set(
        read(api, url, "video_s")
    )
    assert len(history(api)) == 2


def test_racing_writes_to_different_fields_both_last(postgres, api, game, client_as, monkeypatch):
    url = tag(api, game, video_s=5)
    race(
        monkeypatch,
        [client_as("editor"), client_as("owner")],
        url,
        [{"side": "away"}, {"player_name": "Ten"}],
    )
    assert read(api, url, "side", "player_name", "version") == ("away", "Ten", 3)


def test_undo_takes_back_an_addition_and_a_removal_and_can_itself_be_undone(api, game):
    url = tag(api, game, video_s=5, player_name="Nine")
    assert undo(api).status_code == 201
    assert api.get(url).status_code == 404
    undo(api)
    assert read(api, url, "video_s", "player_name") == (5, "Nine")
    assert "undone already" in undo(api, 1).text


def test_undo_spares_other_fields_and_refuses_when_the_same_one_was_changed_again(api, game, client_as):
    url = tag(api, game, video_s=5)
    patch(api, url, side="home")
    patch(api, url, video_s=6)
    patch(client_as("owner"), url, video_s=7)
    assert undo(api, 1).status_code == 409
    assert undo(api, 3).status_code == 409  # the addition: it would take the owner's time with it
    assert undo(api, 2).status_code == 201
    assert read(api, url, "side", "video_s") == ("", 7)


def test_an_undone_edit_is_the_reports_to_correct_again(api, game):
    import_report(game, "report.csv", REPORT)
    assert "came from the report" in undo(api).text
    url = f"/api/v1/events/{game.events.get().pk}/"
    patch(api, url, player_name="Ten", video_s=700)
    undo(api)
    import_report(game, "report.csv", REPORT.replace(b"Nine", b"Eight"))
    assert read(api, url, "player_name", "tagged_s", "needs_review") == ("Eight", None, True)


def test_events_and_syncs_follow_their_files_and_older_changes_cannot_be_undone(api, game):
    url = tag(api, game, video_s=5)
    api.post("/api/v1/syncs/", {"game": game.pk, "from_s": 20, "shift_s": 3})
    services.follow_files(game, lambda video_s: video_s + 100)
    assert (*read(api, url, "tagged_s", "version"), game.syncs.get().from_s) == (105, 2, 120)
    assert "files were moved" in undo(api, 1).text


EDITS = st.fixed_dictionaries(
    {},
    optional={
        "kind": st.sampled_from(["goal", "yellow"]),
        "detail": st.sampled_from(["", "penalty"]),
        "tagged_s": st.sampled_from([None, 1.5, 2.0]),
        "visible": st.booleans(),
        "rejected": st.booleans(),
    },
)


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture, HealthCheck.too_slow])
@given(edits=st.lists(EDITS, max_size=4))
def test_undoing_any_edits_in_reverse_gives_the_event_back(game, edits):
    with suppress(InterruptedError), transaction.atomic():
        event = Event.objects.create(game=game, kind="goal", source="report", reported_minute=3)
        before = event.said
        for changes in edits:
            services.edit(event, changes)
        for change in list(game.changes.all()):
            undoing.undo(change, Author())
        event.refresh_from_db()
        assert (event.said, event.edited_fields) == (before, [])
        raise InterruptedError  # rolls the example back
