from django.apps import AppConfig


class TouchlineConfig(AppConfig):
    name = "touchline"

    def ready(self) -> None:
        # Whatever process runs Django can queue jobs, so each needs the configured Celery app.
        import touchline.celery  # noqa: F401
