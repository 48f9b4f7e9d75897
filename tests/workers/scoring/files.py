"""Small archives, written without the code under test."""

import io
import json
import zipfile

GAME = "league/2020-2021/2020-09-01 - 18-00 Home 1 - 0 Away"
OTHER = "league/2020-2021/2020-09-08 - 18-00 Away 2 - 2 Home"


def label(name="Goal", position=100_000, half=1, **fields):
    clock = f"{half} - {position // 60_000:02}:{position // 1000 % 60:02}"
    return {"gameTime": clock, "label": name, "position": str(position), **fields}


def prediction(name="Goal", position=100_000, confidence=0.9, half=1):
    return {"label": name, "position": str(position), "half": str(half), "confidence": str(confidence)}


def pack(files, compression=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", compression) as archive:
        for name, content in files.items():
            archive.writestr(name, content if isinstance(content, bytes | str) else json.dumps(content))
    buffer.seek(0)
    return buffer


def labels_zip(games, name="Labels-v2.json"):
    return pack({f"{game}/{name}": {"annotations": entries} for game, entries in games.items()})


def predictions_zip(games):
    return pack({f"{game}/results_spotting.json": {"predictions": rows} for game, rows in games.items()})


def saved(path, buffer):
    path.write_bytes(buffer.getvalue())
    return path
