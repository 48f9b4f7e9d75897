"""Small data sets in SoccerNet's layout."""

import json

GAME = "league/2020-2021/2020-09-01 - 18-00 North 1 - 0 South"


def entry(half, position_ms, label="Goal", **more):
    clock = f"{half} - {position_ms // 60_000:02}:{position_ms // 1000 % 60:02}"
    fields = {"gameTime": clock, "label": label, "position": str(position_ms)}
    return fields | {"team": "not applicable", "visibility": "visible"} | more


def write_game(root, entries, name=GAME, file="Labels-v2.json", **more):
    (folder := root / name).mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(json.dumps({"annotations": entries} | more))
    return folder
