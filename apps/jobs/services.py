"""Every change of a job's state. Each is one conditional update, so racing workers agree."""

import logging
from datetime import timedelta
from typing import Any

from celery import current_app
from django.db import IntegrityError, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError

from apps.jobs.kinds import KINDS
from apps.jobs.models import Job
from workers.errors import InputError

LEASE = timedelta(seconds=40)
RESEND_AFTER = timedelta(seconds=60)  # a broker may lose messages, and a second one does no harm
MAX_LOSSES = 3
KILL_AFTER_S = 30  # past its limit, for a job stuck where Python cannot interrupt it

logger = logging.getLogger(__name__)
Status = Job.Status


def enqueue(kind: str, subject_id: int, *, club_id: int | None = None, game_id: int | None = None) -> Job:
    """Have the work done once the present transaction commits. If it is waiting already, that job serves."""
    with transaction.atomic():
        # The lock keeps a worker from starting the waiting job before it can see the caller's changes.
        job, created = Job.objects.select_for_update().get_or_create(
            kind=kind,
            subject_id=subject_id,
            status=Status.QUEUED,
            defaults={"club_id": club_id, "game_id": game_id, "due_at": timezone.now() + RESEND_AFTER},
        )
    if created:
        _send(job)
    return job


def _send(job: Job) -> None:
    kind = KINDS[job.kind]

    def send() -> None:
        try:
            current_app.send_task(
                "apps.jobs.tasks.run_job",
                args=[job.pk],
                queue=kind.queue,
                soft_time_limit=kind.limit_s,
                time_limit=kind.limit_s + KILL_AFTER_S,
            )
        except OperationalError:
            logger.exception("The broker did not take job %s; the sweep will send it again", job.pk)

    transaction.on_commit(send)


def _update_unless_twin(jobs: QuerySet[Job], **changes: Any) -> bool:
    """False when nothing matched, or when the same work already has the new status."""
    try:
        with transaction.atomic():
            return bool(jobs.update(**changes))
    except IntegrityError:
        return False


def claim(job_id: int) -> Job | None:
    now = timezone.now()
    claimed = _update_unless_twin(
        Job.objects.filter(pk=job_id, status=Status.QUEUED),
        status=Status.RUNNING,
        runs=F("runs") + 1,
        stages=[],
        started_at=now,
        due_at=now + LEASE,
    )
    return Job.objects.filter(pk=job_id).first() if claimed else None


def held(job: Job) -> QuerySet[Job]:
    """The job's row, for as long as the run that claimed it is the present one."""
    return Job.objects.filter(pk=job.pk, status=Status.RUNNING, runs=job.runs)


def renew(job: Job) -> None:
    held(job).update(due_at=timezone.now() + LEASE)


def finish(job: Job, status: Job.Status, error: str = "") -> None:
    held(job).update(status=status, error=error, stages=job.stages, finished_at=timezone.now())
    for twin in Job.objects.filter(kind=job.kind, subject_id=job.subject_id, status=Status.QUEUED):
        _send(twin)  # its own message may have come while this run was in its way


def requeue(job: Job, *, lost: bool = False, after_s: float = 0) -> None:
    """Put a running job at the back of its queue, unless it was cancelled or the same work waits there."""
    requeued = _update_unless_twin(
        held(job).filter(cancel_requested=False),
        status=Status.QUEUED,
        losses=F("losses") + int(lost),
        due_at=timezone.now() + (timedelta(seconds=after_s) or RESEND_AFTER),
    )
    if not requeued:
        finish(job, Status.CANCELLED)
    elif not after_s:  # or else the sweep sends it, when it is due
        _send(job)


def cancel(job: Job) -> None:
    """A waiting job ends at once; a running one at its next report of progress."""
    row = Job.objects.filter(pk=job.pk)
    if not (
        row.filter(status=Status.QUEUED).update(status=Status.CANCELLED, finished_at=timezone.now())
        or row.filter(status=Status.RUNNING).update(cancel_requested=True)
    ):
        raise InputError("This job has ended already.")


def retry(job: Job) -> Job:
    if job.is_active:
        raise InputError("This job has not ended yet.")
    return enqueue(job.kind, job.subject_id, club_id=job.club_id, game_id=job.game_id)


def sweep() -> None:
    """Recover jobs whose worker died or whose message was lost."""
    now = timezone.now()
    for job in Job.objects.filter(status=Status.RUNNING, due_at__lt=now):
        logger.warning("The worker of job %s stopped answering", job.pk)
        if job.losses + 1 < MAX_LOSSES:
            requeue(job, lost=True)
        else:
            finish(job, Status.FAILED, f"Its worker stopped {MAX_LOSSES} times, perhaps for lack of memory.")
    overdue = Job.objects.filter(status=Status.QUEUED, due_at__lt=now)
    for job in overdue.order_by("pk"):
        if overdue.filter(pk=job.pk).update(due_at=now + RESEND_AFTER):
            _send(job)


def resume_all() -> None:
    """Queue every unfinished job again. Only for when no worker can be running."""
    Job.objects.filter(status=Status.QUEUED).update(due_at=timezone.now())
    for job in Job.objects.filter(status=Status.RUNNING).order_by("pk"):
        requeue(job)
    sweep()
