from django.apps import AppConfig
from django.db.models.signals import post_delete

from apps.matches.cleanup import delete_folder


class SpottersConfig(AppConfig):
    name = "apps.spotters"

    def ready(self) -> None:
        post_delete.connect(delete_folder, self.get_model("LogoModel"))
