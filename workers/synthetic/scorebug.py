"""The scorebug: each broadcaster's is different."""

import random
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from workers.synthetic.paint import BLACK, FONTS, WHITE, Colour, blend, disc, hue, ink_on, lettering, write
from workers.synthetic.recipe import ClockStyle, Recipe
from workers.video.frames import Box, Pixels

_LAYOUTS = ("clock_first", "clock_last", "clock_above", "clock_below", "stacked", "scores_outside")
_MIN_TEXT_PX = 7  # real 224p scorebugs go down to about this


class Display(NamedTuple):
    """What the scorebug says, in screen order."""

    teams: tuple[str, str]
    score: tuple[int, int]
    clock_s: int
    period: int
    note: str  # added time, or a decoy


@dataclass(frozen=True)
class _Cell:
    text: str
    widest: str  # keeps the cell's width steady as the text changes
    colour: Colour
    crest: bool = False


class Scorebug:
    def __init__(self, recipe: Recipe, seed: int) -> None:
        chooser = random.Random(f"scorebug {seed}")
        clock = chooser.choices(("running", "restarting", "countdown", "added_apart"), [5, 2, 1, 2])[0]
        self.clock: ClockStyle = recipe.clock or clock  # type: ignore[assignment]
        stays = chooser.random() < 0.5
        self.in_replays = stays if recipe.scorebug_in_replays is None else recipe.scorebug_in_replays
        self.home_first = chooser.random() < 0.9
        self.shows_goal_time = chooser.random() < 0.3
        self._size = recipe.size
        self._layout = chooser.choice(_LAYOUTS)
        self._corner = chooser.choices(
            [(0, 0), (1, 0), (0.5, 0), (0, 1), (1, 1), (0.5, 1)], [6, 2, 1, 1, 1, 1]
        )[0]
        self._margin = chooser.uniform(0.03, 0.08), chooser.uniform(0.04, 0.08)
        self._font = chooser.choice(FONTS)
        self._text_px = max(_MIN_TEXT_PX, round(min(recipe.size) * chooser.uniform(0.021, 0.034)))
        self._row_px = round(self._text_px * chooser.uniform(1.7, 2.2))
        self._separator = chooser.choice(["-", " - ", " - ", "|", " x ", ":", "gap", "crest"])
        self._full_names = chooser.random() < 0.25
        self._clock_format = chooser.choice(["{:02}:{:02}", "{:02}:{:02}", "{}:{:02}"])
        marker = chooser.choice(["{}T", "{}H", "P{}"])
        self._period_format = marker if self.clock in ("restarting", "countdown") else ""
        self._aggregate = chooser.random() < 0.15
        self._time_of_day = chooser.random() < 0.2
        self._opacity = chooser.choice([255, 255, 225, 200])
        turn = chooser.random()
        palette = [hue(turn, 0.8, 0.3), WHITE, BLACK, hue(turn + 0.5, 0.6, 0.98), hue(turn, 0.9, 0.5)]
        self._team_colour, self._score_colour = chooser.sample(palette, 2)
        self._clock_colour = chooser.choice(palette)
        self._picture = lru_cache(maxsize=4)(self._paint)

    def printed(self, team: str) -> str:
        return team.upper() if self._full_names else team[:3].upper()

    def box(self, display: Display) -> Box:
        """Where it is, with the row kept for notes."""
        rows, columns = self._picture(display)[1].shape
        left, top = (
            round(margin * whole + corner * (whole * (1 - 2 * margin) - part))
            for margin, corner, whole, part in zip(
                self._margin, self._corner, self._size, (columns, rows), strict=True
            )
        )
        return Box(left, top, left + columns, top + rows)

    def draw(self, canvas: Pixels, view: Box, display: Display, video_s: float) -> None:
        place = self.box(display)
        blend(canvas, *self._picture(display), place.left - view.left, place.top - view.top)
        x = self._size[0] * (0.1 if self._corner[0] == 1 else 0.9) - view.left
        minutes = 19 * 60 + 44 + int(video_s / 60)
        text = f"{minutes // 60 % 24}:{minutes % 60:02}" if self._time_of_day else "LIVE"
        write(canvas, text, self._font, self._text_px, WHITE, x, 0.08 * self._size[1] - view.top)

    def _rows(self, display: Display) -> list[list[_Cell]]:
        widest = max(display.teams, key=len) if self._full_names else "WWW"
        first, second = (
            _Cell(self.printed(team), widest.upper(), self._team_colour) for team in display.teams
        )
        left, right = (_Cell(str(goals), "0", self._score_colour) for goals in display.score)
        if self._separator in ("gap", "crest"):
            score = [left, _Cell("", "", self._team_colour, self._separator == "crest"), right]
        else:
            text = self._separator.join(map(str, display.score))
            score = [_Cell(text, f"0{self._separator}0", self._score_colour)]
        clock = [_Cell(self._clock_format.format(*divmod(display.clock_s, 60)), "000:00", self._clock_colour)]
        if self._period_format:
            clock.insert(0, _Cell(self._period_format.format(display.period), "0H", self._team_colour))
        line = [first, *score, second]
        if self._aggregate:
            line.append(_Cell(f"({display.score[0] + 1}-{display.score[1] + 2})", "(0-0)", self._team_colour))
        return {
            "clock_first": [clock + line],
            "clock_last": [line + clock],
            "clock_above": [clock, line],
            "clock_below": [line, clock],
            "stacked": [[first, left], [second, right], clock],
            "scores_outside": [[left, first, *clock, second, right]],
        }[self._layout]

    def _width_px(self, cell: _Cell) -> int:
        if not cell.widest:
            return self._row_px if cell.crest else self._text_px // 3
        return lettering(cell.widest, self._font, self._text_px).shape[1] + self._text_px

    def _paint(self, display: Display) -> tuple[Pixels, Pixels]:
        rows = self._rows(display)
        width = max(sum(map(self._width_px, row)) for row in rows)
        rows.append([_Cell(display.note, display.note, self._score_colour)] if display.note else [])
        pixels = np.zeros((len(rows) * self._row_px, width, 3), np.uint8)
        coverage = np.zeros(pixels.shape[:2], np.uint8)
        for index, row in enumerate(rows):
            left = (width - sum(map(self._width_px, row))) // 2
            for cell in row:
                right = left + self._width_px(cell)
                area = np.s_[index * self._row_px : (index + 1) * self._row_px, max(0, left) : right]
                pixels[area], coverage[area] = cell.colour, self._opacity
                x, y = (left + right) / 2, (index + 0.5) * self._row_px
                if cell.crest:
                    disc(pixels, x, y, 0.4 * self._row_px, (215, 170, 50))
                    disc(pixels, x, y, 0.2 * self._row_px, (160, 30, 40))
                elif cell.text:
                    write(pixels, cell.text, self._font, self._text_px, ink_on(cell.colour), x, y)
                left = right
        return pixels, coverage
