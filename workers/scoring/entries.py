"""One game's entries, from JSON to columns.

A clean SoccerNet file is decoded against a schema and checked as arrays. Any other is gone through
entry by entry, to say what is wrong with it and to read it as the official evaluator would.
"""

import codecs
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache
from operator import attrgetter
from typing import Any

import msgspec
import numpy as np

from workers.scoring.archive import BadFile, parse_json
from workers.scoring.classes import V1, Classes, class_index, family, squeezed, suggest_class
from workers.scoring.problems import Findings, Problem, quoted
from workers.scoring.spots import HALF_MS, Columns

UNSHOWN = "not shown"
_UNSHOWN_MISSPELT = {"notshown", "unshown", "notvisible", "invisible", "hidden", "false"}
_CLOCK = re.compile(r"\s*(\d{1,3})\s*-\s*(\d{1,4}):(\d{1,2})\s*")
_MAX_POSITION_MS = 2**50  # far past any half, and safe in the arithmetic of arrays
_FORMS = {
    "label": "Give a class name.",
    "half": "Give 1 or 2.",
    "position": "Give whole milliseconds from the start of the half, such as 754000.",
    "confidence": "Give a number from 0 to 1.",
    "gameTime": 'Write it as "1 - 12:34": the half, then minutes and seconds.',
}
_suggest_class = lru_cache(maxsize=256)(suggest_class)


class _Prediction(msgspec.Struct, gc=False):
    label: str
    half: int
    position: int
    confidence: float


class _Annotation(msgspec.Struct, gc=False):
    label: str
    gameTime: str
    position: int
    visibility: str = "visible"


class _Predictions(msgspec.Struct):
    predictions: list[_Prediction]


class _Annotations(msgspec.Struct):
    annotations: list[_Annotation]


_decode_predictions = msgspec.json.Decoder(_Predictions, strict=False).decode
_decode_annotations = msgspec.json.Decoder(_Annotations, strict=False).decode


class _Unusable(Exception):
    """A field is missing or of the wrong type; the arguments are its name and the cause."""


class EntryReader:
    """Reads the games of one source, and reports their problems to `findings`."""

    def __init__(self, classes: Classes, findings: Findings, *, labels: bool) -> None:
        self.classes = classes
        self.findings = findings
        self.labels = labels
        self.left_out: set[str] = set()  # names met that are published classes, but not among those chosen
        self._index = {name: number for number, name in enumerate(classes)}
        self._not_chosen = set(family(classes)) - set(classes)
        self._place: tuple[str, int] = ("", 0)

    def read_file(self, game: str, data: bytes) -> Columns:
        with suppress(ValueError, KeyError, OverflowError, RecursionError, msgspec.DecodeError):
            if clean := self._read_clean(data.removeprefix(codecs.BOM_UTF8)):
                return clean
        key, other = ("annotations", "predictions") if self.labels else ("predictions", "annotations")
        document = parse_json(data)
        if not isinstance(document, dict) or not isinstance(document.get(key), list):
            swapped = isinstance(document, dict) and other in document
            fix = f'It has "{other}": were labels and predictions swapped?' if swapped else ""
            raise BadFile(f'The file has no list "{key}".', fix or f'Write it as {{"{key}": [...]}}.')
        return self.read_entries(game, document[key])

    def read_entries(self, game: str, entries: Iterable[object]) -> Columns:
        rows = []
        for number, entry in enumerate(entries, 1):
            self._place = game, number
            try:
                if row := self._read_entry(entry):
                    rows.append(row)
            except _Unusable as fault:
                field, cause = fault.args
                problem = Problem(game, number, cause, _FORMS[field])
                self.findings.unreadable(f'missing or unreadable "{field}"', problem)
        return Columns(*map(np.array, zip(*rows, strict=True)))

    def _read_clean(self, data: bytes) -> Columns | None:
        entries: Any
        entries = (
            _decode_annotations(data).annotations if self.labels else _decode_predictions(data).predictions
        )

        def column(field: str, dtype: type, meaning: dict | None = None) -> np.ndarray:
            values = map(attrgetter(field), entries)
            return np.fromiter(map(meaning.__getitem__, values) if meaning else values, dtype, len(entries))

        if self.labels:
            halves = {"1 - ": 1, "2 - ": 2}
            half = np.array([halves[entry.gameTime[:4]] for entry in entries], np.int64)
            visible = column("visibility", np.bool_, {"visible": True, UNSHOWN: False})
            confidence = np.ones(len(entries))
        else:
            half, confidence = column("half", np.int64), column("confidence", np.float64)
            visible = np.ones(len(entries), np.bool_)
        position_ms = column("position", np.int64)
        valid = (half >= 1) & (half <= 2) & (confidence >= 0) & (confidence <= 1)
        if not (valid & (position_ms >= 0) & (position_ms < HALF_MS)).all():
            return None
        return Columns(half, position_ms, column("label", np.int64, self._index), confidence, visible)

    def _read_entry(self, entry: object) -> tuple[int, int, int, float, bool] | None:
        if not isinstance(entry, dict):
            raise _Unusable("label", f"The entry is {quoted(entry)}, not an object with fields.")
        label = self._label(_field(entry, "label", lambda name: name))
        if self.labels and "gameTime" in entry:
            half, position_ms = self._clock(entry)
        elif self.labels and "half" not in entry:
            raise _Unusable("gameTime", 'The entry has no "gameTime".')
        else:
            half, position_ms = _field(entry, "half", _whole), _field(entry, "position", _whole)
            if isinstance(entry["half"], float) and entry["half"] != half:
                self._misread("other halves", f"The half is {entry['half']}.", _FORMS["half"])
        if half not in (1, 2):
            fix = "Only halves 1 and 2 are scored: correct it, or remove the entry."
            self._misread("other halves", f"The half is {quoted(half)}.", fix)
        self._check_position(position_ms)
        if label is None or half not in (1, 2):
            return None
        position_ms = max(-_MAX_POSITION_MS, min(position_ms, _MAX_POSITION_MS))
        if self.labels:
            return half, position_ms, label, 1.0, self._visible(entry.get("visibility"))
        return half, position_ms, label, self._confidence(entry), True

    def _label(self, name: object) -> int | None:
        index = class_index(name, self.classes, in_labels=self.labels)
        if index is not None:
            return index
        if isinstance(name, str) and name in self._not_chosen:
            self.left_out.add(name)
            return None
        fix = _suggest_class(quoted(name), self.classes)
        report = self.findings.unreadable if self.classes == V1 and not self.labels else self.findings.misread
        report("unknown labels", Problem(*self._place, f"{quoted(name)} is not a class.", fix))
        return None

    def _clock(self, entry: dict) -> tuple[int, int]:
        """The half and position of a label. The official reading takes characters by their place."""
        text = _field(entry, "gameTime", str)
        meant = None
        if match := _CLOCK.fullmatch(text):
            meant = int(match[1]), 1000 * (60 * int(match[2]) + int(match[3]))
        try:
            official = int(text[:1]), 1000 * (60 * int(text[-5:-3]) + int(text[-2:]))
        except ValueError:
            if not meant:
                raise _Unusable("gameTime", f'"gameTime" is {quoted(text)}.') from None
            official = meant
        if "position" in entry:
            position_ms = _field(entry, "position", _whole)
            official, meant = (official[0], position_ms), ((meant or official)[0], position_ms)
        if meant != official:
            cause = f"{quoted(text)} would be read as half {official[0]}, {official[1] // 1000} s."
            self._misread("misread clocks", cause, 'Write it as "1 - 12:34"; past minute 99 add "position".')
        return official

    def _check_position(self, position_ms: int) -> None:
        if position_ms < 0:
            fix = "Count milliseconds from the start of the half, and write 0 for anything earlier."
            self._misread("negative times", f"The position is {quoted(position_ms)} ms.", fix)
        elif position_ms >= HALF_MS:
            cause = f"The position, {quoted(position_ms)} ms, is past the 120 minutes that a half can last."
            self._misread("times past the half", cause, _FORMS["position"])

    def _confidence(self, entry: dict) -> float:
        confidence = _field(entry, "confidence", lambda value: float("nan" if value is None else value))
        if not 0 <= confidence <= 1:
            fix = "Give a probability from 0 to 1: apply a sigmoid to logits, or divide percentages by 100."
            self._misread("confidences outside 0–1", f"The confidence is {quoted(entry['confidence'])}.", fix)
        return confidence

    def _visible(self, visibility: object) -> bool:
        if visibility not in (None, UNSHOWN, "visible") and squeezed(visibility) in _UNSHOWN_MISSPELT:
            cause = f"The visibility {quoted(visibility)} would count as visible."
            self._misread("misspelt visibilities", cause, f'Write "{UNSHOWN}".')
        return visibility != UNSHOWN

    def _misread(self, kind: str, cause: str, fix: str) -> None:
        self.findings.misread(kind, Problem(*self._place, cause, fix))


def _field(entry: dict, name: str, convert: Callable[[Any], Any]) -> Any:
    if name not in entry:
        raise _Unusable(name, f'The entry has no "{name}".')
    try:
        return convert(entry[name])
    except (ValueError, TypeError, OverflowError):
        raise _Unusable(name, f'"{name}" is {quoted(entry[name])}.') from None


def _whole(value: Any) -> int:
    """A number cut to a whole one; a string has to spell a whole number, though "1500.0" will do."""
    try:
        return int(value)
    except ValueError:
        if not float(value).is_integer():
            raise
        return int(float(value))
