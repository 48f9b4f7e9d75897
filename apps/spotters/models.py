import uuid
from pathlib import Path

from django.conf import settings
from django.db import models

from apps.accounts.models import ClubOwned
from apps.jobs.models import Job
from apps.matches.models import League
from workers.logos.classifiers import options


def architecture_choices() -> dict[str, str]:
    return options.ARCHITECTURES


def size_choices() -> dict[str, str]:
    return {size: size for size in options.SIZES}


def pictures_name(model: "LogoModel", filename: str) -> str:
    return f"{model.folder}/pictures.zip"


class LogoModel(ClubOwned):
    """A classifier of one league's replay wipes (Valand et al. 2021, section 4.4)."""

    club_lookup = "league__club"

    league = models.ForeignKey(League, models.CASCADE, related_name="logo_models")
    architecture = models.CharField(
        max_length=30, choices=architecture_choices, default=options.DEFAULT_ARCHITECTURE
    )
    size = models.CharField("input size", max_length=10, choices=size_choices, default=options.DEFAULT_SIZE)
    colour = models.BooleanField(default=False, help_text="RGB input in place of grey.")
    synthetic = models.BooleanField(default=False, help_text="Also train on synthetic logo frames.")
    pictures = models.FileField(
        upload_to=pictures_name,
        blank=True,
        help_text="A zip of the folders logo/ and background/. Left empty: the wipes found in its games.",
    )
    active = models.BooleanField(
        default=False,
        help_text="The league's games use its newest active model. One that does well on a game it did "
        "not learn from is made active by itself.",
    )
    report = models.JSONField(null=True, editable=False)
    job = models.ForeignKey(Job, models.SET_NULL, null=True, editable=False, related_name="+")
    key = models.UUIDField(default=uuid.uuid4, editable=False)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"{self.get_architecture_display()} for {self.league}"

    @property
    def folder(self) -> str:
        return f"logo-models/{self.key.hex}"

    @property
    def path(self) -> Path:
        """The folder of its weights."""
        return Path(settings.MEDIA_ROOT, self.folder, "weights")
