from apps.jobs.kinds import job_kind
from apps.matches.models import Game
from workers.progress import Stages


@job_kind("strips", "Making filmstrips", "media", background=True)
def make_strips(game_id: int, stages: Stages) -> None:
    from apps.annotations import filming

    filming.make_wanted(Game.objects.get(pk=game_id), stages("Making filmstrips"))
