"""Programs that tests drive."""

import os
import shutil
import subprocess
import sys

import pytest


def unavailable(reason):
    """Skip the test on a developer's machine; fail it in CI, which installs everything."""
    (pytest.fail if os.environ.get("TOUCHLINE_TEST_STRICT") else pytest.skip)(reason)


def program(*names):
    """The path of the first of these programs that is installed."""
    return next(filter(None, map(shutil.which, names)), None) or unavailable(f"{names[0]} is not installed")


def touchline(*arguments, **options):
    """Run the `touchline` command as a user would."""
    command = [sys.executable, "-m", "touchline", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=False, **options)
