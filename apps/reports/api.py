from typing import Any

from rest_framework import mixins, routers, serializers

from apps.accounts.access import ClubRelation, ClubViewSet, require
from apps.accounts.models import Role
from apps.matches.models import Game
from apps.reports import services
from apps.reports.models import Report
from workers.reports.document import MAX_BYTES


class ReportSerializer(serializers.ModelSerializer[Report]):
    game = ClubRelation(queryset=Game.objects.all())
    file = serializers.FileField(write_only=True, required=False, max_length=255)
    text = serializers.CharField(write_only=True, required=False, help_text="Pasted, in place of a file.")
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)

    class Meta:
        model = Report
        read_only_fields = ["id", "name", "source", "notes", "imported_at"]
        fields = ["game", "file", "text", *read_only_fields]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        require(attrs["game"], self.context["request"].user, Role.EDITOR)
        if ("file" in attrs) == ("text" in attrs):
            raise serializers.ValidationError("Give either a file or pasted text.")
        return attrs

    def create(self, validated_data: dict[str, Any]) -> Report:
        game = validated_data["game"]
        if file := validated_data.get("file"):
            # One byte past the limit is enough for the reader to refuse it.
            return services.import_report(game, file.name, file.read(MAX_BYTES + 1))
        return services.import_report(game, "Pasted text", validated_data["text"].encode())


class Reports(
    mixins.ListModelMixin,
    mixins.CreateModelMixin,
    mixins.RetrieveModelMixin,
    mixins.DestroyModelMixin,
    ClubViewSet[Report],
):
    """A game's match report. Posting another corrects its events, and keeps people's edits."""

    queryset = Report.objects.defer("content")
    serializer_class = ReportSerializer
    filterset_fields = ["game"]

    def perform_destroy(self, instance: Report) -> None:
        services.remove(instance)


router = routers.SimpleRouter()
router.register("reports", Reports)
