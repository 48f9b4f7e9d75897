from collections.abc import Callable

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest

from apps.accounts.admin import MadeElsewhere
from apps.jobs import services
from apps.jobs.models import Job
from workers.errors import InputError


def bulk_action(name: str, description: str, service: Callable[..., object]) -> Callable[..., None]:
    """An admin action that calls `service` on each chosen row, and shows why any was refused."""

    @admin.action(description=description, permissions=["change"])
    def act(model_admin: admin.ModelAdmin, request: HttpRequest, rows: QuerySet) -> None:
        done = 0
        for row in rows:
            try:
                service(row)
                done += 1
            except InputError as error:
                messages.warning(request, f"{row}: {error}")
        if done:
            messages.success(request, f"{description}: done for {done}.")

    act.__name__ = name
    return act


@admin.register(Job)
class JobAdmin(MadeElsewhere, admin.ModelAdmin):
    list_display = ["id", "kind", "club", "game", "status", "error", "created_at", "finished_at"]
    list_filter = ["status", "kind", "created_at"]
    list_select_related = ["club", "game__home", "game__away"]
    search_fields = ["=id", "error", "club__name", "game__home__name", "game__away__name"]
    readonly_fields = [field.name for field in Job._meta.fields]
    actions = [
        bulk_action("retry", "Retry", services.retry),
        bulk_action("cancel", "Cancel", services.cancel),
    ]
