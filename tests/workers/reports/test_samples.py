"""Real reports against their model-labelled events."""

import json
from collections import Counter
from functools import cache

import pytest

from tests.samples import sample
from workers.errors import InputError
from workers.reports.claims import pick_match
from workers.reports.reader import read_report_file

SOURCES = ["espn", "fotmob", "fbref", "wikipedia", "openfootball", "openligadb", "statsbomb"]
SOURCES += ["flashscore_feed", "flashscore_mobi", "flashscore_commentary"]


def labelled(*sources):
    entries = [
        e
        for e in json.loads(sample("reports/expected.json").read_text("utf-8")).values()
        if e["source"] in sources
    ]
    assert entries
    return entries


@cache
def report_of(file):
    return read_report_file(sample(f"reports/{file}"))


@pytest.mark.parametrize("source", SOURCES)
def test_real_reports_give_exactly_their_events(source):
    for entry in labelled(source):
        match = pick_match(report_of(entry["file"]), (entry["home"] or "", entry["away"] or ""))
        assert (match.home or None, match.away or None) == (entry["home"], entry["away"])
        assert [list(pair) if pair else None for pair in (match.score, match.shootout)] == [
            entry["score"],
            entry.get("shootout"),
        ]
        assert (match.finished is not False) == entry.get("finished", True)
        assert (match.goals_match_score is not False) == entry.get("goals_match_score", True)
        assert len(match.commentary) == entry.get("commentary_lines", len(match.commentary))
        timed = (
            any("period" in event for event in entry["events"]),
            any("clock_seconds" in e for e in entry["events"]),
        )
        assert Counter(
            (
                e.kind,
                e.minute,
                e.added,
                e.side,
                e.player,
                e.detail,
                e.player_out,
                e.staff,
                timed[0] and e.period,
                timed[1] and e.clock_s,
            )
            for e in match.events
        ) == Counter(
            (
                *(e[key] for key in ("kind", "minute", "added", "side")),
                (e["player"] or "").strip(),
                e["detail"],
                e.get("player_out", ""),
                e.get("staff", False),
                timed[0] and e.get("period"),
                timed[1] and e.get("clock_seconds"),
            )
            for e in entry["events"]
        ), entry["file"]


def test_real_tagging_exports_give_every_instance():
    for entry in labelled("sportscode", "nacsport"):
        tags = report_of(entry["file"]).tags
        assert len(tags) == entry["instance_count"]
        assert len({tag.code for tag in tags}) == entry["distinct_codes"]
        assert sum(len(tag.labels) for tag in tags) == entry["label_count"]
        assert {"code": tags[0].code, "start": tags[0].start_s, "end": tags[0].end_s} == entry[
            "first_instance"
        ]


def test_real_files_of_other_sources_are_refused_by_name():
    for entry in labelled("sofascore", "football-data.org"):
        with pytest.raises(InputError, match=f"(?i)json: .*{entry['source']}"):
            report_of(entry["file"])
