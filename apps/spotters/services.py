from django.db import transaction

from apps.jobs.services import enqueue
from apps.spotters.models import LogoModel
from workers.errors import InputError


@transaction.atomic
def train(model: LogoModel) -> None:
    if model.report:
        raise InputError("It is trained already. Add a new model to train again.")
    model.save()
    model.job = enqueue("train-logos", model.pk, club_id=model.league.club_id)
    model.save(update_fields=["job"])
