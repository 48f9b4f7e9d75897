import math

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models

from apps.matches.models import Game, OfGame, Player
from workers.timeline.clocks import format_minute, format_time
from workers.timeline.kinds import KINDS


def kind_choices() -> dict[str, str]:
    return KINDS


class Event(OfGame):
    """What someone says happened (the editable fields), and where the pipeline placed it (the rest)."""

    class Source(models.TextChoices):
        PERSON = "person", "Tagged"
        REPORT = "report", "From the report"
        VIDEO = "video", "Found in the video"

    class Side(models.TextChoices):
        HOME = "home"
        AWAY = "away"

    class Detail(models.TextChoices):
        PENALTY = "penalty", "penalty"
        OWN_GOAL = "own_goal", "own goal"

    game = models.ForeignKey(Game, models.CASCADE, related_name="events")
    kind = models.CharField(max_length=30, choices=kind_choices)
    detail = models.CharField(max_length=10, choices=Detail, blank=True)
    side = models.CharField(max_length=4, choices=Side, blank=True, help_text="Of a goal, the side credited.")
    player_name = models.CharField(max_length=200, blank=True, help_text="A name or a shirt number.")
    player = models.ForeignKey(Player, models.SET_NULL, null=True, blank=True, related_name="events")
    tagged_s = models.FloatField(
        null=True,
        blank=True,
        validators=[MinValueValidator(0), MaxValueValidator(48 * 3600)],
        help_text="The video time that a person gave. It outranks all other evidence.",
    )
    reported_minute = models.PositiveSmallIntegerField(
        null=True, blank=True, validators=[MaxValueValidator(999)]
    )
    reported_added = models.PositiveSmallIntegerField(default=0, validators=[MaxValueValidator(99)])
    reported_period = models.PositiveSmallIntegerField(null=True, blank=True)
    rejected = models.BooleanField(default=False, help_text="A person said that this is no event.")

    source = models.CharField(max_length=10, choices=Source, default=Source.PERSON, editable=False)
    report_key = models.CharField(max_length=200, blank=True, editable=False)
    edited = models.BooleanField(
        default=False,
        editable=False,
        help_text="Changed by a person, so no report or analysis overwrites it.",
    )

    video_s = models.FloatField(null=True, editable=False, help_text="The best guess of its video time.")
    window_start_s = models.FloatField(null=True, editable=False)
    window_end_s = models.FloatField(null=True, editable=False)
    period = models.PositiveSmallIntegerField(null=True, editable=False)
    minute = models.PositiveSmallIntegerField(null=True, editable=False)
    added = models.PositiveSmallIntegerField(default=0, editable=False)
    confidence = models.FloatField(default=0, editable=False)
    needs_review = models.BooleanField(default=True, editable=False)
    reasons = models.JSONField(default=list, editable=False)

    class Meta:
        ordering = ["game_id", models.F("video_s").asc(nulls_last=True), "minute", "added", "pk"]

    def __str__(self) -> str:
        return f"{self.printed_minute} {self.get_kind_display()}".strip()

    def clean(self) -> None:
        super().clean()
        if self._state.adding and self.tagged_s is None and self.reported_minute is None:
            raise ValidationError("Give the time in the video, or the minute of the game.")
        if self.game_id and self.tagged_s is not None:
            spans = [video.span for video in self.game.videos.exclude(status="failed")]
            end_s = max((span.end_s if span else math.inf for span in spans), default=math.inf)
            if self.tagged_s > end_s:
                raise ValidationError(
                    f"{format_time(self.tagged_s)} is past the video's end, {format_time(end_s)}."
                )

    @property
    def printed_minute(self) -> str:
        return "" if self.minute is None else format_minute(self.minute, self.added)
