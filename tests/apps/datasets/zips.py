import json


def label_files(archive, file="Labels.json"):
    """The annotations of each game."""
    names = (name for name in archive.namelist() if name.endswith(f"/{file}"))
    return {name.rpartition("/")[0]: json.loads(archive.read(name))["annotations"] for name in names}


def places(archive, file="Labels.json"):
    """The half, position and label of each annotation of the only game."""
    [entries] = label_files(archive, file).values()
    return [(int(each["gameTime"][0]), int(each["position"]), each["label"]) for each in entries]


def readme(archive):
    return archive.read("README.txt").decode()


def unpacked(archive, folder):
    archive.extractall(folder)
    return folder
