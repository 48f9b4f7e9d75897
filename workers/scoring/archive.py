"""The JSON files of a folder, a zip or a single file, read within limits and never unpacked to disk."""

import json
import os
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import IO, cast

from workers.errors import InputError
from workers.scoring.problems import printable

Source = str | os.PathLike[str] | IO[bytes]
Parts = tuple[str, ...]

# Half a million predictions for 100 games take 36 MB packed tight and 90 MB indented.
MAX_FILE_BYTES = 128 * 2**20
MAX_TOTAL_BYTES = 1024 * 2**20
MAX_ENTRIES = 20_000  # all 550 SoccerNet games, with their folders and macOS's shadow files, make 3,000
MAX_FOLDER_DEPTH = 16  # the layout needs 3
MAX_JSON_VALUES = 8_000_000  # bounds the memory of one file parsed without a schema
_ZIP_INDEX_BYTES = 8 * 2**20  # a zip ends with its index, and this much of it shows an index too long
_READ_ERRORS = (OSError, EOFError, ValueError, RuntimeError, zipfile.BadZipFile, zlib.error)

LAYOUT_HINT = "Give a folder or zip with one folder a game (<league>/<season>/<game>/), or an OSL JSON file."


class BadFile(Exception):
    """One file cannot be read; the arguments are the cause and the fix."""


@dataclass(frozen=True)
class Member:
    folder: Parts
    name: str
    size: int
    open: Callable[[], IO[bytes]]


class Archive:
    def __init__(self, name: str, members: list[Member]) -> None:
        self.name = name
        self.members = [member for member in members if member.name.lower().endswith(".json")]
        if not self.members:
            inner = next((member.name for member in members if member.name.lower().endswith(".zip")), None)
            hint = f"It holds another zip, {printable(inner)}: give that one." if inner else LAYOUT_HINT
            raise InputError(f"{name} holds no JSON file. {hint}")

    def named(self, name: str) -> list[Member]:
        return [member for member in self.members if member.name.lower() == name.lower()]

    def choose(self, usual_name: str) -> list[Member]:
        """The files of this name; failing that, all of them, if they share another."""
        members = self.named(usual_name) or self.members
        if len(names := sorted({member.name.lower() for member in members})) > 1:
            examples = printable(", ".join(names[:3]))
            raise InputError(
                f"{self.name} holds no {usual_name}, only files such as {examples}. {LAYOUT_HINT}"
            )
        self._check_size(members)
        return members

    def _check_size(self, members: list[Member]) -> None:
        """Refuse by the sizes declared, before anything is read. `read` holds each file to its word."""
        if max((member.size for member in members), default=0) > MAX_FILE_BYTES:
            limit = f"a file of more than {MAX_FILE_BYTES >> 20} MB"
        elif sum(member.size for member in members) > MAX_TOTAL_BYTES:
            limit = f"more than {MAX_TOTAL_BYTES >> 20} MB"
        else:
            return
        raise InputError(
            f"{self.name} holds {limit} once unpacked, which is the limit. "
            "Write the JSON without indentation, or leave out the least confident predictions."
        )


def read(member: Member) -> bytes:
    try:
        with member.open() as file:
            return file.read(member.size + 1)
    except _READ_ERRORS as error:
        raise BadFile(f"The file cannot be read ({printable(str(error))}).", "Pack it again.") from error


def parse_json(data: bytes) -> object:
    """As the official evaluator parses it, so NaN is allowed."""
    if sum(map(data.count, (b",", b"[", b"{"))) > MAX_JSON_VALUES:
        raise BadFile(f"The file holds more than {MAX_JSON_VALUES:,} values.", "Keep fewer predictions.")
    try:
        return json.loads(data)
    except RecursionError:
        raise BadFile("The JSON is nested too deeply.", "Write a flat list of entries.") from None
    except UnicodeDecodeError:
        raise BadFile("The file is not UTF-8 text.", "Save it as UTF-8.") from None
    except ValueError as error:
        cause = f"The file is not valid JSON ({error})." if data.strip() else "The file is empty."
        raise BadFile(cause, "Write it again with a JSON library, such as Python's json.dump.") from None


@contextmanager
def open_archive(source: Source, name: str = "") -> Iterator[Archive]:
    """`name` is what messages call the source; a path is its own name."""
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    name = printable(name or str(path or "The upload"))
    with ExitStack() as stack:
        try:
            if path and path.is_dir():
                members = _folder_members(path, name)
            else:
                file = stack.enter_context(path.open("rb")) if path else cast(IO[bytes], source)
                members = _file_members(file, name)
        except OSError as error:
            raise InputError(f"{name} cannot be read: {error.strerror or error}.") from error
        yield Archive(name, members)


def _is_clutter(part: str) -> bool:
    return part == "__MACOSX" or (part.startswith(".") and part != "..")


def _folder_members(root: Path, name: str) -> list[Member]:
    members, seen = [], set()
    for folder, folders, files in os.walk(root, followlinks=True):  # data sets are often linked together
        parts = Path(folder).relative_to(root).parts
        real = Path(folder).resolve()
        if real in seen:
            folders.clear()
            continue
        seen.add(real)
        _check_shape(name, len(seen), len(parts))
        folders[:] = sorted(part for part in folders if not _is_clutter(part))
        for file in sorted(files):
            path = Path(folder, file)
            if file.lower().endswith((".json", ".zip")) and not _is_clutter(file) and path.is_file():
                members.append(Member(parts, file, path.stat().st_size, partial(_open_path, path)))
    return members


def _open_path(path: Path) -> IO[bytes]:
    return path.open("rb")


def _file_members(file: IO[bytes], name: str) -> list[Member]:
    size = file.seek(0, os.SEEK_END)
    file.seek(0)
    if file.read(2) != b"PK":
        if not name.lower().endswith(".json"):
            raise InputError(f"{name} is {'not a zip or a .json file' if size else 'empty'}. {LAYOUT_HINT}")
        return [Member((), Path(name).name, size, partial(_reopen, file))]
    file.seek(max(0, size - _ZIP_INDEX_BYTES))
    _check_shape(name, file.read().count(b"PK\x01\x02"), 0)
    archive = _open_zip(file, name)
    members = []
    for entry in archive.infolist():
        parts = [part for part in entry.filename.replace("\\", "/").split("/") if part not in ("", ".")]
        _check_shape(name, len(archive.infolist()), len(parts) - 1)
        if parts and not any(map(_is_clutter, parts)):
            opener = partial(_open_entry, archive, entry)
            members.append(Member(tuple(parts[:-1]), parts[-1], entry.file_size, opener))
    return members


def _reopen(file: IO[bytes]) -> IO[bytes]:
    file.seek(0)
    return BytesIO(file.read(MAX_FILE_BYTES))


def _open_zip(file: IO[bytes], name: str) -> zipfile.ZipFile:
    try:
        try:
            return zipfile.ZipFile(file, metadata_encoding="utf-8")  # macOS writes UTF-8 and does not say so
        except UnicodeDecodeError:
            return zipfile.ZipFile(file)
    except _READ_ERRORS as error:
        raise InputError(f"{name} is a damaged or incomplete zip ({error}). Pack it again.") from error


def _open_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> IO[bytes]:
    if entry.flag_bits & 1:
        raise BadFile("The file has a password.", "Pack it again without one.")
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):  # the rest unpack unbounded
        raise BadFile(
            "The file is packed by an unusual method.", "Pack it again with Deflate, zip's default."
        )
    return archive.open(entry)


def _check_shape(name: str, entries: int, depth: int) -> None:
    if entries > MAX_ENTRIES:
        raise InputError(f"{name} holds more than {MAX_ENTRIES:,} entries. Keep only the JSON files in it.")
    if depth > MAX_FOLDER_DEPTH:
        raise InputError(f"{name} has folders nested more than {MAX_FOLDER_DEPTH} deep. {LAYOUT_HINT}")
