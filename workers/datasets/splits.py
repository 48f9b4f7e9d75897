"""Dealing games into splits that each hold their share of every class."""

from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

_MAX_PASSES = 20  # a deal settles in about five
_GAIN = 1e-9  # anything smaller is rounding


def balanced_splits(
    counts: ArrayLike, shares: Sequence[int], seed: int, kept: Mapping[int, int] | None = None
) -> list[int]:
    """The split of each row of `counts`, which is games by classes. Rows in `kept` stay where it says.

    A random deal is improved by swapping two games for as long as that lowers `imbalance`.
    """
    table, kept = np.asarray(counts, np.float64), kept or {}
    free = (
        np.random.default_rng(seed).permutation([n for n in range(len(table)) if n not in kept]).astype(int)
    )
    sizes = np.bincount(np.array(list(kept.values()), int), minlength=len(shares))
    split = np.zeros(len(table), int)
    split[list(kept)] = list(kept.values())
    for game in free:
        split[game] = _neediest(sizes, shares)
        sizes[split[game]] += 1
    scaled, excess = _excess(table, split, len(shares))
    weights = 1 / np.maximum(sizes, 1)
    for _ in range(_MAX_PASSES):
        before = split.copy()
        for game in free:
            own, others = split[game], split[free]
            moved = scaled[free] - scaled[game]  # what this game's split gains by a swap with each other game
            change = weights[own] * (moved * (moved + 2 * excess[own])).sum(axis=1)
            change += weights[others] * (moved * (moved - 2 * excess[others])).sum(axis=1)
            change[others == own] = 0
            if change[best := np.round(change, 12).argmin()] < -_GAIN:
                excess[own] += moved[best]
                excess[others[best]] -= moved[best]
                split[game], split[free[best]] = others[best], own
        if (split == before).all():
            break
    return split.tolist()


def imbalance(counts: ArrayLike, split: Sequence[int]) -> float:
    """Pearson's chi-squared of events by split and class, against each split's share of the games."""
    sizes = np.bincount(split)
    _, excess = _excess(np.asarray(counts, np.float64), np.array(split), len(sizes))
    return float((len(split) * excess**2 / np.maximum(sizes, 1)[:, None]).sum())


def _neediest(sizes: NDArray, shares: Sequence[int]) -> int:
    """Every split with a share gets a game first; the rest go by Sainte-Laguë's rule."""
    return max(
        range(len(shares)), key=lambda n: (shares[n] > 0 and not sizes[n], shares[n] / (2 * sizes[n] + 1))
    )


def _excess(table: NDArray, split: NDArray, split_count: int) -> tuple[NDArray, NDArray]:
    """Each game's, and each split's, events above its share, scaled so that rare classes count too."""
    scaled = (table - table.mean(axis=0)) / np.sqrt(np.maximum(table.sum(axis=0), 1))
    return scaled, np.array([scaled[split == number].sum(axis=0) for number in range(split_count)])
