"""Fetching from a server started here. A stand-in resolves names, and no other connection can open."""

import gzip
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from workers.errors import InputError
from workers.reports import fetching
from workers.reports.fetching import Blocked, Fetcher, MemoryGate, TryLater

ADDRESSES = {"site.test": "127.0.0.1", "other.test": "127.0.0.1", "inside.test": "192.0.2.1"}


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        site = self.server
        site.requests.append((self.path, site.now_s, self.headers))
        answers = site.pages.get(self.path, [(404, {}, b"")])
        status, headers, body = answers.pop(0) if len(answers) > 1 else answers[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()
        for piece in [body] if isinstance(body, bytes) else body():
            self.wfile.write(piece)

    def log_message(self, *_):
        pass


class Site(ThreadingHTTPServer):
    """Its `pages` are the answers for each path in turn; its clock moves only when the fetcher sleeps."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.pages, self.requests, self.now_s = (
            {"/match": [(200, {"Content-Type": "text/plain"}, b"report")]},
            [],
            0.0,
        )
        self.gate = MemoryGate(lambda: self.now_s)

    def handle_error(self, *_):  # the fetcher hangs up on purpose
        pass

    def url(self, path, host="site.test"):
        return f"http://{host}:{self.server_port}{path}"

    def sleep(self, seconds):
        self.now_s += seconds

    def fetcher(self, **options):
        return Fetcher(self.gate, sleep=self.sleep, **{"allow_loopback": True} | options)

    def fetch(self, path, **options):
        return self.fetcher(**options).fetch(self.url(path))

    def times_of(self, path):
        return [at_s for asked, at_s, _ in self.requests if asked == path]


@pytest.fixture
def site(monkeypatch):
    connect = socket.socket.connect

    def resolve(host, port, *_, **__):
        if host not in (*ADDRESSES, "127.0.0.1"):
            raise socket.gaierror(host)
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (ADDRESSES.get(host, host), port or 80))]

    def connect_here_only(self, address):
        assert address == site.server_address
        return connect(self, address)

    with Site() as site:
        monkeypatch.setattr(socket, "getaddrinfo", resolve)
        monkeypatch.setattr(socket.socket, "connect", connect_here_only)
        threading.Thread(target=site.serve_forever, args=(0.005,), daemon=True).start()
        yield site
        site.shutdown()


def test_the_raw_reply_comes_back_to_a_client_that_says_who_it_is(site, monkeypatch):
    monkeypatch.setenv("http_proxy", site.url("", "other.test"))
    reply = site.fetch("/match", contact="club@site.test")
    assert (reply.url, reply.content_type, reply.body) == (site.url("/match"), "text/plain", b"report")
    assert [path for path, _, _ in site.requests] == ["/robots.txt", "/match"]
    for _, _, headers in site.requests:
        assert headers["User-Agent"].startswith("Touchline/")
        assert "club@site.test" in headers["User-Agent"]


def test_a_page_that_robots_txt_forbids_is_never_asked_for_even_through_a_redirect(site):
    site.pages["/robots.txt"] = [
        (200, {}, b"User-agent: touchline\nDisallow: /m*h$\n\nUser-agent: *\nAllow: /")
    ]
    site.pages["/old"] = [(301, {"Location": "/match"}, b"")]
    for path in ("/match", "/old"):
        with pytest.raises(Blocked, match=r"robots\.txt"):
            site.fetch(path)
    assert site.times_of("/match") == []


def test_nothing_is_fetched_while_robots_txt_fails(site):
    site.pages["/robots.txt"] = [(500, {}, b"")]
    with pytest.raises(TryLater):
        site.fetch("/match")
    assert site.times_of("/match") == []


@pytest.mark.parametrize(("robots", "gap_s"), [(b"", 2), (b"User-agent: *\nCrawl-delay: 10", 10)])
def test_fetchers_that_share_a_gate_keep_one_rate(site, robots, gap_s):
    site.pages["/robots.txt"] = [(200, {}, robots)]
    fetcher = site.fetcher()
    for client in (fetcher, fetcher, site.fetcher()):
        client.fetch(site.url("/match"))
    assert [at_s for _, at_s, _ in site.requests][:4] == [0, 2, 2 + gap_s, 2 + 2 * gap_s]
    assert len(site.times_of("/robots.txt")) == 2


def test_passing_failures_are_tried_again_after_longer_and_longer_waits(site):
    site.pages["/match"] = [(503, {"Retry-After": "soon"}, b"")]
    with pytest.raises(TryLater, match="HTTP 503"):
        site.fetch("/match")
    assert site.times_of("/match") == [2, 6, 14]


@pytest.mark.parametrize("as_date", [False, True])
def test_retry_after_is_obeyed(site, as_date):
    after = formatdate(time.time() + 31, usegmt=True) if as_date else "30"
    site.pages["/match"].insert(0, (429, {"Retry-After": after}, b""))
    assert site.fetch("/match").body == b"report"
    first, second = site.times_of("/match")
    assert 20 < second - first <= 31


def test_a_long_retry_after_is_left_to_the_caller_and_holds_for_other_fetchers(site):
    site.pages["/match"].insert(0, (429, {"Retry-After": "3600"}, b""))
    for _ in range(2):
        with pytest.raises(TryLater) as caught:
            site.fetch("/match")
        assert caught.value.after_s == 3600
    assert len(site.requests) == 2


@pytest.mark.parametrize("answer", [(403, {}, b""), (503, {"cf-mitigated": "challenge"}, b"")])
def test_a_block_is_reported_and_not_tried_again(site, answer):
    site.pages["/match"] = [answer]
    with pytest.raises(Blocked, match="save it, and import the file"):
        site.fetch("/match")
    assert len(site.times_of("/match")) == 1


def test_this_machine_is_refused_by_default(site):
    with pytest.raises(InputError, match=r"/match: this is not a public address"):
        site.fetch("/match", allow_loopback=False)
    assert site.requests == []


@pytest.mark.parametrize(
    ("target", "cause"),
    [
        ("http://inside.test/", "not a public address"),
        ("ftp://site.test/", "not a web address"),
        ("/old", "more than 5 times"),
        ("http://[", "malformed"),
        ("/gone", "HTTP 404"),
    ],
)
def test_a_redirect_is_checked_like_any_address(site, target, cause):
    site.pages["/old"] = [(302, {"Location": target}, b"")]
    with pytest.raises(InputError, match=cause):
        site.fetch("/old")


def test_a_redirect_to_another_site_asks_that_sites_robots_txt(site):
    site.pages["/old"] = [(302, {"Location": site.url("/match", "other.test")}, b"")]
    assert site.fetch("/old").url == site.url("/match", "other.test")
    assert len(site.times_of("/robots.txt")) == 2


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("file:///report.csv", "not a web address"),
        ("http://", "not a web address"),
        ("http://me:secret@site.test/", "^site.test: .*password"),
        ("http://unknown.test/", "could not be reached"),
    ],
)
def test_an_address_that_is_no_use_is_refused(site, url, cause):
    with pytest.raises(InputError, match=cause):
        site.fetcher().fetch(url)


def test_the_size_cap_counts_unpacked_bytes(site, monkeypatch):
    monkeypatch.setattr(fetching, "MAX_BYTES", 1_000_000)
    site.pages["/fits"] = [(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(1_000_000)))]
    site.pages["/match"] = [(200, {"Content-Encoding": "gzip"}, gzip.compress(bytes(1_000_001)))]
    assert len(site.fetch("/fits").body) == 1_000_000
    with pytest.raises(InputError, match="over 1 MB"):
        site.fetch("/match")


def test_a_reply_cut_short_is_not_taken_for_the_page(site):
    site.pages["/match"] = [(200, {"Content-Length": "100"}, b"rep")]
    with pytest.raises(TryLater, match="broke off"):
        site.fetch("/match")


@pytest.mark.parametrize(("limit", "pause_s"), [("TRANSFER_S", 0.01), ("SILENCE_S", 1)])
def test_a_reply_that_trickles_or_stalls_is_given_up(site, monkeypatch, limit, pause_s):
    def trickle():
        for _ in range(30):
            yield b"."
            time.sleep(pause_s)

    fetcher = site.fetcher()
    fetcher.fetch(site.url("/match"))
    monkeypatch.setattr(fetching, limit, 0.05)
    site.pages["/match"] = [(200, {}, trickle)]
    with pytest.raises(TryLater):
        fetcher.fetch(site.url("/match"))
