import io
import zipfile

import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.accounts.services import first_admin
from apps.highlights.planning import game_input
from apps.spotters.models import LogoModel


@pytest.fixture
def admin(client, db):
    client.force_login(first_admin())
    return client


def pictures():
    """A zip of noisy grass, with a white disc on it in the logo pictures."""
    random, archive = np.random.default_rng(0), io.BytesIO()
    rows, columns = np.ogrid[:27, :48]
    with zipfile.ZipFile(archive, "w") as files:
        for folder in ("logo", "background"):
            for number in range(30):
                pixels = random.integers((20, 80, 20), (60, 140, 60), (27, 48, 3), np.uint8)
                if folder == "logo":
                    pixels[np.hypot(rows - 13, columns - 24) < random.integers(8, 14)] = 255
                with files.open(f"{folder}/{number // 5}/{number}.png", "w") as file:
                    Image.fromarray(pixels).save(file, "PNG")
    return SimpleUploadedFile("pictures.zip", archive.getvalue())


def test_an_admin_trains_on_uploaded_pictures_and_the_league_then_uses_the_model(admin, game, run_jobs):
    recipe = {"league": game.league.pk, "architecture": "simple-cnn", "size": "27x48", "pictures": pictures()}
    assert admin.post("/admin/spotters/logomodel/add/", recipe).status_code == 302
    run_jobs()
    model = LogoModel.objects.get()
    assert model.job.status == "done", model.job.error
    assert f"{model.report['f1']:.1%}" in admin.get("/admin/spotters/logomodel/").text
    assert game_input(game).logo_model is None  # it was not tested on a second game

    admin.post(f"/admin/spotters/logomodel/{model.pk}/change/", {"active": "on"})
    assert list(game_input(game).logo_model.glob("*.safetensors"))


def test_training_with_no_discovered_wipes_says_what_to_do(admin, game, run_jobs):
    admin.post("/admin/matches/league/", {"action": "train_logos", "_selected_action": game.league.pk})
    run_jobs()
    assert "Upload a broadcast" in admin.get("/admin/spotters/logomodel/").text
    assert not LogoModel.objects.get().active
