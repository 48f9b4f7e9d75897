"""The graphics that open and close a replay."""

import math
import random
from dataclasses import dataclass, replace

import cv2
import numpy as np

from workers.synthetic.paint import WHITE, Colour, disc, hue, ink_on, polygon, vivid, write
from workers.video.frames import Pixels

_SHAPES = ("bands", "badge", "shutters", "iris", "tiles")


@dataclass(frozen=True)
class Wipe:
    shape: str
    duration_s: float
    colours: tuple[Colour, Colour, Colour]
    opacity: float
    reach: float  # below 1, it never fills the frame
    points: int  # of its emblem
    slant: float
    letters: str
    backwards: bool = False

    def draw(self, before: Pixels, after: Pixels, progress: float) -> Pixels:
        """The frame at `progress`, from 0 to 1; the shots change under the graphic, half-way."""
        hidden = self.opacity == 1 and self.reach == 1
        mix = float(progress >= 0.5) if hidden else min(1, max(0, 0.5 + (progress - 0.5) * 4))
        under = cv2.addWeighted(before, 1 - mix, after, mix, 0)
        canvas = np.array(under)
        # Some of it shows on the first frame and on the last, so that the truth is what a viewer sees.
        progress = 0.08 + 0.84 * (1 - progress if self.backwards else progress)
        getattr(self, f"_{self.shape}")(canvas, progress, math.sin(math.pi * progress) * self.reach)
        return np.asarray(cv2.addWeighted(canvas, self.opacity, under, 1 - self.opacity, 0))

    def _emblem(self, canvas: Pixels, x: float, radius: float, turn: float) -> None:
        y = len(canvas) / 2
        angles = np.linspace(0, 2 * np.pi, 2 * self.points, endpoint=False) + turn
        star = np.column_stack([np.cos(angles), np.sin(angles)]) * np.resize([1, 0.7], len(angles))[:, None]
        polygon(canvas, star * radius + (x, y), self.colours[2])
        disc(canvas, x, y, 0.55 * radius, self.colours[1])
        write(canvas, self.letters, "sans 800", 0.36 * radius, ink_on(self.colours[1]), x, y)

    def _bands(self, canvas: Pixels, progress: float, swell: float) -> None:
        height, width = canvas.shape[:2]
        x, lean = width * (0.5 + (progress - 0.5) * (1 + 1.5 * self.reach**2)), self.slant * height
        for share, colour in ((1, self.colours[2]), (0.92, self.colours[1]), (0.7, self.colours[0])):
            half = 0.7 * width * share * self.reach**2
            band = [
                (x - half + lean, 0),
                (x + half + lean, 0),
                (x + half - lean, height),
                (x - half - lean, height),
            ]
            polygon(canvas, band, colour)
        self._emblem(canvas, x, 0.3 * height, 0)

    def _badge(self, canvas: Pixels, progress: float, swell: float) -> None:
        height, width = canvas.shape[:2]
        radius = 0.1 * height + 0.55 * math.hypot(width, height) * swell**2
        disc(canvas, width / 2, height / 2, radius, self.colours[0])
        self._emblem(canvas, width / 2, 0.7 * radius, 8 * self.slant * progress)

    def _shutters(self, canvas: Pixels, progress: float, swell: float) -> None:
        height, width = canvas.shape[:2]
        for index in range(self.points):
            top, bottom = height * index / self.points, height * (index + self.reach) / self.points
            left = width * (2.3 * (progress - 0.5) * (-1) ** index - 0.15)
            right = left + 1.3 * width
            polygon(
                canvas, [(left, top), (right, top), (right, bottom), (left, bottom)], self.colours[index % 2]
            )
        self._emblem(canvas, width / 2, 0.35 * height * swell, 0)

    def _iris(self, canvas: Pixels, progress: float, swell: float) -> None:
        height, width = canvas.shape[:2]
        corner = math.hypot(width, height) / 2
        for ring, colour in enumerate(self.colours):
            outer = corner * (2.1 * progress - 0.08 * ring)
            inner = max(0, corner * (2.1 * progress - 1.1 * self.reach**2))
            if outer > inner:
                centre, radius = (width // 2, height // 2), round((outer + inner) / 2)
                cv2.circle(canvas, centre, radius, colour, max(1, round(outer - inner)), cv2.LINE_AA)
        self._emblem(canvas, width / 2, 0.35 * height * swell, self.slant * progress)

    def _tiles(self, canvas: Pixels, progress: float, swell: float) -> None:
        height, width = canvas.shape[:2]
        step = height / (self.points - 2)
        diamond = np.array([(1, 0), (0, 1), (-1, 0), (0, -1)]) * step
        for column, x in enumerate(np.arange(0, width + step, step)):
            size = max(0, swell * 1.15 - 0.6 * abs(x / width - progress) * (1 - swell))
            for row, y in enumerate(np.arange(0, height + step, step)):
                polygon(canvas, diamond * size * self.reach + (x, y), self.colours[(row + column) % 2])
        self._emblem(canvas, width / 2, 0.35 * height * swell, 0)


def choose_wipes(seed: int) -> tuple[Wipe, Wipe]:
    """A broadcaster's opening and closing wipes."""
    chooser = random.Random(f"wipes {seed}")
    opening = Wipe(
        shape=chooser.choice(_SHAPES),
        duration_s=chooser.uniform(*chooser.choices([(0.08, 0.3), (0.4, 1.2), (1.2, 2)], [1, 4, 1])[0]),
        colours=(hue(chooser.random(), 0.8, chooser.uniform(0.2, 0.8)), vivid(chooser), WHITE),
        opacity=chooser.choice([1, 1, chooser.uniform(0.55, 0.9)]),
        reach=chooser.choice([1, 1, chooser.uniform(0.6, 0.85)]),
        points=chooser.randint(5, 9),
        slant=chooser.uniform(-0.3, 0.3),
        letters="".join(chooser.sample("CFLPSTV", 2)),
    )
    other = replace(opening, shape=chooser.choice(_SHAPES), duration_s=max(0.08, 0.8 * opening.duration_s))
    return opening, chooser.choice([opening, opening, replace(opening, backwards=True), other])
