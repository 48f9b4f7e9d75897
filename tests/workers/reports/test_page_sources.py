import pytest

from tests.workers.reports.reading import only_match, read, told
from workers.errors import InputError
from workers.reports.claims import to_claims
from workers.reports.document import MAX_BYTES
from workers.reports.result import Coded


def fbref(scores, *rows):
    teams = "".join(
        f'<div><strong><a href="/en/squads/1/{name}">{name}</a></strong>'
        f'<div class="score">{score}</div></div>'
        for name, score in zip(("North", "South"), scores, strict=True)
    )
    events = "".join(
        f'<div class="event {side}"><div>&nbsp;{minute}&rsquor;<br><small><span>{score}</span></small></div>'
        f'<div><div class="event_icon {icon}"></div>'
        f"<div><div>{who}</div><small>{''.join(more)}</small></div></div></div>"
        for side, minute, score, icon, who, *more in rows
    )
    return f'<html><div class="scorebox">{teams}</div><div id="events_wrap">{events}</div>'


def test_fbref_events():
    match = only_match(
        fbref(
            (2, 0),
            ("a", "9", "1:0", "penalty_goal", "<a>Nine</a>"),
            ("b", "20", "1:0", "penalty_miss", "<a>Ten</a>"),
            ("b", "45+1", "2:0", "own_goal", "<a>Four</a>"),
            ("b", "60", "2:0", "substitute_in", "<a>Twelve</a>", "for <a>Seven</a>"),
            ("b", "70", "2:0", "yellow_red_card", "<a>Two</a>"),
            ("a", "90+3", "2:0", "red_card", "Coach A"),
            ("a", "1", "1:0", "penalty_shootout_goal", "<a>Nine</a>"),
        )
    )
    assert told(match) == [
        "9 goal home Nine penalty",
        "45+1 goal home Four own_goal",
        "60 substitution away Twelve for Seven",
        "70 second_yellow away Two",
        "90+3 red home Coach A",
    ]
    assert [event.player for event in match.events if event.staff] == ["Coach A"]


def test_fbref_awarded_and_unplayed_games():
    assert only_match(fbref(("3*", 0))).goals_match_score is False
    assert only_match(fbref(("--", "--*"))).score is None


def icon(file):
    return f'<span><img alt="" src="//upload.test/13px-{file}.svg.png"></span>'


BALL, YELLOW, SECOND = icon("Soccerball_shade"), icon("Yellow_card"), icon("Yellow-red_card")
HOME_GOALS = f"<ul><li><a>Nine</a> {BALL} 23' (pen.), 108'<sup>[1]</sup></li></ul>"
AWAY_GOALS = f"<a>Four</a> {BALL} 45+2' (<a>o.g.</a>)<br>Ten {BALL} 99'"
GOALS = [
    "23 goal home Nine penalty",
    "45+2 goal away Four own_goal",
    "99 goal away Ten",
    "108 goal home Nine",
]
KICKS = (
    f"<td>Nine {icon('Soccerball_shad_check')}</td><th>4–3</th><td>Ten {icon('Soccerball_shade_cross')}</td>"
)
BOX = f"""<div class="footballbox"><table>
    <tr><th class="fhome">North</th><th class="fscore">2–2 (a.e.t.)</th><th class="faway">South</th></tr>
    <tr><td>{HOME_GOALS}</td><td>Report</td><td>{AWAY_GOALS}</td></tr>
    <tr><th colspan="3">Penalties</th></tr><tr>{KICKS}</tr></table></div>"""


def test_wikipedia_box_with_line_ups():
    home = f"""<tr><td>GK</td><td>1</td><td><a>One</a> (c)</td><td>{SECOND} 30', 60'</td></tr>
        <tr><td>CF</td><td>7</td><td>Seven</td><td>{YELLOW}</td><td>{icon("Sub_off")} 46'</td></tr>
        <tr><td>Substitutions:</td></tr>
        <tr><td>FW</td><td>12</td><td>Twelve</td><td>{icon("Sub_on")} HT</td></tr>"""
    away = f"""<tr><td>GK</td><td>1</td><td>Keeper</td></tr>
        <tr><td>Manager:</td></tr><tr><td>Coach B</td><td>{icon("Red_card")} 120+1'</td></tr>"""
    lineups = f"<table><tr><td><table>{home}</table></td><td><table>{away}</table></td></tr></table>"
    report = read(f"<html>{BOX}{lineups}<h2>Next</h2>{BOX}<h2>Squads</h2>{lineups}")
    first, second = report.matches
    assert (first.score, first.shootout) == ((2, 2), (4, 3))
    assert [event for event in told(first) if event not in GOALS] == [
        "30 yellow home One",
        "46 substitution home Twelve",
        "60 second_yellow home One",
        "120+1 red away Coach B",
    ]
    assert first.events[-1].staff
    assert told(second) == GOALS
    assert ["Seven yellow" in skipped.text for skipped in report.skipped] == [True]


def test_wikipedia_collapsible_box_with_cards_among_the_goals():
    match = only_match(
        f"""<table class="vevent tmpl-football-box-collapsible">
        <tr><td><span class="dtstart">2030-08-01</span></td><td class="vcard">North</td><td>2–2</td>
        <td class="vcard">South</td><td>Town</td></tr>
        <tr><td>15:00</td><td>{HOME_GOALS}</td><td>Report</td><td>{AWAY_GOALS} {YELLOW} 110'</td>
        <td>Ground</td></tr>
        <tr><td></td><td></td><td>Penalties</td><td></td></tr><tr><td></td>{KICKS}</tr></table>"""
    )
    assert (match.title, match.shootout) == ("North 2–2 South (2030-08-01)", (4, 3))
    assert told(match) == [*GOALS, "110 yellow away Ten"]


def mobile(headline, *sections):
    body = "".join(
        f"<h4>{heading}: <b>{score}</b></h4>"
        + "".join(
            f'<div class="incident soccer"><p class="time-wide">{minute}\'</p>'
            f'<p class="icon {kind}">&nbsp;</p>{words}</div>'
            for minute, kind, words in rows
        )
        for heading, score, *rows in sections
    )
    return (
        f'<title>NOR {headline} SOU | North (Eng) - South (Eng)</title><div id="main" class="soccer">'
        f'<div class="detail"><b>{headline}</b></div><div id="detail-tab-content">{body}</div></div>'
    )


@pytest.mark.parametrize("kicks_heading", ["Penalties", "Rozstřel"])
def test_flashscore_mobile_page(kicks_heading):
    match = only_match(
        mobile(
            "3-2",
            (
                "1st Half",
                "2-0",
                ("9", "ball", "Nine A. (Ten B.) [NOR]"),
                ("45+1", "ball", "Four C. (Own goal) [SOU]"),
            ),
            (
                "2nd Half",
                "0-1",
                ("50", "ball", "Ten D. (Penalty) [SOU]"),
                ("60", "substitution", 'Twelve E. <span class="substitution-out">(Seven F.)</span> [SOU]'),
                ("70", "yr-card", "Two G. (Foul) [NOR]"),
            ),
            ("Extra Time", "0-1", ("110", "ball", "[SOU]")),
            (kicks_heading, "1-0", ("1", "ball", "Nine A. (Penalty) [NOR]")),
        )
    )
    assert (match.title, match.shootout, match.finished) == ("North 2–2 South", (1, 0), True)
    assert told(match) == [
        "9 goal home Nine A.",
        "45+1 goal home Four C. own_goal",
        "50 goal away Ten D. penalty",
        "60 substitution away Twelve E. for Seven F.",
        "70 second_yellow home Two G.",
        "110 goal away",
    ]


def test_flashscore_feed():
    records = [
        "AC=1st Half,IG=1,IH=0",
        "III=a,IA=2,IB=9',IE=4,INX=1,IOX=0,IF=Four,ICT=In off<br />a defender.",
        "III=b,IA=1,IB=20',IE=5,IF=Nine,IE=11,IF=Nine",
        "III=c,IA=1,IB=45+1',IE=99,IF=Nine,IK=Goal Disallowed",
        "AC=2nd Half,IG=0,IH=1",
        "III=d,IA=2,IB=46',IE=6,IF=Seven,IE=7,IF=Twelve",
        "III=e,IA=2,IB=50',IE=3,INX=1,IOX=1,IF=Ten,IE=8,IF=Twelve",
        "III=f,IA=1,IB=70',IE=1,IF=Two,IE=2,IF=Two",
        "III=g,IA=1,IB=80',IE=2,IF=Three",
        "AC=Penalties,IG=0,IH=1",
        "III=h,IA=2,IB=1',IE=5,IF=Ten,IE=10,IF=Ten",
    ]
    report = read("¬~".join(records).replace("=", "÷").replace(",", "¬"))
    (match,) = report.matches
    assert (match.score, match.shootout, match.commentary[0].text) == ((1, 1), (0, 1), "In off a defender.")
    assert told(match) == [
        "9 goal home Four own_goal",
        "46 substitution away Twelve for Seven",
        "50 goal away Ten",
        "70 second_yellow home Two",
        "80 red home Three",
    ]
    assert [skipped.text for skipped in report.skipped] == ["45+1' Nine Goal Disallowed"]


def test_openfootball_season():
    report = read(
        """= League 2030/31

▪ Matchday 1
Sat Dec 28 15:00 UTC+1 @ Ground
  North v Côte d'Ouest  1-1 a.e.t., 2-1 pen.
     (Marcel NINE 23'(p);
      Four 105+1'(og))
Penalties: 1-0 Marcel NINE, Ten (missed), 2-0 Two,
           Six (missed), 2-1 Five

North: One [Y 125'] - Seven [c] (60' Twelve [Y 61'] [Y/R 90+3'] (70' Fourteen)),
       Marcel NINE - Two
Refs: Someone (ENG)

Sat Jan 4
  15:00  South  0-2 (0-1)  North  @ Ground
          (Ten 5' Marcel NINE 92')
  15:00  South beat West somehow @ Ground
          (Six 5')
  17:00  West v South
"""
    )
    assert [match.title for match in report.matches] == [
        "North 1–1 Côte d'Ouest (2030-12-28)",
        "South 0–2 North (2031-01-04)",
        "West v South (2031-01-04)",
    ]
    assert report.matches[0].shootout == (2, 1)
    assert told(report.matches[0]) == [
        "23 goal home Marcel NINE penalty",
        "60 substitution home Twelve for Seven",
        "61 yellow home Twelve",
        "70 substitution home Fourteen for Twelve",
        "90+3 second_yellow home Twelve",
        "105+1 goal away Four own_goal",
        "120+5 yellow home One",
    ]
    assert told(report.matches[1]) == ["5 goal away Ten", "90+2 goal away Marcel NINE"]
    assert [skipped.line for skipped in report.skipped] == [18, 19]


def tagging(*instances):
    rows = "".join(
        f"<instance><ID>1</ID><start>{start}</start><end>{end}</end><code>{code}</code>{''.join(labels)}</instance>\r"
        for start, end, code, *labels in instances
    )
    return f"<file>\r<ALL_INSTANCES>{rows}</ALL_INSTANCES></file>"


EXPORT = tagging(
    (10, 20, "Goal", "<label><group>Team</group><text>South</text></label>"),
    (30, "40,5", "North Corner"),
    (50, 60, "GOAL MOMENTUM"),
    (70, 80, "Tiro A"),
    (90, 99, "Tiro A"),
    (9, 1, "Goal"),
    (1e308, 1e308, "Goal"),
).encode("utf-16")


def test_tagging_codes_that_are_no_kind_are_listed_and_give_no_event():
    report = read(EXPORT, teams=("North", "South"))
    assert [(e.kind, e.side, e.video_s) for e in report.matches[0].events] == [
        ("goal", "away", 15),
        ("corner", "home", 35.25),
    ]
    assert report.unmapped_codes == (("Tiro A", 2), ("GOAL MOMENTUM", 1))
    assert "Tiro A (2)" in report.warnings[0]
    assert len(report.skipped) == 2


def test_an_instance_claims_its_whole_stretch_and_is_known_again_when_it_is_trimmed():
    (claim,) = to_claims(read(tagging((-4, 30, "Goal"))).matches[0])
    assert (claim.video_s, claim.window) == (None, (0, 30))
    trimmed = read(tagging((10, 25, "Goal Home"))).matches[0]
    assert to_claims(trimmed, [claim])[0].key == claim.key


def test_a_code_may_stand_for_a_kind_that_has_no_spelling():
    report = read(tagging((1, 2, "Lateral")), codes={"lateral": Coded("throw_in", "away")})
    assert told(report.matches[0]) == ["throw_in away"]


def test_a_mapping_gives_codes_a_kind_and_side_or_sets_them_aside():
    codes = {"tiro a": "shot away", "GOAL MOMENTUM": "ignore", "Goal": "", "North Corner": "ignore"}
    report = read(EXPORT, codes=codes)
    assert (told(report.matches[0]), report.unmapped_codes) == (["shot away"] * 2, ())
    with pytest.raises(InputError, match="“Tiro A” is mapped to “dance”"):
        read(EXPORT, codes={"Tiro A": "dance"})


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "empty"),
        ("<html><title>North 0-0 South</title><p>Nine 23'</p></html>", "a page with no match report"),
        ("<!DOCTYPE html><title>Just a moment...</title>", "turning a visitor away"),
        ('<html><link href="https://www.flashscore.com/match/1">', "mobile site"),
        ('<html><div class="scorebox"><strong><a href="/teams/1">North</a></strong>', "no match report"),
        ('<div class="scorebox">' + "<div>" * 600, "nested more than 500"),
        (tagging((1, 2, "Goal"))[:-10], "XML cannot be read"),
        ('<!DOCTYPE file [<!ENTITY a "Goal">]>' + tagging((1, 2, "&a;")), "XML cannot be read"),
        (tagging(), "no instances"),
        ("Nine 23'\n" * 12_000, "over the 100,000 characters"),
        (b"%PDF-1.7", "PDF"),
        (bytes(range(256)) * 8, "not text"),
        (bytes(MAX_BYTES + 1), "over 20 MB"),
    ],
    ids=lambda value: "",
)
def test_a_file_that_is_no_report_is_refused_with_the_cause(content, cause):
    with pytest.raises(InputError, match=f"^report: .*{cause}"):
        read(content)
