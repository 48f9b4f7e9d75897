"""From the import command to a downloaded export, through a real server and worker."""

import json
import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from tests.apps.datasets.zips import label_files
from tests.workers.datasets.folders import GAME, entry, write_game

_RESEARCHER = """
from django.contrib.auth.models import Permission
from apps.accounts import models, tokens
models.Club.objects.create(name="Archive", research_consent=True)
user = models.User.objects.create_user("data@example.org")
user.user_permissions.add(Permission.objects.get(codename="research"))
print(tokens.sign_in_path(user))
"""


def test_imported_labels_are_frozen_and_downloaded(platform, page, tmp_path):
    def run(club):
        command = [sys.executable, "-m", "touchline", "import-soccernet", tmp_path, "--club", club, "--json"]
        return subprocess.run(command, env=platform.env, capture_output=True, text=True, check=False)

    link = platform.run(_RESEARCHER)
    write_game(tmp_path, entries := [entry(1, 61_500), entry(2, 900, "Corner", team="away")])
    write_game(tmp_path, [entry(1, 5, "goal")], "league/2020-2021/misspelt")
    unknown, done = run("Nobody"), run("archive")
    assert (unknown.returncode, "No club is called" in unknown.stderr) == (2, True)
    assert (done.returncode, json.loads(done.stdout)["added"], "misspelt" in done.stderr) == (2, 1, True)

    page.goto(platform.url + link)
    page.get_by_role("main").get_by_role("button").first.click()
    page.get_by_role("link", name="Data sets").click()
    page.get_by_role("link", name="New release").click()
    page.get_by_label("Name").fill("archive")
    page.get_by_label("Archive: league 2020-2021").check()
    page.get_by_label("Classes").select_option("v2")
    page.get_by_role("button", name="Freeze the release").click()
    expect(page.get_by_role("row", name="Corner 1 1")).to_be_visible()
    page.get_by_role("button", name="Export").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download").click()
    assert download.value.suggested_filename == "archive-version-1-soccernet.zip"
    assert label_files(zipfile.ZipFile(download.value.path()), "Labels-v2.json") == {GAME: entries}
    page.on("dialog", lambda dialog: dialog.accept())
    page.get_by_role("button", name="Delete").click()
    expect(page.get_by_role("link", name="Download")).to_have_count(0)
