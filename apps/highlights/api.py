from dataclasses import fields
from typing import Any

from django.http import Http404, HttpResponseBase
from django.utils.text import slugify
from rest_framework import routers, serializers, viewsets
from rest_framework.request import Request
from rest_framework.reverse import reverse

from apps.accounts.access import ClubModelViewSet, ClubSerializer, ClubViewSet
from apps.footage.serving import file_action, send_file
from apps.highlights.models import Analysis, Clip, ClipRule, Reel, Rendering
from workers.clipping import rules


class ClipRuleSerializer(ClubSerializer[ClipRule]):
    class Meta:
        model = ClipRule
        fields = ["id", "league", "kind", *(field.name for field in fields(rules.ClipRule))]


class ClipRules(ClubModelViewSet[ClipRule]):
    """A league's numbers for the clipping protocol. They apply when a game is next processed."""

    queryset = ClipRule.objects.all()
    serializer_class = ClipRuleSerializer
    filterset_fields = ["league", "kind"]


class FileUrl(serializers.URLField):
    """The address of a rendering's file, or null while it is not ready."""

    def __init__(self) -> None:
        super().__init__(source="*", read_only=True, allow_null=True)

    def to_representation(self, value: Any) -> Any:
        if value.status != Rendering.Status.READY:
            return None
        return reverse(
            f"{value._meta.model_name}-{self.field_name}", [value.pk], request=self.context["request"]
        )


class RenderingSerializer(serializers.ModelSerializer[Any]):
    status = serializers.ChoiceField(Rendering.Status.choices, read_only=True)
    file = FileUrl()


class ClipSerializer(RenderingSerializer):
    segments = serializers.ListField(
        child=serializers.ListField(child=serializers.FloatField()), read_only=True
    )
    thumbnail = FileUrl()

    class Meta:
        model = Clip
        fields = ["id", "game", "event", "status", "error", "segments", "duration_s", "file", "thumbnail"]


class ReelSerializer(RenderingSerializer):
    class Meta:
        model = Reel
        fields = ["id", "game", "status", "error", "duration_s", "file"]


class Renderings(ClubViewSet[Any], viewsets.ReadOnlyModelViewSet[Any]):
    def get_ready(self) -> Any:
        row = self.get_object()
        if row.status != Rendering.Status.READY:
            raise Http404("It has not been cut yet.")
        return row

    @file_action("video/mp4")
    def file(self, request: Request, pk: str) -> HttpResponseBase:
        """The MP4, with Range."""
        row = self.get_ready()
        title = f"{row.game} {row.event if isinstance(row, Clip) else 'highlights'}".replace("+", " ")
        return send_file(request, row.file, "video/mp4", f"{slugify(title, allow_unicode=True)}.mp4")


class Clips(Renderings):
    """One clip for each event that has a place in the video."""

    queryset = Clip.objects.all()
    serializer_class = ClipSerializer
    filterset_fields = ["game", "event", "event__kind"]

    @file_action("image/jpeg")
    def thumbnail(self, request: Request, pk: str) -> HttpResponseBase:
        """A picture of the event."""
        return send_file(request, self.get_ready().thumbnail, "image/jpeg", "thumbnail.jpg")


class Reels(Renderings):
    """Each game's clips, joined."""

    queryset = Reel.objects.all()
    serializer_class = ReelSerializer
    filterset_fields = ["game"]


class AnalysisSerializer(serializers.ModelSerializer[Analysis]):
    class Meta:
        model = Analysis
        fields = ["id", "game", "data"]


class Analyses(ClubViewSet[Analysis], viewsets.ReadOnlyModelViewSet[Analysis]):
    """What was seen in a game: clock, scores, breaks, cuts, replays, loudness, and notices for people."""

    queryset = Analysis.objects.all()
    serializer_class = AnalysisSerializer
    filterset_fields = ["game"]


router = routers.SimpleRouter()
router.register("clip-rules", ClipRules)
router.register("clips", Clips)
router.register("reels", Reels)
router.register("analyses", Analyses)
