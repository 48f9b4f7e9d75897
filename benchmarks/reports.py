"""Reading match reports: `python -m benchmarks.reports`.

Scrapers of these sites build a BeautifulSoup tree before they look for any event, so that step alone is the
peer for pages. For JSON the floor is `json.loads`.
"""

import json
import time
from collections.abc import Callable
from functools import partial

from bs4 import BeautifulSoup

from benchmarks.measure import SAMPLES, Targets
from workers.reports.reader import read_report


def cpu_s(work: Callable[[], object]) -> float:
    times = []
    for _ in range(3):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return min(times)


def reading_s(data: bytes) -> float:
    return cpu_s(partial(read_report, data, "report"))


def table(rows: int) -> bytes:
    lines = (f"{row % 90 + 1},goal,home,Player {row}" for row in range(rows))
    return "\n".join(["minute,event,team,player", *lines]).encode()


def main() -> None:
    targets = Targets()
    small_s, large_s = reading_s(table(2_000)), reading_s(table(20_000))
    print(f"synthetic tables: 2,000 rows {small_s * 1000:.0f} ms, 20,000 rows {large_s * 1000:.0f} ms")
    targets.at_most("ten times the rows, × time", large_s / small_s, 13)
    pages = ["fbref_girona_getafe_2023.html", "wikipedia_world_cup_2022_knockout.html"]
    for name in [*pages, "espn_germany_paraguay_2026.json", "statsbomb_turkey_italy_2021.json"]:
        if not (path := SAMPLES / "reports" / name).exists():
            print(f"{name}: absent, not measured")
            continue
        data = path.read_bytes()
        ours_s = reading_s(data)
        print(f"{name}: {ours_s * 1000:.0f} ms")
        if name in pages:
            soup_s = cpu_s(partial(BeautifulSoup, data.decode(), "html.parser"))
            targets.at_least("  × faster than BeautifulSoup's parse alone", soup_s / ours_s, 2)
        else:
            targets.at_most("  × json.loads", ours_s / cpu_s(partial(json.loads, data)), 2)
    targets.exit()


if __name__ == "__main__":
    main()
