from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from apps.annotations import services
from apps.annotations.models import Event
from apps.matches.admin import OfGameAdmin


@admin.register(Event)
class EventAdmin(OfGameAdmin):
    list_display = ["__str__", "game", "side", "player_name", "video_s", "source", "needs_review", "rejected"]
    list_filter = ["kind", "source", "needs_review", "rejected"]
    search_fields = ["player_name", *OfGameAdmin.search_fields]
    readonly_fields = ["player", *(field.name for field in Event._meta.fields if not field.editable)]

    def save_model(self, request: HttpRequest, obj: Event, form: Any, change: bool) -> None:
        services.save_edit(obj)
