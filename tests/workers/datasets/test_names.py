from datetime import date

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.tools import unavailable
from workers.datasets.names import game_folder, read_folder_name, safe_folder, safe_part
from workers.scoring.games import game_names

TYPED = st.text(max_size=100) | st.sampled_from(
    ["..", "../x", "C:\\x", "NUL", "con.txt", "__MACOSX", "é" * 100]
)


@settings(max_examples=150, derandomize=True)
@given(TYPED, TYPED, TYPED, TYPED)
def test_whatever_is_typed_gives_three_harmless_folders_that_read_back(league, season, home, away):
    name = game_folder(league, season, None, (home, away), 7)
    parts = name.split("/")
    assert len(parts) == 3
    assert name.endswith("(7)")
    assert game_names([tuple(parts)]) == [name]
    for part in parts:
        assert 0 < len(part.encode()) < 255
        assert part == part.strip(" .")
        assert not set(part) & set('\\:*?"<>|')
        assert part.upper().split(".")[0] not in ("NUL", "CON", "__MACOSX")


@pytest.mark.parametrize(("typed", "part"), [("2025/26", "2025-26"), ("Ελλάς", "Ελλάς"), ("बागान", "बागान")])
def test_names_stay_readable(typed, part):
    assert safe_part(typed) == part


@pytest.mark.parametrize(
    ("name", "teams"),
    [
        ("2020-09-01 - 18-00 Side 04 2 - 1 1. FC Town", ("Side 04", "1. FC Town")),
        ("2020-09-01_-_18-00_North_End_2_-_1_South", ("North End", "South")),
        ("2020-09-01 - North - South", ("North", "South")),
        ("2020-09-01 - Side 04 - 1860 Town (12)", ("Side 04", "1860 Town")),
        ("2020-09-01 - 18-00 North 2 - 1 South (Ukr)", ("North", "South (Ukr)")),
    ],
)
def test_a_folder_tells_its_date_and_teams(name, teams):
    assert read_folder_name(name) == (date(2020, 9, 1), teams)


def test_every_game_of_soccernet_keeps_its_name_and_is_understood():
    try:
        from SoccerNet.utils import getListGames
    except ImportError:
        unavailable("the SoccerNet package is not installed (pip install --no-deps SoccerNet)")
    for name in getListGames("all"):
        assert safe_folder(name.split("/")) == name
        assert all(read_folder_name(name.split("/")[2])), name
