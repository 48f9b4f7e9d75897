"""The demo's benchmark. Its labels, predictions and teams are all generated; its scores are real."""

import io
from datetime import timedelta

from django.core.files.base import ContentFile
from django.db import transaction
from django.utils import timezone

from apps.leaderboard.models import Benchmark, Phase, Split
from apps.leaderboard.organising import create_benchmark
from apps.leaderboard.submitting import score_again
from workers.scoring.writing import write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

SLUG = "generated-spotting"
_TASK = """Find the moment of each goal, substitution, card, corner, foul and offside in 40 games.

No game here was played. The labels were drawn at random, and each entry on the board is those labels with \
seeded noise, misses and false alarms. To try it, form a team and submit the starter kit's example."""

# Team, days ago, skill. A and B end with the same skill, so that the board shows a statistical tie.
_ENTRIES = [
    ("E", 27, Skill(0.50, 6.0, 3.0)),
    ("C", 24, Skill(0.60, 4.0, 2.0)),
    ("A", 21, Skill(0.70, 2.5, 2.0)),
    ("D", 17, Skill(0.95, 5.0, 1.0)),
    ("B", 14, Skill(0.75, 1.6, 1.5)),
    ("C", 10, Skill(0.80, 1.5, 1.0)),
    ("A", 6, Skill(0.95, 0.9, 1.0)),
    ("B", 2, Skill(0.95, 0.9, 1.0)),
]


@transaction.atomic
def create_demo_benchmark() -> Benchmark:
    """Make it unless it is there, and queue the scoring of its entries."""
    if benchmark := Benchmark.objects.filter(slug=SLUG).first():
        return benchmark
    labels, now = generate_labels(50), timezone.now()
    games: dict[str, tuple[str, ...]] = {
        Split.Access.OPEN: labels.games[:10],
        Split.Access.PUBLIC: labels.games[10::2],
        Split.Access.PRIVATE: labels.games[11::2],
    }
    benchmark = Benchmark(
        title="Generated action spotting",
        slug=SLUG,
        task=_TASK,
        fps=2,
        metrics=["tight", "loose"],
        generated=True,
    )
    phase = Phase(name="main", opens_at=now - timedelta(days=30))
    create_benchmark(benchmark, labels, games, phase)
    hidden = labels.only(phase.games)
    for seed, (letter, days, skill) in enumerate(_ENTRIES):
        write_predictions(packed := io.BytesIO(), generate_predictions(hidden, skill, seed=seed))
        submission = phase.submissions.create(
            team=benchmark.teams.get_or_create(name=f"Generator {letter}")[0],
            file=ContentFile(packed.getvalue(), "predictions.zip"),
            method=f"{skill.recall:.0%} noticed, {skill.timing_sd_s:g} s of noise",
            created_at=now - timedelta(days=days),
        )
        score_again(submission)
    return benchmark
