"""The workbench and the report pages, in Chromium against a real platform."""

import base64
import io

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import expect

from tests.apps.reports.files import tagging
from tests.live import wait_for
from tests.workers.video.films import film, number_in

# Every fifth frame is missing, so a step of 1/fps would land on the wrong one.
UNEVEN = "-vf \"select='not(eq(mod(n,5),3))'\" -fps_mode passthrough -g 25"
REPORT = "minute,event,team,player\n1,goal,home,Nine\n1,yellow,away,Four\n1,red,away,Five\n"


def signed_in_api(page, platform):
    """The API as a new user, who is signed in on the page too."""
    api = platform.api()
    token = api.headers["Authorization"].split()[1]
    link = platform.run(
        "from apps.accounts import models, tokens\n"
        f"print(tokens.sign_in_path(models.ApiToken.objects.get(digest=tokens.digest_of('{token}')).user))"
    )
    page.goto(platform.url + link)
    return api


@pytest.fixture
def api(platform, page):
    return signed_in_api(page, platform)


def filmed_game(api, video):
    game = api.new_game(period_minutes=1, period_count=1, extra_minutes=0, style="static")
    api.upload(game, video)
    api.wait_until_processed(game)
    return game


def frame_on_screen(page):
    """The number that is painted on it."""
    expect(page.locator("#stage")).not_to_have_attribute("data-shows", "")
    url = page.evaluate(
        """() => {
            const video = document.querySelector("video.showing");
            const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 180 });
            canvas.getContext("2d").drawImage(video, 0, 0, 320, 180);
            return canvas.toDataURL();
        }"""
    )
    return number_in(np.asarray(Image.open(io.BytesIO(base64.b64decode(url.split(",")[1]))).convert("RGB")))


def press(page, keys):
    for key in keys.split():
        page.keyboard.press(key)


def wait_for_strips(page, platform, game):
    """Until the page itself has them: it asks for their pictures last."""
    loaded = (
        "performance.getEntriesByType('resource').filter((each) => each.name.endsWith('/pictures/')).length"
    )
    state = f"{platform.url}/games/{game}/workbench/state/"
    wait_for(lambda: 0 < len(page.request.get(state).json()["strips"]) <= page.evaluate(loaded), "the strips")
    painted = "document.getElementById('filmstrip').getContext('2d').getImageData(9, 9, 1, 1).data[3]"
    wait_for(lambda: page.evaluate(painted), "the filmstrip")


def saved(page):
    expect(page.locator("#saving")).to_have_text("Saved")


def go_to_start(page):
    press(page, "PageUp")
    expect(page.locator("#clock")).to_have_text("00:00.000")


def test_a_game_is_refined_by_keyboard_alone(page, platform, api, tmp_path):
    game = filmed_game(api, film(tmp_path / "game.mp4", f"{UNEVEN} -c:v libx264 -pix_fmt yuv420p", count=500))
    api.create("reports/", game=game, text=REPORT)
    page.goto(f"{platform.url}/clubs/{api.get(f'games/{game}/').json()['club']}/workbench/")
    expect(page.get_by_role("link", name="Start refining")).to_be_focused()
    press(page, "Enter")
    expect(page.locator("#left")).to_have_text("3 of 3 to refine")
    expect(page.locator("#anchor")).to_have_text("The instant the ball crosses the goal line.")
    wait_for_strips(page, platform, game)

    # With no kick-off, no event has a time, and none can be confirmed blindly.
    press(page, "Enter")
    expect(page.locator("#said")).to_have_text("Find it in the video first.")
    press(page, "ArrowRight s 1")
    expect(page.locator("#queue")).not_to_contain_text("No time yet")
    assert api.rows("periods/", game=game)[0]["kickoff_s"] == 1

    # The goal: frames 125, 126, 127 and, as 128 is missing, 129.
    expect(page.locator("#event-title")).to_have_text("1' Goal")
    go_to_start(page)
    press(page, "Shift+ArrowRight . . .")
    assert frame_on_screen(page) == 129
    press(page, ",")
    assert frame_on_screen(page) == 127
    press(page, "Enter")

    # The yellow card: played at double speed, then given another kind, side and player, and not shown.
    expect(page.locator("#event-title")).to_have_text("1' Yellow card")
    expect(page.locator("#anchor")).to_have_text("The instant the referee shows the card.")
    go_to_start(page)
    press(page, "] Space")
    wait_for(lambda: page.evaluate("document.querySelector('video.showing').currentTime > 0.5"), "playing")
    assert page.evaluate("document.querySelector('video.showing').playbackRate") == 2
    press(page, "Space")
    go_to_start(page)
    press(page, "Shift+ArrowRight Shift+ArrowRight ArrowLeft k s e c Enter t t v p 7 Enter Enter")

    # The red card is rejected, that is undone, and it is rejected again. Then a corner is added.
    expect(page.locator("#event-title")).to_have_text("1' Red card")
    press(page, "x u")
    expect(page.locator("#said")).to_contain_text("Undone. 1' Red card")
    expect(page.locator("#left")).to_have_text("1 of 3 to refine")
    press(page, "x")
    go_to_start(page)
    press(page, "ArrowRight ArrowRight a c o r Enter")
    expect(page.locator("#event-title")).to_contain_text("Corner")
    expect(page.locator("#left")).to_have_text("Nothing left to refine")
    press(page, "h")
    expect(page.locator("#history")).to_contain_text("added: kind Corner, time 00:02.000")
    press(page, "Escape ?")
    expect(page.get_by_role("dialog", name="Keys")).to_contain_text("Forward a frame")
    press(page, "Escape")
    saved(page)

    api.wait_until_processed(game)
    names = ("kind", "tagged_s", "side", "player_name", "visible", "rejected")
    assert {tuple(event[name] for name in names) for event in api.rows("events/", game=game)} == {
        ("corner", 2, "", "", True, False),
        ("goal", 5.08, "home", "Nine", True, False),
        ("second_yellow", 9, "home", "7", False, False),
        ("red", None, "away", "Five", True, True),
    }
    goal = api.rows("events/", game=game, kind="goal")[0]
    assert api.get(f"clips/{goal['clip']}/").json()["status"] == "ready"
    press(page, "n")
    expect(page.get_by_text("Nothing to refine")).to_be_visible()


def test_a_phone_refines_unplayable_footage_and_is_told_of_anothers_change(page, platform, api, tmp_path):
    game = filmed_game(api, film(tmp_path / "game.mkv", f"{UNEVEN} -c:v mpeg4 -q:v 4", count=850))
    event = api.create("events/", game=game, kind="goal", video_s=29.96)["id"]
    phone = page.context.browser.new_context(
        storage_state=page.context.storage_state(),
        viewport={"width": 390, "height": 800},
        has_touch=True,
        is_mobile=True,
    ).new_page()
    phone.set_default_timeout(120_000)
    phone.goto(f"{platform.url}/games/{game}/workbench/")
    assert frame_on_screen(phone) == 749
    wait_for_strips(phone, platform, game)
    phone.get_by_label("Forward a frame").tap()  # into the next strip's proxy
    assert frame_on_screen(phone) == 750
    assert phone.evaluate("document.documentElement.scrollWidth <= innerWidth")

    api.patch(f"events/{event}/", json={"video_s": 28})
    phone.get_by_role("button", name="Confirm at").tap()
    expect(phone.locator("#refusal")).to_contain_text("was changed meanwhile")
    expect(phone.locator("#clock")).to_have_text("00:28.000")
    phone.get_by_role("button", name="Dismiss").tap()
    phone.get_by_label("Forward a second").tap()
    phone.get_by_role("button", name="Confirm at").tap()
    saved(phone)
    assert api.get(f"events/{event}/").json()["tagged_s"] == 29
    phone.get_by_role("button", name="Play", exact=True).tap()
    wait_for(lambda: phone.locator("#clock").inner_text() > "00:31", "playing across two proxies")

    phone.get_by_role("button", name="Kick-offs and sync").tap()
    phone.get_by_label("From this time").fill("0:20")
    phone.get_by_label("Play lies later").fill("-4")
    phone.get_by_role("button", name="Add the sync").tap()
    expect(phone.locator("#said")).to_contain_text("Sync saved")
    assert [(sync["from_s"], sync["shift_s"]) for sync in api.rows("syncs/", game=game)] == [(20, -4)]


def test_a_fetch_tells_how_it_ended_and_a_mapping_is_previewed_before_it_is_applied(page, platform, api):
    game = api.new_game()
    page.goto(f"{platform.url}/games/{game}/")
    page.get_by_role("link", name="Add a report").click()
    page.get_by_label("Or its web address").fill(f"{platform.url}/healthz")
    platform.run(
        "from apps.reports.fetching import HostGate; HostGate().close('127.0.0.1', 5)"
    )  # a wait to watch
    page.get_by_role("button", name="Preview").click()
    expect(page.get_by_role("alert")).to_contain_text("not a public address")
    page.get_by_role("link", name="Try another file").click()
    page.get_by_label("Or paste it").fill(tagging(("GF", 10)))
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#understood")).to_contain_text("It gives no events.")
    page.locator("#kind-0").select_option("goal")
    expect(page.locator("#understood")).to_contain_text("00:10 Goal")
    assert api.rows("events/", game=game) == []
    page.get_by_role("button", name="Apply to the game").click()
    expect(page.get_by_text("The report was applied.")).to_be_visible()
    assert [event["kind"] for event in api.rows("events/", game=game)] == ["goal"]
