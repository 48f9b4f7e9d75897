"""The baseline: game synchronisation as in section 4.2 of SoccerNet (Giancola et al., 2018).

The deviation of each pixel over 200 random frames gives candidates for the clock, Tesseract reads them in
every one of those frames, and RANSAC fits the readings. It reads no score. The paper gives no thresholds,
so those here are ours.
"""

import os
import re
import shutil
import tempfile
from pathlib import Path

import cv2
import numpy as np
import pytesseract

from workers.errors import InputError
from workers.progress import Progress
from workers.scoreboard.boxes import cut, grown, size_of
from workers.scoreboard.fit import Reading, fit_clock
from workers.scoreboard.result import ClockSpan, Scoreboard
from workers.video.frames import Box, FrameSource, Pixels, Size

FRAMES = 200
_GRID = 640, 360
_CANDIDATES = 8
_TRIAL_FRAMES = 6  # a candidate that shows no time in this many frames is not read in the others
_TEXT_HEIGHT = 48
_TIME = re.compile(r"(?<!\d)(\d{1,3}) ?: ?([0-5]\d)(?!\d)")


def read_as_the_paper(source: FrameSource, progress: Progress) -> Scoreboard:
    _require_tesseract()
    count = min(FRAMES, len(source.frame_times_s))
    times_s = np.sort(np.random.default_rng(0).choice(source.frame_times_s, count, replace=False)).tolist()
    grays = []
    for frame in source.frames_at(times_s):
        grays.append(frame.gray(_GRID))
        progress(0.3 * len(grays) / count)
    candidates = _candidates(np.stack(grays), frame.size)
    trial = source.frames_at(times_s[:: -(-count // _TRIAL_FRAMES)])
    tried = _times_in([frame.crop(box) for frame in trial for box in candidates])
    hits = [len(set(tried[index :: len(candidates)]) - {None}) for index in range(len(candidates))]
    if not any(hits):
        return Scoreboard()
    box, crops = candidates[int(np.argmax(hits))], []
    for frame in source.frames_at(times_s):
        crops.append(frame.crop(box))
        progress(0.4 + 0.4 * len(crops) / count)
    readings = zip(times_s, _times_in(crops), strict=True)
    return Scoreboard(
        tuple(fit_clock(Reading(at_s, shown_s) for at_s, shown_s in readings if shown_s is not None))
    )


def read_picture_as_the_paper(rgb: Pixels) -> Scoreboard:
    """One picture has no deviation, so every line of text in it is a candidate."""
    _require_tesseract()
    gray = cv2.resize(cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY), _GRID, interpolation=cv2.INTER_AREA)
    for shown_s in _times_in(
        [cut(rgb, box) for box in _candidates(np.array([gray], np.uint8), size_of(rgb))]
    ):
        if shown_s is not None:
            return Scoreboard((ClockSpan(0.0, 0.0, float(shown_s)),))
    return Scoreboard()


def _require_tesseract() -> None:
    if not shutil.which(pytesseract.pytesseract.tesseract_cmd):
        raise InputError(
            "The paper's method needs the program tesseract, which is not installed. "
            "Install it (on Debian: apt install tesseract-ocr), or use the default method."
        )
    os.environ.setdefault("OMP_THREAD_LIMIT", "1")  # its threads only spin on crops this small


def _candidates(grays: Pixels, size: Size) -> list[Box]:
    """Lines of sharp edges in the typical frame whose pixels deviate least, best first."""
    typical = np.median(grays, axis=0).astype(np.float32)
    deviation = sum(np.abs(gray - typical) for gray in grays) / len(grays)
    edges = np.abs(cv2.Sobel(typical, cv2.CV_32F, 1, 0)) / (
        1 + deviation / max(1, float(np.median(deviation)))
    )
    strokes = (edges > 0.25 * np.percentile(edges, 99.95)).view(np.uint8)
    lines = cv2.morphologyEx(strokes, cv2.MORPH_CLOSE, np.ones((1, 7), np.uint8))
    lines = cv2.morphologyEx(lines, cv2.MORPH_OPEN, np.ones((4, 12), np.uint8))
    across, down = size[0] / _GRID[0], size[1] / _GRID[1]
    ranked = []
    for x, y, w, h, _ in cv2.connectedComponentsWithStats(lines)[2][1:].tolist():
        if h <= 30:
            box = Box(round(x * across), round(y * down), round((x + w) * across), round((y + h) * down))
            ranked.append((-edges[y : y + h, x : x + w].mean(), grown(box, 7 * across, 2 * down, size)))
    return [box for _, box in sorted(ranked)[:_CANDIDATES]]


def _times_in(crops: list[Pixels]) -> list[int | None]:
    """Each crop is a page of one file, because starting Tesseract costs ten times as much as a page."""
    if not crops:
        return []
    with tempfile.TemporaryDirectory() as folder:
        pages = str(Path(folder) / "crops.tiff")
        cv2.imwritemulti(pages, [_page(crop) for crop in crops])
        texts = pytesseract.image_to_string(pages, config="--psm 7").split("\f")
    times = map(_TIME.search, texts[: len(crops)])
    return [int(time[1]) * 60 + int(time[2]) if time else None for time in times]


def _page(rgb: Pixels) -> Pixels:
    """Dark on light, at a size that Tesseract reads well."""
    zoom = _TEXT_HEIGHT / len(rgb)
    gray = cv2.cvtColor(rgb, cv2.COLOR_RGB2GRAY)
    gray = np.asarray(cv2.resize(gray, None, fx=zoom, fy=zoom, interpolation=cv2.INTER_CUBIC), np.uint8)
    return 255 - gray if np.median(gray) < 128 else gray
