from django.apps import AppConfig
from django.core.signals import request_started
from django.db.models.signals import post_delete, post_migrate

from apps.annotations.provided import provide_kinds
from apps.matches.cleanup import delete_files


class AnnotationsConfig(AppConfig):
    name = "apps.annotations"

    def ready(self) -> None:
        from apps.annotations.models import forget_kinds

        post_migrate.connect(provide_kinds, self)
        request_started.connect(forget_kinds)
        post_delete.connect(delete_files, self.get_model("Strip"))
