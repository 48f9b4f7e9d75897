"""What flawless detectors would report of a generated match, so that fusion is tested with no pixels."""

from bisect import bisect_right
from dataclasses import replace
from pathlib import Path

import numpy as np

from workers.pipeline.game import GameInput
from workers.pipeline.interpretation import interpret
from workers.shots.result import Shots
from workers.spans import Span, merge
from workers.timeline.evidence import Evidence, View


class PerfectEyes:
    def __init__(self, match):
        self.match = match
        self.searched = []

    def look(self, spans):
        match, shots = self.match, self.match.truth.shots
        inside = (Span(max(0, span.start_s), min(match.duration_s, span.end_s)) for span in spans)
        self.searched = merge([*self.searched, *inside])

        def seen(spans):
            return tuple(
                Span(max(span.start_s, part.start_s), min(span.end_s, part.end_s))
                for span in spans
                for part in self.searched
                if part.overlaps(span)
            )

        cuts = tuple(cut_s for cut_s in shots.cuts if any(part.holds(cut_s) for part in self.searched))
        replays = seen(shots.replays) if match.recipe.wipes else ()
        starts_s = [take.start_s for take in match.script.takes]
        views = tuple(
            View(
                at_s, match.script.takes[bisect_right(starts_s, at_s) - 1].scene in ("wide", "reverse", "end")
            )
            for part in self.searched
            for at_s in np.arange(*part, 0.5).tolist()
        )
        loudness_db = match.crowd.level_db(np.arange(0.5, match.duration_s)) if match.recipe.sound else []
        found = Shots(cuts, seen(shots.gradual), seen(shots.logos), replays)
        return Evidence(match.duration_s, tuple(self.searched), found, views, tuple(map(float, loudness_db)))


def analysed(match, *, full_pass=False, scoreboard=None, **changes):
    truth = match.truth
    game = replace(GameInput((Path(),), period_minutes=truth.period_minutes, teams=truth.teams), **changes)
    look = PerfectEyes(match).look
    return interpret(game, scoreboard or truth.scoreboard, truth.duration_s, look, full_pass=full_pass)
