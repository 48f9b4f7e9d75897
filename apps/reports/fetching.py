"""Fetching reports in a job: one rate for all workers, and waits that leave the worker free."""

import time
from collections.abc import Callable
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from apps.reports.models import Host, ReportFile
from workers.errors import InputError
from workers.reports.fetching import Blocked, Fetcher, TryLater

LONGEST_SLEEP_S = 8  # covers the gap kept at the slowest known host; for longer, the job is postponed
NAP_S = 0.25
ROUNDS = 5
FIRST_BACKOFF_S = 30  # doubled after each round
LONGEST_POSTPONEMENT_S = 6 * 3600


class HostGate:
    """The fetcher's gate, as a row for each host."""

    def __init__(self) -> None:
        self.entries = 0

    def enter(self, host: str, gap_s: float) -> float:
        now = timezone.now()
        row, _ = Host.objects.get_or_create(name=host, defaults={"free_at": now})
        if Host.objects.filter(name=host, free_at__lte=now).update(free_at=now + _bounded(gap_s)):
            self.entries += 1
            return 0
        row.refresh_from_db()
        return (row.free_at - now).total_seconds()

    def close(self, host: str, for_s: float) -> None:
        until = timezone.now() + _bounded(for_s)
        Host.objects.get_or_create(name=host, defaults={"free_at": until})
        Host.objects.filter(name=host, free_at__lt=until).update(free_at=until)


def _bounded(seconds: float) -> timedelta:
    """A site may name any number; one wild header must not shut its host for good."""
    return timedelta(seconds=min(seconds, 7 * 24 * 3600))


class Courier:
    """Fetches files one after another. While it sleeps it calls `check_in`, which may end the job."""

    def __init__(self, check_in: Callable[[], None]) -> None:
        self._check_in = check_in
        self._gate = HostGate()
        self._fetcher = Fetcher(self._gate, contact=settings.FETCH_CONTACT, sleep=self._sleep)

    def _sleep(self, seconds: float) -> None:
        if seconds > LONGEST_SLEEP_S:
            raise TryLater("The site is busy, or has asked Touchline to wait.", seconds)
        until = time.monotonic() + seconds
        while (left_s := until - time.monotonic()) > 0:
            self._check_in()
            time.sleep(min(left_s, NAP_S))

    def fetch(self, file: ReportFile) -> None:
        """Leaves the file ready, failed, blocked, or still fetching with a later `fetch_at`."""
        entries = self._gate.entries
        try:
            file.content = self._fetcher.fetch(file.url).body
            file.status, file.error = ReportFile.Status.READY, ""
        except TryLater as error:
            _put_off(file, error, was_asked=self._gate.entries > entries)
        except InputError as error:
            file.status = (
                ReportFile.Status.BLOCKED if isinstance(error, Blocked) else ReportFile.Status.FAILED
            )
            file.error = str(error)
        fields = ("content", "status", "error", "attempts", "fetch_at")
        ReportFile.objects.filter(pk=file.pk).update(**{name: getattr(file, name) for name in fields})


def _put_off(file: ReportFile, error: TryLater, *, was_asked: bool) -> None:
    """Waiting for a turn is no failure, so only a round in which the site was asked counts."""
    wait_s = max(error.after_s, FIRST_BACKOFF_S * 2**file.attempts * was_asked)
    file.attempts += was_asked
    file.error = str(error)
    if wait_s > LONGEST_POSTPONEMENT_S:
        file.status = ReportFile.Status.FAILED
        file.error = f"{file.url}: the site asks to be left alone for hours. Try again another day."
    elif file.attempts >= ROUNDS:
        file.status = ReportFile.Status.FAILED
        file.error += f" Touchline gave up after {ROUNDS} rounds."
    else:
        file.fetch_at = timezone.now() + timedelta(seconds=wait_s)


def seconds_until_due(file: ReportFile) -> float:
    return (file.fetch_at - timezone.now()).total_seconds()
