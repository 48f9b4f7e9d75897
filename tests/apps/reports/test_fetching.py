import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection
from django.utils import timezone

from apps.jobs.kinds import KINDS
from apps.jobs.services import enqueue
from apps.reports import fetching, services
from apps.reports.models import ReportFile
from tests.apps.reports.files import events_of, table

PAGE = (200, {}, table("12,goal,home,Nine").encode())


def ask(api, game, url):
    """The address of the new file's page."""
    return api.post(f"/games/{game.pk}/report/new/", {"url": url})["Location"]


def seconds_until(moment):
    return (moment - timezone.now()).total_seconds()


def test_a_job_fetches_and_the_kept_reply_is_read_again_without_asking(api, game, web, work, settings):
    settings.FETCH_CONTACT = "club@site.test"
    web.pages["/match"] = [PAGE]
    page = ask(api, game, web.url("/match"))
    assert (web.requests, KINDS["fetch_report"].queue) == ([], "default")
    assert "Fetching the report" in api.get(page).text
    assert work().status == "done"
    assert ("Nine" in api.get(page).text, events_of(game)) == (True, [])
    api.post(page, {"apply": ""})
    game.events.all().delete()
    api.post(f"/api/v1/reports/{game.report.pk}/read-again/")
    assert events_of(game) == [(12, "goal", "home", "Nine")]
    assert [path for path, *_ in web.requests] == ["/robots.txt", "/match"]
    assert "club@site.test" in web.requests[1][2]["User-Agent"]


@pytest.mark.parametrize(
    ("pages", "status", "said", "asked"),
    [
        ({"/match": [(403, {}, b"")]}, "blocked", "turned Touchline away", 1),
        (
            {"/robots.txt": [(200, {}, b"User-agent: *\nDisallow: /")]},
            "blocked",
            "robots.txt does not allow",
            0,
        ),
        ({"/match": [(404, {}, b"")]}, "failed", "HTTP 404", 1),
        ({"/match": [(200, {}, b"<html><body>Welcome</body></html>")]}, "ready", "no match report", 1),
    ],
)
def test_a_refusal_is_reported_and_not_tried_again(api, game, web, work, pages, status, said, asked):
    web.pages.update(pages)
    page = ask(api, game, web.url("/match"))
    assert work().status == "done"
    assert (ReportFile.objects.get().status, len(web.times_of("/match"))) == (status, asked)
    assert said in api.get(page).text


def test_the_product_itself_refuses_an_address_on_this_machine(api, game, site, work):
    page = ask(api, game, site.url("/match"))
    work()
    assert "not a public address" in api.get(page).text
    assert site.requests == []


def test_a_long_retry_after_postpones_the_job_and_closes_the_host_to_others(api, game, web, work):
    web.pages["/match"] = [(429, {"Retry-After": "600"}, b""), PAGE]
    page = ask(api, game, web.url("/match"))
    job = work()
    assert (job.status, 500 < seconds_until(job.due_at) <= 600) == ("queued", True)
    assert "The next try" in api.get(page).text
    assert work().status == "queued"  # a message that comes early asks nobody
    other = services.fetch(game, web.url("/other"))
    assert work().status == "queued"
    other.refresh_from_db()
    assert (len(web.requests), other.attempts) == (2, 0)
    api.post(f"/api/v1/jobs/{game.jobs.first().pk}/cancel/")
    assert work(later=True).status == "done"
    assert "Nine" in api.get(page).text
    assert "Fetching was stopped" in api.get(f"/games/{game.pk}/report/{other.pk}/").text


def test_a_failing_site_is_asked_less_and_less_often_and_then_given_up(game, web, work):
    web.pages["/match"] = [(503, {}, b"")]
    services.fetch(game, web.url("/match"))
    waits_s = [seconds_until(work(later=True).due_at) for _ in range(4)]
    assert waits_s == pytest.approx([30, 60, 120, 240], abs=14)
    assert work(later=True).status == "done"
    assert "gave up after 5 rounds" in ReportFile.objects.get(status="failed").error


def test_a_wait_of_days_is_not_sat_out(game, web, work):
    fetching.HostGate().close("site.test", 10**15)
    services.fetch(game, web.url("/match"))
    assert (work().status, web.requests) == ("done", [])
    assert "left alone for hours" in ReportFile.objects.get(status="failed").error


def test_a_sleeping_fetch_steps_back_for_other_work(game, web, work, monkeypatch):
    services.fetch(game, web.url("/match"))
    fetching.HostGate().close("site.test", 7)
    monkeypatch.setattr("apps.jobs.runner.REPORT_EVERY_S", 0)
    monkeypatch.setattr(fetching.time, "sleep", lambda seconds: enqueue("probe", 1))
    assert (work().status, web.requests) == ("queued", [])


def test_a_club_has_only_so_many_addresses_waiting(api, game, monkeypatch):
    monkeypatch.setattr(services, "MAX_FETCHING", 1)
    body = {"game": game.pk, "url": "https://site.test/match"}
    assert [api.post("/api/v1/report-files/", body).status_code for _ in range(2)] == [201, 400]


def test_the_gate_keeps_hosts_apart_and_is_never_opened_early(db):
    gate = fetching.HostGate()
    assert (gate.enter("a.test", 100), gate.enter("b.test", 100)) == (0, 0)
    gate.close("a.test", 1)
    assert 50 < fetching.HostGate().enter("a.test", 1) <= 100


def test_of_workers_racing_for_a_new_host_one_gets_it(postgres):
    start = threading.Barrier(4)

    def enter(_):
        start.wait(60)
        try:
            return fetching.HostGate().enter("site.test", 100)
        finally:
            connection.close()

    with ThreadPoolExecutor(4) as pool:
        assert sorted(wait_s > 0 for wait_s in pool.map(enter, range(4))) == [False, True, True, True]
