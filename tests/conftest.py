import os
from urllib.parse import urlsplit

import pytest
from hypothesis import HealthCheck, settings

from tests.tools import program

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def platform(tmp_path_factory, worker_id):
    """One running platform for all tests: on Postgres and Redis where those are given, or else embedded."""
    from tests.live import running, scratch_database

    redis_url = os.environ.get("TOUCHLINE_TEST_REDIS_URL", "")
    if redis_url and worker_id != "master":  # tests run side by side must not take each other's jobs
        parts = urlsplit(redis_url)
        number = int(parts.path.strip("/") or 0) + int(worker_id.removeprefix("gw"))
        redis_url = parts._replace(path=f"/{number}").geturl()
    with (
        scratch_database(os.environ.get("TOUCHLINE_TEST_DATABASE_URL")) as database_url,
        running(tmp_path_factory.mktemp("platform"), database_url=database_url, redis_url=redis_url) as live,
    ):
        yield live
    assert "Traceback" not in live.output.read_text(), live.output.read_text()


@pytest.fixture
def page():
    """A page in Chromium. A script error on it fails the test."""
    from playwright.sync_api import expect, sync_playwright

    chromium = program("chromium", "chromium-browser", "google-chrome")
    expect.set_options(timeout=120_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=["--disable-quic"])
        page, errors = browser.new_context().new_page(), []
        page.set_default_timeout(120_000)
        page.on("pageerror", lambda error: errors.append(error))
        yield page
        browser.close()
    assert not errors
