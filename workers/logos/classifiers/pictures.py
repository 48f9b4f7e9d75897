"""Reads training frames that a person gathered: a zip or folder with `logo/` and `background/` in it."""

import re
import zipfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from io import FileIO
from itertools import groupby, pairwise
from pathlib import Path, PurePosixPath
from statistics import median
from typing import IO, NamedTuple

import numpy as np
from PIL import Image, ImageOps

from workers.errors import InputError
from workers.logos.classifiers.examples import MAX_FRAMES, MIN_GROUPS, Examples
from workers.progress import Progress, no_progress
from workers.video.frames import Pixels, Size

MAX_PICTURE_BYTES = 64 * 2**20  # an uncompressed 4K frame takes 24 MB
MAX_PICTURE_PIXELS = 7680 * 4320
MAX_TOTAL_BYTES = 16 * 2**30
MAX_CRESTS = 200

_FORMATS = ("PNG", "JPEG", "WEBP", "BMP", "TIFF")
_CLASSES = {name + plural: name for name in ("logo", "background", "crest") for plural in ("", "s")}
_CLUTTER = re.compile(r"(^|/)(\.|__MACOSX/)|(Thumbs\.db|\.(ini|txt|md|csv|json))$", re.IGNORECASE)
_LAST_NUMBER = re.compile(r"(.*?)([0-9]{1,18})([^0-9]*)", re.DOTALL)

_SKIP_STEPS = 5  # frame numbers that jump by more than this many usual steps begin another wipe
_BLOCKS = 5  # pictures whose names tell no wipes apart are cut into this many runs,
_SEAM_FRAMES = 2  # and this many are left out on either side of each cut, where there are enough
_UNGROUPED_NOTE = (
    "The names of the logo pictures do not tell wipes apart, so one wipe may have been both trained and "
    "tested on, and the figures may be too high. Give each wipe a folder of its own."
)


class _File(NamedTuple):
    name: PurePosixPath
    size_bytes: int
    open: Callable[[], IO[bytes]]


def examples_from_pictures(
    path: Path, size: Size, progress: Progress = no_progress, *, name: str = ""
) -> Examples:
    """Messages call the zip or folder `name`, if given. Nothing is unpacked to disk."""
    name = name or str(path)
    with _files(path, name) as files:
        classes = _by_class(files, name)
        _check_limits(classes, name)
        total, done = sum(map(len, classes.values())), 0

        def read(file: _File, shrink: Callable[[Image.Image, Size], Image.Image]) -> Pixels:
            nonlocal done
            progress(done / total)
            done += 1
            with _picture(file, name) as picture:
                return np.asarray(shrink(picture, size))

        def read_groups(groups: list[list[_File]]) -> tuple[Pixels, ...]:
            return tuple(np.stack([read(file, _as_frame) for file in group]) for group in groups)

        wipes = _sequences(classes["logo"])
        stretches = _sequences(classes["background"])
        return Examples(
            logo=read_groups(wipes or _blocks(classes["logo"])),
            background=read_groups(stretches or _blocks(classes["background"])),
            crests=tuple(read(file, _as_crest) for file in classes["crest"]),
            notes=(_UNGROUPED_NOTE,) if classes["logo"] and not wipes else (),
        )


@contextmanager
def _files(path: Path, name: str) -> Iterator[list[_File]]:
    if path.is_dir():
        yield [
            _File(
                PurePosixPath(file.relative_to(path).as_posix()),
                file.stat().st_size,
                partial(FileIO, file),
            )
            for file in path.rglob("*")
            if file.is_file()
        ]
        return
    try:
        archive = zipfile.ZipFile(path)
    except (OSError, ValueError, NotImplementedError, zipfile.BadZipFile) as error:
        raise InputError(f"{name} is not a folder or a whole zip file. Give one of these.") from error
    with archive:
        # Windows PowerShell writes names with backslashes.
        names = {entry: entry.filename.replace("\\", "/") for entry in archive.infolist()}
        yield [
            _File(PurePosixPath(inner), entry.file_size, partial(archive.open, entry))
            for entry, inner in names.items()
            if not inner.endswith("/")
        ]


def _by_class(files: Sequence[_File], name: str) -> dict[str, list[_File]]:
    """The innermost folder that bears a class's name decides; files come in the order of their numbers."""
    classes = defaultdict(list)
    for file in sorted(files, key=_series_and_number):
        named = [_CLASSES[part] for part in map(str.lower, file.name.parent.parts) if part in _CLASSES]
        if named and not _CLUTTER.search(str(file.name)):
            classes[named[-1]].append(file)
    if not classes:
        raise InputError(
            f"{name} has no pictures in folders called logo and background. Sort them into these."
        )
    return classes


def _check_limits(classes: dict[str, list[_File]], name: str) -> None:
    files = [file for members in classes.values() for file in members]
    if len(files) > MAX_FRAMES:
        raise InputError(f"{name} holds {len(files):,} pictures. Give at most {MAX_FRAMES:,}.")
    if len(classes["crest"]) > MAX_CRESTS:
        raise InputError(f"{name} holds {len(classes['crest']):,} crests. Give at most {MAX_CRESTS}.")
    if sum(file.size_bytes for file in files) > MAX_TOTAL_BYTES:
        raise InputError(
            f"{name} holds over {MAX_TOTAL_BYTES >> 30} GB of pictures. Give fewer or smaller ones."
        )
    for file in files:
        if file.size_bytes > MAX_PICTURE_BYTES:
            raise InputError(
                f"{name}: {file.name} is over {MAX_PICTURE_BYTES >> 20} MB. Shrink or remove it."
            )


def _series_and_number(file: _File) -> tuple[str, int]:
    """`logo/a_0012.png` is number 12 of the series `logo/a_`."""
    if numbered := _LAST_NUMBER.fullmatch(file.name.stem):
        return f"{file.name.parent}/{numbered[1]}", int(numbered[2])
    return f"{file.name.parent}/{file.name.stem}", 0


def _sequences(files: Sequence[_File]) -> list[list[_File]]:
    """The files in runs of one series and close numbers; none if their names do not show such runs."""
    runs: list[list[_File]] = []
    for _, members in groupby(files, key=lambda file: _series_and_number(file)[0]):
        series = list(members)
        steps = [later - earlier for earlier, later in pairwise(_series_and_number(f)[1] for f in series)]
        longest_step = _SKIP_STEPS * max(1, median(steps or [1]))
        starts = [index for index, step in enumerate(steps, 1) if step > longest_step]
        runs += [series[start:stop] for start, stop in pairwise([0, *starts, len(series)])]
    if len(runs) >= MIN_GROUPS and median(map(len, runs)) > 1:
        return runs
    folders = defaultdict(list)
    for file in files:
        folders[file.name.parent].append(file)
    return list(folders.values()) if len(folders) >= MIN_GROUPS else []


def _blocks(files: Sequence[_File]) -> list[list[_File]]:
    seam = _SEAM_FRAMES if len(files) >= _BLOCKS * 4 * _SEAM_FRAMES else 0
    edges = [len(files) * block // _BLOCKS for block in range(_BLOCKS + 1)]
    return [list(files[start + seam : stop - seam]) for start, stop in pairwise(edges) if stop > start]


@contextmanager
def _picture(file: _File, name: str) -> Iterator[Image.Image]:
    too_large = InputError(f"{name}: {file.name} is larger than an 8K frame. Shrink or remove it.")
    try:
        with file.open() as stream, Image.open(stream, formats=_FORMATS) as picture:
            if picture.width * picture.height > MAX_PICTURE_PIXELS:
                raise too_large
            yield picture
    except Image.DecompressionBombError as error:
        raise too_large from error
    except RuntimeError as error:
        raise InputError(f"{name} is encrypted or packed in a rare way. Make a plain zip file.") from error
    except (OSError, ValueError, SyntaxError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{name}: {file.name} is damaged or not a {', '.join(_FORMATS)} picture. Convert or remove it."
        ) from error


def _as_frame(picture: Image.Image, size: Size) -> Image.Image:
    picture.draft(None, size)  # a JPEG then decodes at up to an eighth of its size
    if picture.mode == "I;16":  # `convert` would clip its values, not scale them
        picture = picture.point(lambda value: value / 257)
    return ImageOps.exif_transpose(picture).convert("RGB").resize(size, Image.Resampling.BOX)


def _as_crest(picture: Image.Image, size: Size) -> Image.Image:
    return ImageOps.contain(ImageOps.exif_transpose(picture).convert("RGBA"), size)
