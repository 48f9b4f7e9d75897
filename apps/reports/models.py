from django.conf import settings
from django.db import models
from django.urls import reverse
from django.utils import timezone

from apps.accounts.models import Club, ClubOwned
from apps.annotations.models import Event, KindField
from apps.matches.models import Game, OfGame, Season, Team
from workers.timeline.clocks import format_minute

MAX_URL = 2000


class Import(ClubOwned):
    """An admin's list of addresses or season file. Each match in it becomes a game of the club."""

    club = models.ForeignKey(Club, models.CASCADE, related_name="imports")
    season = models.ForeignKey(
        Season,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="Of the games that are new.",
    )
    user = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.SET_NULL, null=True, editable=False, related_name="+"
    )
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return f"Import {self.pk} into {self.club}"


class ReportFile(ClubOwned):
    """A report exactly as it came, so that it can be previewed, and read again by a better parser."""

    class Status(models.TextChoices):
        FETCHING = "fetching"
        READY = "ready"
        FAILED = "failed"
        BLOCKED = "blocked"

    club = models.ForeignKey(Club, models.CASCADE, related_name="report_files")
    game = models.ForeignKey(Game, models.CASCADE, null=True, blank=True, related_name="report_files")
    batch = models.ForeignKey(Import, models.SET_NULL, null=True, blank=True, related_name="files")
    name = models.CharField(max_length=255)
    url = models.CharField(max_length=MAX_URL, blank=True)
    content = models.BinaryField(default=b"")
    status = models.CharField(max_length=10, choices=Status, default=Status.READY)
    error = models.TextField(blank=True, help_text="Why it is not here, or not yet.")
    attempts = models.PositiveSmallIntegerField(default=0, help_text="Rounds of fetching that failed.")
    fetch_at = models.DateTimeField(default=timezone.now, help_text="It is not asked for before this.")
    outcome = models.TextField(blank=True, help_text="What its import did; empty until it has run.")
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name


class Report(OfGame):
    """The match report that a game's events were last read from."""

    game = models.OneToOneField(Game, models.CASCADE, related_name="report")
    file = models.ForeignKey(ReportFile, models.RESTRICT, related_name="reports")
    name = models.CharField(max_length=255)
    source = models.CharField(max_length=40, help_text="The format it was recognised as.")
    title = models.TextField(help_text="The match and its score, as the report has them.")
    match_key = models.TextField(help_text="Tells its match from the file's others.")
    goals_add_up = models.BooleanField(null=True, help_text="To the score; unknown when it gives none.")
    notes = models.JSONField(default=list, help_text="Warnings, and each line that gave no event.")
    imported_at = models.DateTimeField(auto_now=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("game-report", args=[self.game_id])


class Comment(models.Model):
    """A line of a report's commentary. Lines from before or after the game have no minute."""

    report = models.ForeignKey(Report, models.CASCADE, related_name="comments")
    text = models.TextField()
    folded = models.TextField(help_text="The text without case or accents, for searching.")
    minute = models.PositiveIntegerField(null=True)
    added = models.PositiveIntegerField(default=0)
    period = models.PositiveIntegerField(null=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    @property
    def printed_minute(self) -> str:
        return "" if self.minute is None else format_minute(self.minute, self.added)


class Code(ClubOwned):
    """What one of an analyst's codes in Sportscode or Nacsport means to a club."""

    club = models.ForeignKey(Club, models.CASCADE, related_name="codes")
    code = models.CharField(max_length=200, help_text="Without case, accents or punctuation.")
    kind = KindField(max_length=30, blank=True, help_text="Empty: the code is ignored.")
    side = models.CharField(max_length=4, choices=Event.Side, blank=True, help_text="The same in each game.")
    team = models.ForeignKey(
        Team, models.SET_NULL, null=True, blank=True, related_name="+", help_text="Or: wherever it plays…"
    )
    rival = models.ForeignKey(
        Team,
        models.SET_NULL,
        null=True,
        blank=True,
        related_name="+",
        help_text="…or whoever plays this one.",
    )

    class Meta:
        ordering = ["club_id", "code"]
        constraints = [models.UniqueConstraint(fields=["club", "code"], name="one_meaning_per_code")]

    def __str__(self) -> str:
        return self.code


class Host(models.Model):
    """When a site may next be asked, by whichever worker."""

    name = models.CharField(primary_key=True, max_length=MAX_URL)
    free_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name
