from django.contrib import admin
from django.http import HttpRequest

from apps.accounts.admin import MadeElsewhere
from apps.jobs.admin import bulk_action
from apps.matches.admin import OfGameAdmin
from apps.reports import services
from apps.reports.models import Report


@admin.register(Report)
class ReportAdmin(MadeElsewhere, OfGameAdmin):
    list_display = ["name", "game", "source", "imported_at"]
    list_filter = ["source", "imported_at"]
    search_fields = ["name", *OfGameAdmin.search_fields]
    readonly_fields = ["name", "source", "notes", "imported_at"]
    actions = [bulk_action("retry", "Read again", services.read_again)]

    def delete_model(self, request: HttpRequest, obj: Report) -> None:
        services.remove(obj)
