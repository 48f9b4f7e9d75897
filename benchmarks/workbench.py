"""How soon the workbench shows the next event's picture, in Chromium against `touchline up`."""

import argparse
import os
import shutil
import statistics
import tempfile
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.measure import WORK, Targets
from tests.apps.reports.files import tagging
from tests.live import running
from tests.pages.test_workbench import signed_in_api
from workers.synthetic.match import Match
from workers.synthetic.recipe import Recipe

RECIPE = Recipe(seed=5, size=(1280, 720), period_minutes=(3,), goals=0, single_camera=True)
EVENTS = 12
LOOK_MS = 2000  # less than anyone needs to judge an event

# From the key's own timestamp until the browser has drawn the frame after the one with the new picture.
_STOPWATCH = """() => {
    const stage = document.getElementById("stage");
    const before = stage.dataset.shows;
    window.waited = new Promise((done) => addEventListener("keydown", ({ timeStamp }) => {
        const look = () => requestAnimationFrame(
            ["", before].includes(stage.dataset.shows) ? look : () => done(performance.now() - timeStamp));
        requestAnimationFrame(look);
    }, { once: true }));
}"""


def _video() -> Path:
    path = WORK / "workbench.mp4"
    return path if path.exists() else Match(RECIPE).write(path)


def _wait_ms(page: Page, key: str) -> float:
    page.wait_for_selector("#stage:not([data-shows=''])")
    page.wait_for_timeout(LOOK_MS)
    page.evaluate(_STOPWATCH)
    page.keyboard.press(key)
    return page.evaluate("() => window.waited")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--video", type=Path, help="in place of three synthetic minutes at 720p")
    video, targets = parser.parse_args().video or _video(), Targets()
    with (
        tempfile.TemporaryDirectory() as folder,
        running(Path(folder)) as platform,
        sync_playwright() as driver,
    ):
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_default_timeout(300_000)
        api = signed_in_api(page, platform)
        game = api.new_game(style="static")
        api.upload(game, video)
        api.wait_until_processed(game)
        step_s = api.rows("videos/", game=game)[0]["duration_s"] / (EVENTS + 1)
        api.create("reports/", game=game, text=tagging(*[("Shot", step_s * (n + 1)) for n in range(EVENTS)]))
        api.wait_until_processed(game)
        page.goto(f"{platform.url}/games/{game}/workbench/")
        # Each confirmation has its clip cut again meanwhile, on the same machine.
        onward_ms = [_wait_ms(page, "Enter") for _ in range(EVENTS - 1)]
        back_ms = [_wait_ms(page, "ArrowUp") for _ in range(EVENTS - 1)]
        confirmed = sum(event["tagged_s"] is not None for event in api.rows("events/", game=game))
    for name, waits_ms in (("Confirm and move on", onward_ms), ("Back, with nothing preloaded", back_ms)):
        print(f"{name}, each:", *(f"{wait_ms:.0f}" for wait_ms in waits_ms))
        print(f"{name}: median {statistics.median(waits_ms):.0f} ms, worst {max(waits_ms):.0f} ms")
    print(f"Load average: {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores")
    targets.at_least("Events confirmed", confirmed, EVENTS - 1)
    targets.at_most("The next event's picture, worst ms", max(onward_ms), 300)
    targets.exit()


if __name__ == "__main__":
    main()
