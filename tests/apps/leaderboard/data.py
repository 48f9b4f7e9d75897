"""A small generated benchmark's labels, and predictions for them."""

import io

from django.core.files.uploadedfile import SimpleUploadedFile

from workers.scoring.spots import Spots
from workers.scoring.writing import write_labels, write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

LABELS = generate_labels(18, {"Goal": 6, "Foul": 14})
GAMES = {"open": LABELS.games[:2], "public": LABELS.games[2::2], "private": LABELS.games[3::2]}


def guesses(recall=0.8, *, seed=0):
    return generate_predictions(LABELS, Skill(recall, 1.0), seed=seed)


def mixed(public, private):
    """Predictions that are one thing on the public games and another on the private."""
    rows = public.only(GAMES["public"]).rows() | private.only(GAMES["private"]).rows()
    return Spots.of(LABELS.classes, rows)


def upload(predictions, name="mine.zip", write=write_predictions):
    write(packed := io.BytesIO(), predictions)
    return SimpleUploadedFile(name, packed.getvalue())


def labels_upload(labels):
    return upload(labels, "labels.zip", write_labels)


def board(client, **query):
    return client.get("/benchmarks/cup/board.json", query).json()["rows"]
