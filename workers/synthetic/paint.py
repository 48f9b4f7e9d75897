"""Small drawing tools that the scenes and the graphics share."""

import colorsys
import random
from functools import cache, lru_cache

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from workers.video.frames import Pixels

Colour = tuple[int, int, int]
WHITE: Colour = (245, 245, 245)
BLACK: Colour = (16, 16, 20)

# Pillow's one face, and OpenCV's three at some of their weights.
FONTS = ("pillow 0", "pillow 1", "sans 400", "sans 600", "sans 800", "italic 600", "uni 400")


def hue(turn: float, saturation: float, value: float) -> Colour:
    red, green, blue = colorsys.hsv_to_rgb(turn % 1, saturation, value)
    return round(255 * red), round(255 * green), round(255 * blue)


def vivid(chooser: random.Random) -> Colour:
    return hue(chooser.random(), chooser.uniform(0.6, 1), chooser.uniform(0.6, 1))


def ink_on(colour: Colour) -> Colour:
    return BLACK if 0.3 * colour[0] + 0.59 * colour[1] + 0.11 * colour[2] > 135 else WHITE


_face = cache(cv2.FontFace)
_pillow_font = cache(ImageFont.load_default)


@lru_cache(maxsize=512)
def lettering(text: str, font: str, height: int) -> Pixels:
    """The coverage of a line of text whose capitals are about `height` pixels tall."""
    name, weight = font.split()
    em, baseline = 56, 56  # drawn large and shrunk, so that small text is as soft as a broadcast's
    sheet = np.zeros((72, em * (len(text) + 1)), np.uint8)
    if name == "pillow":
        image = Image.fromarray(sheet)
        pen = ImageDraw.Draw(image)
        pen.text((8, baseline), text, 255, _pillow_font(em), "ls", stroke_width=int(weight) * 1.5)
        sheet = np.asarray(image)
    else:
        cv2.putText(sheet, text, (8, baseline), (255,), _face(name), em, int(weight))
    left, _, width, _ = cv2.boundingRect(sheet)
    scale = height / (0.72 * em)
    size = max(1, round(width * scale)), round(len(sheet) * scale)
    return np.asarray(cv2.resize(sheet[:, left : left + max(1, width)], size, interpolation=cv2.INTER_AREA))


def overlap(canvas: Pixels, patch: Pixels, left: int, top: int) -> tuple[Pixels, tuple[slice, slice]]:
    """The part of the canvas that a patch covers, and the slices of the patch that lie on it."""
    x, y = max(0, left), max(0, top)
    under = canvas[y : max(0, top + patch.shape[0]), x : max(0, left + patch.shape[1])]
    return under, np.s_[y - top : y - top + under.shape[0], x - left : x - left + under.shape[1]]


def blend(canvas: Pixels, patch: Pixels, coverage: Pixels, left: int, top: int) -> None:
    under, part = overlap(canvas, patch, left, top)
    if under.size:
        weight = coverage[part] * np.float32(1 / 255)
        under[:] = cv2.blendLinear(patch[part], under, weight, 1 - weight)


def write(canvas: Pixels, text: str, font: str, height: float, colour: Colour, x: float, y: float) -> None:
    """Write text centred on (x, y)."""
    coverage = lettering(text, font, max(2, round(height)))
    patch = np.full((*coverage.shape, 3), colour, np.uint8)
    blend(canvas, patch, coverage, round(x - coverage.shape[1] / 2), round(y - coverage.shape[0] / 2))


def polygon(canvas: Pixels, points: object, colour: Colour) -> None:
    corners = np.round(np.asarray(points) * 8).astype(np.int32)
    cv2.fillPoly(canvas, [corners], colour, cv2.LINE_AA, shift=3)


def disc(canvas: Pixels, x: float, y: float, radius: float, colour: Colour) -> None:
    cv2.circle(canvas, (round(8 * x), round(8 * y)), round(8 * radius), colour, -1, cv2.LINE_AA, shift=3)
