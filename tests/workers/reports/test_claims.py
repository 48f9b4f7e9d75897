from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.workers.reports.reading import only_match, told
from workers.errors import InputError
from workers.reports.claims import pick_match, to_claims
from workers.reports.result import Incident, Match, Report

FIRST = Match("North Town", "South United", (1, 0), (Incident("goal", 10, side="home"),), date="2030-08-01")
RETURN = Match("South United", "North Town", (0, 0), date="2030-12-01")
OTHER = Match("North Town B", "West", (0, 0))
SEASON = Report("season.txt", "table", (FIRST, RETURN, OTHER))


@pytest.mark.parametrize(
    ("teams", "match"),
    [(("north town fc", "South Utd"), FIRST), (("South", "North"), RETURN), (("", "West"), OTHER)],
)
def test_the_match_is_picked_by_its_teams_in_their_order(teams, match):
    assert pick_match(SEASON, teams) == match


@pytest.mark.parametrize(
    ("teams", "cause"), [(("", ""), "holds 3 matches"), (("East", "West"), "no match of East v West")]
)
def test_an_unclear_choice_lists_the_matches(teams, cause):
    with pytest.raises(
        InputError, match=rf"{cause}.*North Town 1–0 South United \(2030-08-01\); South United 0–0"
    ):
        pick_match(SEASON, teams)


def test_a_replayed_fixture_needs_its_date():
    replay = replace(FIRST, date="2030-09-09")
    report = Report("cup", "table", (FIRST, replay))
    with pytest.raises(InputError, match="holds 2 matches"):
        pick_match(report, ("North", "South"))
    assert pick_match(report, ("North", "South"), date="2030-09-09") == replay


def test_sides_follow_the_game_when_the_report_has_the_teams_the_other_way_round():
    match = pick_match(Report("one", "table", (FIRST,)), ("South United", "North Town"))
    assert (match.score, told(match)) == ((0, 1), ["10 goal away"])
    assert "swapped" in match.warnings[0]


def test_one_name_that_fits_is_enough_to_tell_the_sides_of_a_single_match():
    assert pick_match(Report("one", "table", (FIRST,)), ("South United", "Norton")).score == (0, 1)


def test_a_single_match_of_other_teams_is_given_with_a_warning():
    assert (
        "check that it is the right one"
        in pick_match(Report("one", "table", (FIRST,)), ("East", "West")).warnings[0]
    )


def keys(rows, previous=()):
    return to_claims(only_match("minute,event,team,player\n" + rows.replace(" / ", "\n")), previous)


def test_keys_outlive_a_corrected_minute_and_an_added_event():
    old = keys("10,goal,home,Nine / 50,yellow,away,Four")
    new = keys("5,goal,home,Ten / 12,goal,home,Nine / 50,yellow,away,Four")
    assert [claim.key for claim in new[1:]] == [claim.key for claim in old]


def test_with_the_last_import_a_corrected_player_side_or_card_keeps_its_key():
    old = keys("10,goal,home,Nine / 30,goal,home,Nine / 50,yellow,away,Four / 70,goal,away,")
    new = keys(
        "3,goal,home,Nine / 10,goal,home,Ten / 30,goal,home,Nine / 50,red,away,Four / 71,goal,home,", old
    )
    assert [claim.key for claim in new[1:]] == [claim.key for claim in old]
    assert new[0].key not in {claim.key for claim in old}


def test_the_key_of_a_removed_event_is_not_given_to_another():
    old = keys("10,goal,home,Nine")
    assert keys("80,goal,home,Nine", old)[0].key != old[0].key


EVENTS = st.lists(
    st.builds(
        Incident,
        st.sampled_from(["goal", "yellow", "red"]),
        st.integers(1, 20),
        side=st.sampled_from(["home", "away", None]),
        player=st.sampled_from(["", "Nine", "Ten"]),
    ),
    max_size=8,
)


@given(EVENTS, EVENTS)
def test_keys_are_distinct_and_importing_again_changes_none(first, second):
    old = to_claims(Match(events=tuple(first)))
    new = to_claims(Match(events=tuple(second)), old)
    assert len({claim.key for claim in new}) == len(second)
    assert set(to_claims(Match(events=tuple(second)), new)) == set(new)
