"""From the start of an upload to a ranked row with intervals, through a real server and worker."""

import statistics
import tempfile
import time
from pathlib import Path

import psutil

from benchmarks.measure import SAMPLES, Targets
from tests.live import Api, Platform, running
from workers.scoring.writing import write_labels, write_predictions
from workers.synthetic.benchmark import Skill, generate_labels, generate_predictions

RUNS = 5
TARGET_S = 3

_CREATE = """
from apps.leaderboard import models, organising
from workers.scoring.reading import read_labels
labels = read_labels({labels!r}).spots
benchmark = models.Benchmark(title={slug!r}, slug={slug!r}, task="Spot.", fps=2, metrics=["tight", "loose"])
games = organising.deal_games(labels.games, 0, 50)
organising.create_benchmark(benchmark, labels, games, models.Phase(name="main", daily_quota=None))
models.Benchmark.objects.update(rule="last")
"""


def upload_to_rank_s(api: Api, slug: str, predictions: Path) -> float:
    started = time.perf_counter()
    with predictions.open("rb") as file:
        reply = api.post("submissions/", data={"benchmark": slug, "method": "Timed"}, files={"file": file})
    address = f"submissions/{reply.json()['id']}/"
    while (status := api.get(address).json()["status"]) == "scoring":
        time.sleep(0.2)
    [row] = api.get(f"benchmarks/{slug}/board/").json()["rows"]
    assert (status, row["submission"], row["rank"]) == ("scored", reply.json()["id"], 1)
    assert all(figure["low"] < figure["high"] for figure in row["scores"].values())
    return time.perf_counter() - started


def cpu_s(platform: Platform) -> float:
    processes = psutil.Process(platform.process.pid).children(recursive=True)
    return sum(sum(process.cpu_times()[:2]) for process in processes)


def time_case(platform: Platform, api: Api, folder: Path, targets: Targets) -> None:
    slug = folder.name
    platform.run(_CREATE.format(labels=str(folder / "labels.zip"), slug=slug))
    api.create("entrants/", benchmark=slug, name="Timed")
    upload_to_rank_s(api, slug, folder / "predictions.zip")  # not timed: the workers may still be starting
    before_s = cpu_s(platform)
    times_s = [upload_to_rank_s(api, slug, folder / "predictions.zip") for _ in range(RUNS)]
    print(f"{slug}: {', '.join(f'{seconds:.2f}' for seconds in times_s)} s wall")
    print(f"  CPU of server and workers: {(cpu_s(platform) - before_s) / RUNS:.2f} s a submission")
    targets.at_most("  median seconds from upload to rank", statistics.median(times_s), TARGET_S)


def main() -> None:
    targets = Targets()
    with tempfile.TemporaryDirectory() as scratch, running(Path(scratch)) as platform:
        (synthetic := Path(scratch, "synthetic-100")).mkdir()
        labels = generate_labels(100)
        write_labels(synthetic / "labels.zip", labels)
        write_predictions(synthetic / "predictions.zip", generate_predictions(labels, Skill(false_alarms=5)))
        real = [SAMPLES / "evaluator" / case for case in ("v2_test100_netvlad", "v2_test100_dense")]
        api = platform.api()
        for folder in (synthetic, *real):
            if folder.exists():
                time_case(platform, api, folder, targets)
            else:
                print(f"{folder.name}: skipped, as the sample is absent (set TOUCHLINE_SAMPLES)")
    targets.exit()


if __name__ == "__main__":
    main()
