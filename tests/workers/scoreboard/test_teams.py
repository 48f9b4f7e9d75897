import pytest

from workers.scoreboard.teams import same_game


@pytest.mark.parametrize(
    ("one", "other", "same"),
    [
        (("BOU", "LIV"), ("B0U", "LIN"), True),
        (("RMA", "SEV"), ("Real Madrid", "Sevilla FC"), True),
        (("BAY", "KOL"), ("FC Bayern", "1. FC Köln"), True),
        (("FCB", "RMA"), ("Barcelona", "Real Madrid"), True),
        (("", "NAP"), ("", "NAP"), True),
        (("ARS", "LIV"), ("ARS", "CHE"), False),
        (("ARS", "LIV"), ("MCI", "CHE"), False),
        (("ARS", "LIV"), ("Everton", "Chelsea"), False),
    ],
)
def test_same_game(one, other, same):
    assert same_game(one, other) == same_game(other, one) == same
