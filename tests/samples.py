"""Real footage, reports and labels. They are other people's, so they live outside the repository."""

import os
from pathlib import Path

import pytest

ROOT = Path(os.environ.get("TOUCHLINE_SAMPLES", Path(__file__).parents[2] / "shared" / "data"))


def sample(relative):
    """The path of a real sample; the test is skipped when it is absent."""
    path = ROOT / relative
    if not path.exists():
        pytest.skip(f"the real sample {relative} is absent (set TOUCHLINE_SAMPLES)")
    return path
