"""What holds for the project as a whole."""

import subprocess
import sys
from pathlib import Path

import pytest
from django.core.management import call_command

ROOT = Path(__file__).parents[1]


def test_the_platform_folder_is_no_package():
    """As a package it would shadow Python's own `platform` module, and break `uuid`."""
    assert not (ROOT / "platform" / "__init__.py").exists()


def test_no_migration_is_missing(db):
    call_command("makemigrations", "--check", "--dry-run")


def test_the_api_schema_is_valid_and_served(client, db, tmp_path):
    call_command("spectacular", "--validate", "--fail-on-warn", "--file", tmp_path / "schema.yml")
    assert "/api/v1/games/" in client.get("/api/schema/").text


@pytest.mark.parametrize(
    ("code", "unwanted"),
    [
        ("import touchline.wsgi, touchline.urls", {"torch", "av", "cv2", "onnxruntime"}),
        ("from touchline.cli import _command; _command('')", {"torch", "av", "numpy", "django"}),
    ],
    ids=["web process", "touchline --help"],
)
def test_heavy_libraries_load_on_use(code, unwanted):
    command = [sys.executable, "-c", f"{code}; import sys; print(*sys.modules)"]
    assert not unwanted & set(subprocess.check_output(command, text=True).split())
