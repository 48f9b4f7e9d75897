from tests.apps.annotations.calls import history, read, tag, undo


def kick_off(api, game, kickoff_s, number=1, **fields):
    body = {"game": game.pk, "number": number, "kickoff_s": kickoff_s, **fields}
    return api.post("/api/v1/periods/", body, format="json")


def sync(api, game, **fields):
    return api.post("/api/v1/syncs/", {"game": game.pk, "from_s": 40, "shift_s": 15, **fields}, format="json")


def test_events_known_by_their_minute_move_with_the_kickoff_and_a_sync(api, filmed, analyse):
    by_minute, confirmed = tag(api, filmed, kind="yellow", minute=2), tag(api, filmed, minute=2, video_s=50)

    def starts_s():
        analyse()
        return [read(api, url, "window_start_s")[0] for url in (by_minute, confirmed)]

    assert starts_s() == [None, 50]
    kick_off(api, filmed, -40)
    assert starts_s() == [20, 50]
    kick_off(api, filmed, -30)
    assert starts_s() == [30, 50]
    assert sync(api, filmed).status_code == 201
    assert starts_s() == [45, 50]
    undo(api)
    assert starts_s() == [30, 50]


def test_kickoffs_have_a_history_and_can_be_undone(api, game):
    period = kick_off(api, game, 5).json()["id"]
    kick_off(api, game, -62.5)
    api.delete(f"/api/v1/periods/{period}/")
    assert [(row["title"], row["description"]) for row in history(api)] == [
        ("First half", "kick-off -01:02.500 → none"),
        ("First half", "kick-off 00:05.000 → -01:02.500"),
        ("First half", "kick-off none → 00:05.000"),
    ]
    assert undo(api, 1).status_code == 409
    undo(api)
    assert game.periods.get().kickoff_s == -62.5


def test_a_kickoff_that_someone_has_just_set_is_not_overwritten(api, game):
    assert kick_off(api, game, 5, seen_s=None).status_code == 201
    reply = kick_off(api, game, 9, seen_s=None)
    assert (reply.status_code, reply.json()["current"]["kickoff_s"]) == (409, 5)
    assert kick_off(api, game, 9, seen_s=5).status_code == 201


def test_undo_cannot_put_kickoffs_out_of_order(api, game):
    kick_off(api, game, 100)
    kick_off(api, game, 5)
    kick_off(api, game, 50, number=2)
    reply = undo(api, 1)
    assert (reply.status_code, "must kick off before" in reply.text) == (400, True)


def test_two_people_do_not_add_the_same_sync_twice(api, game):
    first = sync(api, game, seen_ids=[]).json()["id"]
    assert sync(api, game, seen_ids=[]).status_code == 409
    assert sync(api, game, seen_ids=[first], from_s="1:10", shift_s="-0:05").json()["shift_s"] == -5


def test_a_removed_sync_can_be_put_back(api, game):
    api.delete(f"/api/v1/syncs/{sync(api, game).json()['id']}/")
    undo(api)
    assert list(game.syncs.values_list("from_s", "shift_s")) == [(40, 15)]
