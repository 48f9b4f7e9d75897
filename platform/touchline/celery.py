"""The Celery app: `celery --app touchline.celery worker --queues gpu,media,default`."""

import os
import warnings

from celery import Celery
from celery.exceptions import SecurityWarning

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "touchline.settings")

# Each worker would print seven lines that name an option `touchline up` does not have; it says this once.
warnings.filterwarnings("ignore", "You're running the worker with superuser privileges", SecurityWarning)

app = Celery("touchline", include=["apps.jobs.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.set_default()  # for every thread, not just the one that imported this module
