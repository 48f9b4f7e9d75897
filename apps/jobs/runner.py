"""Running a claimed job: its lease, its progress and its end."""

import errno
import logging
import threading
import time
from collections.abc import Callable

from celery.exceptions import SoftTimeLimitExceeded
from django.db import DatabaseError, connection

from apps.jobs import services
from apps.jobs.kinds import KINDS, Postponed
from apps.jobs.models import Job
from workers.errors import InputError
from workers.progress import Progress

REPORT_EVERY_S = 0.5

logger = logging.getLogger(__name__)


class Interrupted(BaseException):
    """Raised out of a progress report. Like KeyboardInterrupt, it passes any `except Exception`."""


class Reporter:
    """Writes stages to the job's row, and learns in the same update whether to go on."""

    def __init__(self, job: Job) -> None:
        self._job = job
        self._reported_at = 0.0

    def begin(self, name: str) -> Progress:
        self.complete()
        stage = {"name": name, "done": 0.0}
        self._job.stages.append(stage)
        self._report()

        def progress(fraction: float) -> None:
            stage["done"] = round(float(fraction), 3)
            if time.monotonic() - self._reported_at >= REPORT_EVERY_S:
                self._report()

        return progress

    def complete(self) -> None:
        for stage in self._job.stages:
            stage["done"] = 1.0

    def _report(self) -> None:
        self._reported_at = time.monotonic()
        wanted = services.held(self._job).filter(cancel_requested=False).update(stages=self._job.stages)
        if not wanted or self._is_in_the_way():
            raise Interrupted

    def _is_in_the_way(self) -> bool:
        own = KINDS[self._job.kind]
        urgent = [name for name, kind in KINDS.items() if kind.queue == own.queue and not kind.background]
        return own.background and Job.objects.filter(status=Job.Status.QUEUED, kind__in=urgent).exists()


def repeat(action: Callable[[], None], every_s: float) -> threading.Event:
    """Call `action` now and then from a thread, through database outages, until the event is set."""
    stop = threading.Event()

    def loop() -> None:
        while not stop.wait(every_s):
            try:
                action()
            except DatabaseError:
                logger.exception("The database cannot be reached")
            finally:
                connection.close()

    threading.Thread(target=loop, daemon=True).start()
    return stop


def execute(job: Job) -> None:
    reporter = Reporter(job)
    heartbeat = repeat(lambda: services.renew(job), services.LEASE.total_seconds() / 4)
    try:
        KINDS[job.kind].run(job.subject_id, reporter.begin)
    except Interrupted:
        services.requeue(job)  # which ends it, if it was cancelled
    except Postponed as wait:
        services.requeue(job, after_s=wait.after_s)
    except SoftTimeLimitExceeded:
        minutes = KINDS[job.kind].limit_s / 60
        services.finish(job, Job.Status.FAILED, f"It was stopped after {minutes:g} minutes.")
    except InputError as error:
        services.finish(job, Job.Status.FAILED, str(error))
    except Exception as error:
        if services.held(job).exists():  # or else its game was deleted under it
            logger.exception("%s crashed", job)
        services.finish(job, Job.Status.FAILED, _explain(job, error))
    else:
        reporter.complete()
        services.finish(job, Job.Status.DONE)
    finally:
        heartbeat.set()


def _explain(job: Job, error: Exception) -> str:
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return "The server's disk is full. Free some space, then retry."
    return f"Something went wrong in Touchline. Retry, or look for job {job.pk} in the server's log."
