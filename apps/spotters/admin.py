from collections.abc import Callable
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.urls import reverse
from django.utils.html import format_html

from apps.jobs.admin import bulk_action
from apps.matches.admin import ClubOwnedAdmin, LeagueAdmin
from apps.spotters import services
from apps.spotters.models import LogoModel

LeagueAdmin.actions.append(
    bulk_action(
        "train_logos", "Train a logo classifier", lambda league: services.train(LogoModel(league=league))
    )
)


def _figure(key: str, label: str, spec: str) -> Callable[[LogoModel], str]:
    return admin.display(description=label)(
        lambda model: format(model.report[key], spec) if model.report else ""
    )


_FIGURES = [
    _figure("precision", "Precision", ".1%"),
    _figure("recall", "Recall", ".1%"),
    _figure("f1", "F1", ".1%"),
    _figure("frames_per_s", "Frames/s", ",.0f"),
]


@admin.register(LogoModel)
class LogoModelAdmin(ClubOwnedAdmin):
    list_display = ["league", "architecture", "size", "colour", *_FIGURES, "active", "training"]
    list_filter = ["active", "architecture", "size"]
    list_select_related = ["league", "job"]
    search_fields = ["league__name", "league__club__name"]
    autocomplete_fields = ["league"]
    actions = [bulk_action("retry", "Retry training", services.train)]
    _recipe = ["league", "architecture", "size", "colour", "synthetic"]

    def get_fields(self, request: HttpRequest, obj: LogoModel | None = None) -> list[Any]:
        return [*self._recipe, "training", "report", "active"] if obj else [*self._recipe, "pictures"]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> list[str]:
        return [*self._recipe, "training", "report", *([] if obj.report else ["active"])] if obj else []

    def save_model(self, request: HttpRequest, obj: LogoModel, form: forms.ModelForm, change: bool) -> None:
        if change:
            obj.save(update_fields=form.changed_data)
        else:
            services.train(obj)

    @admin.display
    def training(self, model: LogoModel) -> str:
        if not model.job:
            return ""
        url = reverse("admin:jobs_job_change", args=[model.job_id])
        return format_html('<a href="{}">{}</a> {}', url, model.job.get_status_display(), model.job.error)
