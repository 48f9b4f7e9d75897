"""The data folder: database, media and secret key. It is never inside the package."""

import fcntl
import os
import secrets
from pathlib import Path

import platformdirs

from workers.errors import InputError


def data_folder(given: Path | None = None, *, name: str = "touchline") -> Path:
    """The folder to use, created so that only its owner can enter it."""
    folder = Path(given or os.environ.get("TOUCHLINE_DATA") or platformdirs.user_data_path(name))
    folder = folder.expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{folder}: cannot be used as the data folder ({error.strerror}).") from error
    if not os.access(folder, os.W_OK):
        raise InputError(f"{folder}: cannot be used as the data folder (it is not writable).")
    return folder


def secret_key(folder: Path) -> str:
    """This installation's key, made on first use."""
    with os.fdopen(os.open(folder / "secret-key", os.O_RDWR | os.O_CREAT, 0o600), "r+") as file:
        fcntl.flock(file, fcntl.LOCK_EX)  # processes that start together must agree on one key
        key = file.read().strip()
        if not key:
            key = secrets.token_urlsafe(48)
            file.write(key)
    return key
