from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import routers, serializers, viewsets
from rest_framework.decorators import action
from rest_framework.request import Request
from rest_framework.response import Response

from apps.accounts.access import ClubSerializer, ClubViewSet
from apps.annotations import services
from apps.annotations.models import Event
from apps.matches.api import VideoTimeField
from workers.reports.minutes import read_minute


class EventSerializer(ClubSerializer[Event]):
    """`video_s` and `minute` read as the pipeline's conclusion, and are written as your word."""

    video_s = VideoTimeField(
        required=False,
        allow_null=True,
        validators=Event._meta.get_field("tagged_s").validators,
        help_text="Seconds or [H:]MM:SS of video time. Writing it confirms the event; null takes that back.",
    )
    minute = serializers.IntegerField(
        required=False,
        allow_null=True,
        min_value=0,
        max_value=999,
        help_text="As a report prints it; `45+2` works.",
    )
    added = serializers.IntegerField(required=False, min_value=0, max_value=99)

    class Meta:
        model = Event
        read_only_fields = [
            *["id", "player", "source", "tagged_s", "window_start_s", "window_end_s", "period"],
            *["confidence", "needs_review", "reasons", "clip"],
        ]
        fields = [
            *["game", "kind", "detail", "side", "player_name", "video_s", "minute", "added", "rejected"],
            *read_only_fields,
        ]

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        if isinstance(data, Mapping) and isinstance(text := data.get("minute"), str) and text.strip():
            if not (printed := read_minute(text)):
                raise serializers.ValidationError(
                    {"minute": "Write it as a report does, such as 38 or 45+1."}
                )
            data = {"added": printed[1], **dict(data.items()), "minute": printed[0]}
        values = super().to_internal_value(data)
        if "minute" in values:
            values = {"added": 0, "reported_period": None} | values
        said = {"video_s": "tagged_s", "minute": "reported_minute", "added": "reported_added"}
        return {said.get(name, name): value for name, value in values.items()}

    def create(self, validated_data: dict[str, Any]) -> Event:
        return services.save_edit(Event(**validated_data))

    def update(self, instance: Event, validated_data: dict[str, Any]) -> Event:
        return services.save_edit(instance, **validated_data) if validated_data else instance


class Events(ClubViewSet[Event], viewsets.ModelViewSet[Event]):
    """A game's events. Give one a `video_s` or a `minute`, and its clip follows."""

    queryset = Event.objects.select_related("clip")
    serializer_class = EventSerializer
    filterset_fields = ["game", "kind", "side", "player", "source", "needs_review", "rejected"]
    search_fields = ["player_name"]
    ordering_fields = ["id", "video_s", "confidence"]

    def perform_destroy(self, instance: Event) -> None:
        services.remove(instance)

    @extend_schema(request=None)
    @action(detail=True, methods=["post"])
    def confirm(self, request: Request, pk: str) -> Response:
        """Agree that the event happened at its `video_s`."""
        return Response(self.get_serializer(services.confirm(self.get_object())).data)


router = routers.SimpleRouter()
router.register("events", Events)
