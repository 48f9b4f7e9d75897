import errno
import threading
from datetime import timedelta

import pytest
from celery.exceptions import SoftTimeLimitExceeded
from django.db import connection, transaction
from django.utils import timezone

from apps.jobs import runner, services
from apps.jobs.kinds import KINDS, JobKind, Postponed
from apps.jobs.models import Job
from apps.jobs.tasks import run_job
from workers.errors import InputError


@pytest.fixture
def sent(monkeypatch):
    """The (job id, queue) of each message."""
    messages = []
    monkeypatch.setattr(
        services.current_app, "send_task", lambda name, args, queue, **limits: messages.append((*args, queue))
    )
    return messages


@pytest.fixture
def queue(transactional_db, monkeypatch, sent):
    """Queues a job that calls `work(stages)`."""

    def enqueue(work=lambda stages: None, kind="test", background=False):
        monkeypatch.setitem(
            KINDS, kind, JobKind("Testing", "gpu", lambda _, stages: work(stages), background, 120)
        )
        return services.enqueue(kind, 1)

    return enqueue


def status(job):
    job.refresh_from_db()
    return job.status


def expire():
    Job.objects.update(due_at=timezone.now() - timedelta(seconds=1))


def test_a_message_is_sent_only_after_commit(queue, sent):
    with transaction.atomic():
        job = queue()
        assert sent == []
    assert sent == [(job.pk, "gpu")]


def test_duplicate_delivery_runs_job_once(queue):
    runs = []
    job = queue(runs.append)
    run_job(job.pk)
    run_job(job.pk)
    assert (len(runs), status(job)) == (1, "done")


def test_work_that_waits_is_not_queued_twice(queue):
    assert queue() == queue()


def test_work_asked_for_while_it_runs_is_done_after_that_run(queue, sent):
    first = services.claim(queue().pk)
    second = queue()
    assert services.claim(second.pk) is None
    sent.clear()
    runner.execute(first)
    assert sent == [(second.pk, "gpu")]
    assert services.claim(second.pk) == second


def test_stages_show_while_the_job_runs(queue, monkeypatch):
    monkeypatch.setattr(runner, "REPORT_EVERY_S", 0)
    seen = []

    def work(stages):
        stages("Reading")
        stages("Cutting")(0.25)
        seen.extend(Job.objects.get().stages)

    run_job(queue(work).pk)
    assert seen == [{"name": "Reading", "done": 1}, {"name": "Cutting", "done": 0.25}]


@pytest.mark.parametrize(
    ("error", "shown"),
    [
        (InputError("a.mp4: it is empty."), "a.mp4: it is empty."),
        (OSError(errno.ENOSPC, "No space left"), "disk is full"),
        (SoftTimeLimitExceeded(), "stopped after 2 minutes"),
        (KeyError("/secret/path"), "Something went wrong"),
    ],
)
def test_a_failure_is_explained_without_internals(queue, error, shown):
    def work(stages):
        raise error

    job = queue(work)
    run_job(job.pk)
    assert status(job) == "failed"
    assert shown in job.error
    assert "secret" not in job.error


def test_a_cancelled_job_never_starts(queue):
    runs = []
    job = queue(runs.append)
    services.cancel(job)
    run_job(job.pk)
    assert (runs, status(job)) == ([], "cancelled")


def test_a_running_job_stops_at_its_next_report_and_can_be_retried(queue):
    reached = []

    def work(stages):
        if not reached:
            services.cancel(job)
        reached.append("first")
        stages("Second")
        reached.append("second")

    job = queue(work)
    run_job(job.pk)
    assert (reached, status(job)) == (["first"], "cancelled")
    again = services.retry(job)
    run_job(again.pk)
    assert (reached[-1], status(again)) == ("second", "done")


def test_a_dead_workers_job_is_requeued_a_bounded_number_of_times(queue):
    job = queue()
    for expected in ["queued"] * (services.MAX_LOSSES - 1) + ["failed"]:
        services.claim(job.pk)
        services.sweep()
        assert status(job) == "running"  # its lease still holds
        expire()
        services.sweep()
        assert status(job) == expected


def test_a_worker_that_lost_its_lease_cannot_end_the_next_run(queue):
    job = queue(lambda stages: stages("Working"))
    stale = services.claim(job.pk)
    expire()
    services.sweep()
    services.claim(job.pk)
    runner.execute(stale)
    assert status(job) == "running"


def test_a_lost_message_is_sent_again(queue, sent):
    job = queue()
    services.sweep()
    assert len(sent) == 1
    expire()
    services.sweep()
    assert sent == [(job.pk, "gpu")] * 2


def test_a_postponed_job_is_sent_again_only_when_due(queue, sent):
    def work(stages):
        raise Postponed(30)

    job = queue(work)
    run_job(job.pk)
    services.sweep()
    assert (status(job), len(sent)) == ("queued", 1)
    expire()
    services.sweep()
    assert len(sent) == 2


def test_a_restart_resumes_a_job_without_counting_against_it(queue):
    job = services.claim(queue().pk)
    services.resume_all()
    assert (status(job), job.losses) == ("queued", 0)


def test_background_work_steps_back_for_other_work(queue):
    background = queue(lambda stages: stages("Scanning"), kind="slow", background=True)
    urgent = queue()
    run_job(background.pk)
    assert status(background) == "queued"
    run_job(urgent.pk)
    run_job(background.pk)
    assert status(background) == "done"


def test_racing_workers_claim_a_job_once(postgres, queue):
    job, start, claims = queue(), threading.Barrier(8), []

    def claim():
        start.wait()
        claims.append(services.claim(job.pk))
        connection.close()

    threads = [threading.Thread(target=claim) for _ in range(8)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert sorted(map(bool, claims)) == [False] * 7 + [True]
