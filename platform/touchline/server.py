"""`touchline up`: migrate, then run the web server and a worker for each queue."""

import fcntl
import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, get_args

import django
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from kombu.exceptions import OperationalError as BrokerError

from apps.jobs.kinds import Queue
from touchline.address import Address
from touchline.supervisor import Child, Supervisor
from workers.errors import InputError

if TYPE_CHECKING:
    from apps.accounts.models import User

WEB_THREADS = 32  # each upload, and each browser that plays a video, holds one
WORKER_RESTART_KB = 500_000  # a process that grew past this, as by training, is replaced after its job
VIDEO_NICENESS = 8  # video work can fill every core; pages, and a browser on the same machine, go first
QUEUES = get_args(Queue)


def open_installation(folder: Path) -> None:
    """Set Django up on a data folder, for this process and those it starts."""
    os.environ.update(TOUCHLINE_DATA=str(folder), DJANGO_SETTINGS_MODULE="touchline.settings")
    django.setup()
    try:
        connection.ensure_connection()
    except OperationalError as error:
        raise InputError(f"The database cannot be reached: {error}") from error


def serve(folder: Path, address: Address, *, demo: bool = False) -> None:
    """Run until a stop signal. The demo's content is made while the processes start."""
    with (folder / "running.lock").open("w") as running, address.listen() as listener:
        try:
            fcntl.flock(running, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise InputError(f"{folder}: Touchline is running on this data folder already.") from None
        address = replace(address, port=listener.getsockname()[1])
        hosts = [*address.hosts(), *filter(None, [os.environ.get("TOUCHLINE_ALLOWED_HOSTS")])]
        os.environ.update(TOUCHLINE_PUBLIC_URL=address.public_url, TOUCHLINE_ALLOWED_HOSTS=",".join(hosts))
        os.umask(0o077)  # the data folder may have been there before, open to all
        open_installation(folder)
        admin = _prepare()
        workers = [_worker(queue) for queue in QUEUES]
        with Supervisor([_web_server(address, listener.fileno()), *workers]) as supervisor:
            if demo:
                from touchline.demo import fill

                fill(admin)
            _announce(address, admin)
            connection.close()
            while True:
                supervisor.wait(1)


def _prepare() -> "User":
    from apps.accounts.services import first_admin
    from apps.jobs.services import resume_all
    from touchline.celery import app

    call_command("migrate", verbosity=0)
    if not settings.REDIS_URL:
        settings.BROKER_FILE.unlink(missing_ok=True)  # it keeps every message ever sent; the jobs are rows
    with app.connection_for_write() as broker:
        try:
            for queue in QUEUES:  # before the workers race each other to create the broker's tables
                broker.default_channel.queue_declare(queue)
        except BrokerError as error:
            raise InputError(f"The broker cannot be reached: {error}") from error
    if connection.vendor == "sqlite":  # no other machine can be at work on it
        resume_all()
    return first_admin()


def _web_server(address: Address, listener: int) -> Child:
    command = [
        *[sys.executable, "-P", "-m", "gunicorn", "touchline.wsgi", f"--bind=fd://{listener}"],
        *[f"--threads={WEB_THREADS}", "--timeout=120", "--log-level=warning", "--no-control-socket"],
    ]
    if address.certificate:
        command += [f"--certfile={address.certificate}", f"--keyfile={address.key or address.certificate}"]
    return Child("web server", command, [listener])


def _worker(queue: str) -> Child:
    command = [
        *[sys.executable, "-P", "-m", "celery", "--quiet", "--app=touchline.celery", "worker"],
        *[f"--queues={queue}", f"--hostname={queue}@%h", "--concurrency=1", "--loglevel=warning"],
        *["--without-gossip", "--without-mingle", "--without-heartbeat"],
        f"--max-memory-per-child={WORKER_RESTART_KB}",
    ]
    return Child(
        f"worker of the {queue} queue", command, niceness=0 if queue == "default" else VIDEO_NICENESS
    )


def _announce(address: Address, admin: "User") -> None:
    from apps.accounts.tokens import sign_in_path

    url, *others = address.urls()
    lines = [
        f"Touchline is running at {url}",
        *(f"                 and at {other}" for other in others),
        f"Sign in with this link, which works once: {url}{sign_in_path(admin)}",
        f"Its data is in {settings.DATA_DIR}. Press Ctrl-C to stop.",
    ]
    if os.geteuid() == 0:
        lines.append("It is running as root. Use an ordinary user before you let other people in.")
    print("\n".join(lines), flush=True)
