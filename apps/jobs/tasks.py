from celery import shared_task
from celery.signals import worker_ready

from apps.jobs import runner, services

SWEEP_EVERY_S = 10


@shared_task
def run_job(job_id: int) -> None:
    if job := services.claim(job_id):
        runner.execute(job)


@worker_ready.connect
def start_sweeping(**signal: object) -> None:
    """Every worker sweeps, outside its pool, so recovery needs no scheduler and waits for no job."""
    runner.repeat(services.sweep, SWEEP_EVERY_S)
