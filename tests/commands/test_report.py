import json

from tests.tools import touchline

TABLE = "minute,event,team,player\n38,own goal,South,Four\n45+1,yellow,North,\nlate,goal,North,Nine\n"


def test_json_has_a_line_for_each_report_and_a_bad_one_does_not_stop_the_rest(tmp_path):
    (tmp_path / "game.csv").write_text(TABLE)
    (tmp_path / "scorers.txt").write_text("North 1-0 South\nNine 23' (pen)")
    done = touchline(
        "report",
        "game.csv",
        "absent.csv",
        "scorers.txt",
        "--json",
        "--home",
        "North",
        "--away",
        "South",
        cwd=tmp_path,
    )
    table, text = map(json.loads, done.stdout.splitlines())
    assert (done.returncode, done.stderr) == (2, "Error: absent.csv: No such file or directory.\n")
    assert (table["file"], table["skipped"][0]["line"]) == ("game.csv", 4)
    assert [
        [event[key] for key in ("kind", "minute", "added", "side", "player", "detail")]
        for event in table["matches"][0]["events"]
    ] == [
        ["goal", 38, 0, "away", "Four", "own_goal"],
        ["yellow", 45, 1, "home", None, None],
    ]
    assert [text["matches"][0][key] for key in ("home", "away", "score")] == ["North", "South", [1, 0]]


def test_people_see_the_events_the_warnings_and_what_was_left_out(tmp_path):
    (tmp_path / "game.csv").write_text(TABLE)
    done = touchline("report", "game.csv", cwd=tmp_path)
    assert done.returncode == 0
    assert "      38'  Own goal     South  Four\n    45+1'  Yellow card  North\n" in done.stdout
    assert "nothing says who is at home" in done.stdout
    assert "Line 4: “late, goal, North, Nine” was left out" in done.stdout


def test_codes_are_mapped_on_the_command_line(tmp_path):
    instance = "<instance><start>10</start><end>20</end><code>A=1</code></instance>"
    (tmp_path / "tags.xml").write_text(f"<file><ALL_INSTANCES>{instance}</ALL_INSTANCES></file>")
    done = touchline("report", tmp_path / "tags.xml", "--code", "A=1=goal away")
    assert "00:15  Goal  Away" in done.stdout


def test_an_address_goes_to_the_fetcher():
    done = touchline("report", "gopher://")
    assert (done.returncode, done.stdout) == (2, "")
    assert "not a web address" in done.stderr
