from pathlib import Path

from django.conf import settings

from apps.datasets.exporting import make_export
from apps.datasets.importing import import_choices, import_games
from apps.datasets.models import Export, Import
from apps.jobs.kinds import job_kind
from workers.errors import InputError
from workers.progress import Stages


@job_kind("export-labels", "Exporting labels", "default")
@job_kind("export-media", "Exporting a data set", "media", background=True)
def export_release(export_id: int, stages: Stages) -> None:
    make_export(Export.objects.select_related("release").get(pk=export_id), stages)


@job_kind("import-soccernet", "Importing a data set", "media")
def import_soccernet(import_id: int, stages: Stages) -> None:
    row = Import.objects.get(pk=import_id)
    if row.source not in import_choices():
        raise InputError(f"{row.source} is not in the server's import folder.")
    source = Path(settings.IMPORT_FOLDER, row.source)
    outcome = import_games(source, row.club, videos=row.videos, progress=stages("Importing games"))
    summary = "\n".join([str(outcome), *outcome.refused, *outcome.notes])
    Import.objects.filter(pk=row.pk).update(summary=summary)
    if outcome.refused:
        raise InputError(f"Games were refused ({len(outcome.refused)}). The import's summary says why.")
