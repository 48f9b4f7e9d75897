from django.apps import AppConfig
from django.db.models.signals import post_delete

from apps.matches.cleanup import delete_files


class LeaderboardConfig(AppConfig):
    name = "apps.leaderboard"

    def ready(self) -> None:
        for model in ("LabelVersion", "Submission"):
            post_delete.connect(delete_files, self.get_model(model))
