from django.apps import AppConfig
from django.db.models.signals import post_delete

from apps.matches.cleanup import delete_files


class HighlightsConfig(AppConfig):
    name = "apps.highlights"

    def ready(self) -> None:
        post_delete.connect(delete_files, self.get_model("Clip"))
        post_delete.connect(delete_files, self.get_model("Reel"))
