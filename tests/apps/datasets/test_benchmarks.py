import io
import zipfile

import pytest

from apps.accounts.models import Club
from apps.datasets.models import Export, Release
from apps.leaderboard.jobs import labels_of
from apps.leaderboard.kit import starter_kit
from apps.leaderboard.models import Benchmark
from apps.matches.models import Team
from tests.apps.datasets.zips import label_files
from tests.apps.leaderboard.test_organising import CORRECT, NEW
from workers.scoring.reading import read_labels


@pytest.fixture
def release(more_games, freeze):
    return freeze(*more_games(4), test_percent=40)


@pytest.fixture
def make(organiser):
    def call(release, slug="cup", **more):
        body = {"title": "Cup", "slug": slug, "task": "Spot."} | more
        return organiser.post(f"/api/v1/releases/{release['id']}/benchmark/", body, format="json")

    return call


def in_test_split(release):
    return list(Release.objects.get(pk=release["id"]).games.filter(split="test"))


def games_by_access(slug):
    return {split.access: split.games for split in Benchmark.objects.get(slug=slug).splits.all()}


def kit_games(benchmark):
    kit = zipfile.ZipFile(io.BytesIO(starter_kit(benchmark, "")))
    return (
        read_labels(io.BytesIO(kit.read("labels.zip"))).spots.games if "labels.zip" in kit.namelist() else ()
    )


def test_the_page_makes_a_benchmark_that_hides_the_test_split(release, organiser):
    organiser.post("/new-benchmark/", NEW | {"release": release["id"], "open_percent": 0})
    games = games_by_access("new")
    assert sorted(games["public"] + games["private"]) == sorted(game.name for game in in_test_split(release))
    assert list(kit_games(Benchmark.objects.get())) == games["open"]
    assert Benchmark.objects.get().classes == ["card", "subs", "soccer"]


def test_hidden_labels_leave_by_no_route(release, make, freeze, export, researcher):
    export(release)
    earlier, hidden = Export.objects.get(), [game.game for game in in_test_split(release)]
    assert make(release).status_code == 201
    assert researcher.get(f"/api/v1/exports/{earlier.pk}/file/").status_code == 410
    assert len(label_files(export(release))) == 3
    Team.objects.filter(name="North").update(name="Renamed")
    for each, fields in ((release, {"split": "test"}), (again := freeze(*hidden, name="other"), {})):
        assert not label_files(export(each, **fields))
        osl = export(each, format="osl", **fields)
        assert not any(b"position_ms" in osl.read(name) for name in osl.namelist())
    address = f"/api/v1/releases/{again['id']}"
    assert [game["counts"] for game in researcher.get(f"{address}/games/").json()["results"]] == [None, None]
    statistics = researcher.get(f"{address}/statistics/").json()
    assert (statistics["hidden_games"], statistics["events_by_class"]["totals"]["total"]) == (2, 0)
    Benchmark.objects.all().delete()
    assert len(label_files(export(release))) == 5


def test_a_second_benchmark_gives_nothing_of_the_first_away(release, make, freeze):
    make(release)
    assert "another benchmark hides" in make(freeze(name="b", valid_percent=0, test_percent=20), "b").text
    assert "gives its labels out" in make(freeze(name="c", valid_percent=0, test_percent=100), "c").text
    make(release, "d", private_percent=0)
    assert games_by_access("d") == games_by_access("cup")


def test_minute_labels_make_no_benchmark(refined, more_games, freeze, make):
    refined.events.create(kind="goal", reported_minute=5)
    assert "only to the minute" in make(freeze(*more_games(4), minute_labels=True), private_percent=0).text


def test_a_withdrawn_game_leaves_the_starter_kit(release, make):
    make(release)
    benchmark = Benchmark.objects.get()
    Release.objects.get().games.filter(split="train").first().game.delete()
    assert len(kit_games(benchmark)) == 2
    Club.objects.update(research_consent=False)
    assert not kit_games(benchmark)


def test_a_new_version_corrects_the_benchmark(release, make, freeze, organiser):
    make(release)
    benchmark = Benchmark.objects.get()
    assert "First freeze a new version" in organiser.post(CORRECT, {"benchmark": benchmark.pk}).text
    game = next(game for game in in_test_split(release) if game.game.period_count == 1)
    game.game.events.update(tagged_s=7)
    Team.objects.filter(name="North").update(name="Renamed")
    freeze()
    organiser.post(CORRECT, {"benchmark": benchmark.pk})
    versions = [labels_of(version).rows()[game.name] for version in benchmark.versions.all()]
    assert [spot.position_ms for [spot] in versions] == [77_777, 7000]
