from django.db import connection
from django.test.utils import CaptureQueriesContext


def tag(api, game, **fields):
    """The address of a new event."""
    reply = api.post("/api/v1/events/", {"game": game.pk, "kind": "goal", **fields}, format="json")
    assert reply.status_code == 201, reply.text
    return f"/api/v1/events/{reply.json()['id']}/"


def patch(api, url, **fields):
    return api.patch(url, fields, format="json")


def read(api, url, *names):
    row = api.get(url).json()
    return tuple(row[name] for name in names)


def history(api):
    return api.get("/api/v1/changes/").json()["results"]


def undo(api, back=0):
    return api.post(f"/api/v1/changes/{history(api)[back]['id']}/undo/")


def query_counts(client, urls):
    counts = {}
    for url in urls:
        with CaptureQueriesContext(connection) as queries:
            assert client.get(url).status_code == 200, url
        counts[url] = len(queries)
    return counts


def statuses(client_as, method, url, body=None):
    """For a visitor, an outsider, a viewer and an editor."""
    clients = [client_as(who) for who in ("visitor", "outsider", "viewer", "editor")]
    return [getattr(client, method)(url, body).status_code for client in clients]
