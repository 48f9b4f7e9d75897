from functools import partial

import pytest
from django.utils import timezone

from apps.jobs import runner
from apps.jobs import services as jobs
from apps.jobs.models import Job
from apps.reports import fetching
from apps.reports.models import Host, ReportFile
from tests.workers.reports.test_fetching import site as site
from workers.reports import fetching as fetcher


@pytest.fixture
def web(site, monkeypatch):
    """A site on this machine, which may be asked quickly. No other connection can open."""
    monkeypatch.setattr(fetching, "Fetcher", partial(fetcher.Fetcher, allow_loopback=True))
    monkeypatch.setattr(fetcher, "GAP_S", 0.01)
    return site


@pytest.fixture
def work(db):
    """Runs the newest waiting job once and gives its row. With `later`, every wait has passed first."""

    def run(later=False):
        if later:
            Host.objects.update(free_at=timezone.now())
            ReportFile.objects.update(fetch_at=timezone.now())
        job = jobs.claim(Job.objects.filter(status="queued", kind__contains="report").first().pk)
        runner.execute(job)
        return Job.objects.get(pk=job.pk)

    return run
