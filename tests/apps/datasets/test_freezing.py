import json
from datetime import date

import pytest

from apps.accounts.models import Club
from apps.datasets.models import Release, ReleasedGame
from apps.matches.models import Game, Team
from tests.apps.datasets.zips import label_files, places, readme, unpacked
from workers.scoring.reading import read_labels


def test_an_export_holds_refined_events_timed_from_each_kickoff(refined, freeze, export):
    Game.objects.update(played_on=date(2026, 5, 1))
    refined.events.create(kind="corner", tagged_s=50)
    refined.events.create(kind="goal", tagged_s=3601, detail="own_goal")
    refined.events.create(kind="chance", reported_minute=3)
    archive = export(freeze(label_set="v2"))
    name = f"County/2026/2026-05-01 - North - South ({refined.pk})"
    assert archive.read("train.txt").decode() == f"{name}\n"
    assert places(archive) == [
        (1, 60_500, "soccer-ball"),
        (2, 1000, "soccer-ball-own"),
        (2, 100_000, "y-card"),
    ]
    assert [tuple(entry.values()) for entry in label_files(archive, "Labels-v2.json")[name]] == [
        ("1 - 00:20", "Corner", "20000", "not applicable", "visible"),
        ("1 - 01:00", "Goal", "60500", "home", "visible"),
        ("2 - 00:01", "Goal", "1000", "not applicable", "visible"),
        ("2 - 01:40", "Yellow card", "100000", "not applicable", "not shown"),
    ]
    assert "no class are left out: chance" in readme(archive)
    assert not any(b"Player A" in archive.read(name) for name in archive.namelist())


@pytest.mark.parametrize("label_set", ["v1", "v2"])
def test_osl_json_holds_the_same_labels(refined, freeze, export, tmp_path, label_set):
    release = freeze(label_set=label_set)
    osl = unpacked(export(release, format="osl"), tmp_path / "osl") / "annotations-train.json"
    ours = read_labels(unpacked(export(release), tmp_path / "soccernet")).spots
    assert (len(ours), read_labels(osl).spots.rows()) == (2, ours.rows())
    assert json.loads(osl.read_text())["data"][1]["inputs"][0]["path"].endswith("/2_224p.mkv")


def test_later_edits_change_no_release_and_games_keep_their_splits(more_games, refined, freeze, export):
    first = freeze(*more_games(4))
    before = export(first).fp.getvalue()
    refined.events.update(tagged_s=200)
    Team.objects.filter(name="North").update(name="North End")
    second = freeze(*more_games(5), name="County", seed=9)
    assert (second["name"], second["version"]) == ("county", 2)
    assert export(first).fp.getvalue() == before
    old, new = (
        dict(release.games.values_list("game", "split")) for release in Release.objects.order_by("pk")
    )
    assert old.items() < new.items()
    assert sorted(new.values()) == ["test"] * 2 + ["train"] * 6 + ["valid"] * 2


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda game: game.events.create(kind="goal", reported_minute=5), "not refined to the second"),
        (lambda game: game.events.create(kind="goal", source="video", video_s=99), "nobody has confirmed"),
        (lambda game: game.events.create(kind="card", tagged_s=99), "no particular sort"),
        (lambda game: game.events.create(kind="goal", tagged_s=2), "before its half's kick-off"),
        (lambda game: game.events.create(kind="goal", tagged_s=7000, reported_period=3), "extra time"),
        (lambda game: game.events.all().delete(), "no events"),
        (lambda game: game.periods.filter(number=2).delete(), "Second half: no kick-off"),
        (lambda game: game.videos.create(position=1, size=1), "still being uploaded"),
        (lambda game: Game.objects.filter(pk=game.pk).update(period_count=4), "4 periods"),
    ],
)
def test_a_game_that_would_give_wrong_labels_is_refused_or_skipped(refined, more_games, freeze, spoil, words):
    more_games(1)
    spoil(refined)
    [unfit] = freeze(label_set="v2", expect=400)["unfit"]
    assert (unfit["game"], words in unfit["cause"], Release.objects.count()) == (refined.pk, True, 0)
    release = freeze(label_set="v2", skip_unfit=True)
    assert (release["unfit"], release["game_count"]) == ([unfit], 1)


def test_a_persons_kickoff_outranks_the_stored_end_of_the_half_before(refined, freeze, export):
    refined.periods.filter(number=1).update(end_s=3650)
    assert places(export(freeze()))[-1] == (2, 100_000, "y-card")


def test_a_game_needs_its_clubs_consent(refined, freeze, researcher):
    assert researcher.get("/api/v1/releasable-games/").json()["count"] == 1
    Club.objects.update(research_consent=False, video_consent=True)
    assert researcher.get("/api/v1/releasable-games/").json()["count"] == 0
    assert "North" not in researcher.get("/datasets/new/").text
    assert "has not agreed" in freeze(skip_unfit=True, expect=400)["detail"]


@pytest.mark.parametrize(
    "fields",
    [
        {"name": "../x"},
        {"games": []},
        {"games": [2**70]},
        {"seed": -1},
        {"valid_percent": 90},
        {"label_set": "3"},
    ],
)
def test_bad_input_freezes_nothing(refined, freeze, fields):
    freeze(expect=400, **fields)
    assert not ReleasedGame.objects.exists()


def test_minute_labels_are_marked_and_follow_breaks(refined, freeze, export):
    refined.events.all().delete()
    refined.syncs.create(from_s=630, shift_s=120)
    refined.events.create(kind="goal", reported_minute=9)
    refined.events.create(kind="goal", tagged_s=900)
    release = freeze(minute_labels=True)
    [[vague, exact]] = label_files(export(release)).values()
    assert (vague["position"], vague["precision"], vague["window"]) == (
        "630000",
        "minute",
        [600_000, 660_000],
    )
    assert (exact["position"], "precision" in exact) == ("870000", False)
    [first, _] = json.loads(export(release, format="osl").read("annotations-train.json"))["data"]
    assert first["events"][0]["precision"] == "minute"


def test_statistics_count_games_by_league_and_events_by_split(more_games, freeze, researcher):
    release = freeze(*more_games(4), valid_percent=0)
    statistics = researcher.get(f"/api/v1/releases/{release['id']}/statistics/").json()
    leagues, events = statistics["games_by_league"], statistics["events_by_class"]
    assert leagues["columns"] == ["2026", "no season"]
    assert [tuple(row.values()) for row in leagues["rows"]] == [
        ("County", [1, 0], 1),
        ("no league", [0, 4], 4),
    ]
    assert [tuple(row.values()) for row in (*events["rows"], events["totals"])] == [
        ("Goals", [4, 1], 5),
        ("Cards", [1, 0], 1),
        ("Substitutions", [0, 0], 0),
        ("Total", [5, 1], 6),
    ]
