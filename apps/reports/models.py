from django.db import models

from apps.matches.models import Game, OfGame


class Report(OfGame):
    """The match report that a game's events were last read from."""

    game = models.OneToOneField(Game, models.CASCADE, related_name="report")
    name = models.CharField(max_length=255)
    content = models.BinaryField(help_text="The file as it came, so that it can be read again.")
    source = models.CharField(max_length=40, help_text="The format it was recognised as.")
    notes = models.JSONField(default=list, help_text="Warnings, and each line that gave no event.")
    imported_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name
