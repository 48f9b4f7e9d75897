import io
import shutil
import zipfile

import numpy as np
import pytest
from PIL import Image

from tests.workers.logos.classifiers.helpers import examples, write_pictures
from workers.errors import InputError
from workers.logos.classifiers import pictures
from workers.logos.classifiers.pictures import examples_from_pictures

SIZE = (48, 27)


def encoded(picture, kind="PNG", **options):
    picture.save(buffer := io.BytesIO(), kind, **options)
    return buffer.getvalue()


def grey(level):
    return encoded(Image.new("L", (8, 8), level))


def read_zip(folder, files):
    with zipfile.ZipFile(folder / "stored.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return examples_from_pictures(folder / "stored.zip", SIZE, name="upload.zip")


def levels(groups):
    return [group[:, 0, 0, 0].tolist() for group in groups]


def test_a_folder_and_its_zip_give_the_frames_in_order(tmp_path):
    folder = write_pictures(tmp_path / "frames")
    shutil.make_archive(folder, "zip", tmp_path, "frames")
    for path in (folder, tmp_path / "frames.zip"):
        found = examples_from_pictures(path, SIZE)
        np.testing.assert_array_equal(found.logo, examples().logo)
        np.testing.assert_array_equal(found.background, examples().background)
        assert not found.notes


@pytest.mark.parametrize(
    "name",
    [
        lambda wipe, step: f"logo/wipe{wipe}_{step + 9}.png",
        lambda wipe, step: f"logo/frame{1000 * wipe + step + 9}.PNG",
        lambda wipe, step: f"Logos/league/Logo/goal {wipe}/{step}.png",
        lambda wipe, step: f"league\\logos\\{wipe}\\{'abc'[step]}.png",
    ],
    ids=["prefixes", "frame numbers", "folders", "backslashes"],
)
def test_names_tell_wipes_apart(tmp_path, name):
    files = {name(wipe, step): grey(10 * wipe + step) for wipe in range(3) for step in (2, 0, 1)}
    clutter = dict.fromkeys(
        ["__MACOSX/logo/._a.png", "logo/.DS_Store", "logo/Thumbs.db", "logo/notes.txt"], b"x"
    )
    found = read_zip(tmp_path, files | clutter)
    assert levels(found.logo) == [[0, 1, 2], [10, 11, 12], [20, 21, 22]]
    assert not found.notes


def test_one_numbered_run_is_cut_with_gaps_and_the_report_says_so(tmp_path):
    found = read_zip(tmp_path, {f"logo/{number}.png": grey(number) for number in range(50)})
    assert levels(found.logo) == [list(range(start + 2, start + 8)) for start in range(0, 50, 10)]
    assert "folder of its own" in found.notes[0]


def test_photos_are_turned_upright_and_crests_keep_their_shape(tmp_path):
    picture = Image.new("L", (64, 64))
    picture.paste(255, (0, 0, 64, 32))
    exif = Image.Exif()
    exif[0x0112] = 3  # upside down
    files = {
        "logo/a.jpg": encoded(picture, "JPEG", exif=exif),
        "crests/a.png": encoded(Image.new("RGBA", (90, 90))),
    }
    found = read_zip(tmp_path, files)
    assert found.logo[0][0, [0, -1], 0, 0].tolist() == pytest.approx([0, 255], abs=5)
    assert found.crests[0].shape == (27, 27, 4)


def test_sixteen_bit_grey_keeps_its_brightness(tmp_path):
    found = read_zip(tmp_path, {"logo/a.png": encoded(Image.new("I;16", (8, 8), 100 * 257))})
    assert levels(found.logo) == [[100]]


@pytest.mark.parametrize(
    ("files", "limit", "cause"),
    [
        ({"frames/a.png": grey(0)}, None, "upload.zip has no pictures in folders called logo"),
        ({"logo/a.png": grey(0)[:42]}, None, "upload.zip: logo/a.png is damaged"),
        ({"logo/a.heic": b"ftypheic"}, None, "a.heic is damaged or not a PNG"),
        ({"logo/a.png": grey(0)}, "MAX_FRAMES", "holds 1 pictures"),
        ({"logo/a.png": grey(0)}, "MAX_TOTAL_BYTES", "GB of pictures"),
        ({"logo/a.png": grey(0)}, "MAX_PICTURE_BYTES", "a.png is over"),
        ({"logo/a.png": grey(0)}, "MAX_PICTURE_PIXELS", "larger than an 8K frame"),
        ({"crests/a.png": grey(0)}, "MAX_CRESTS", "1 crests"),
    ],
)
def test_unusable_uploads_are_refused_with_the_cause(tmp_path, monkeypatch, files, limit, cause):
    if limit:
        monkeypatch.setattr(pictures, limit, 0)
    with pytest.raises(InputError, match=cause):
        read_zip(tmp_path, files)


def test_a_file_that_is_no_zip_is_refused(tmp_path):
    (tmp_path / "a.zip").write_bytes(grey(0))
    with pytest.raises(InputError, match="not a folder or a whole zip"):
        examples_from_pictures(tmp_path / "a.zip", SIZE)


def test_a_failure_in_reporting_progress_is_not_blamed_on_the_pictures(tmp_path):
    def cancel(fraction):
        raise RuntimeError("cancelled")

    with pytest.raises(RuntimeError, match="cancelled"):
        examples_from_pictures(write_pictures(tmp_path, groups=1), SIZE, cancel)
