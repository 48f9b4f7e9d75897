from collections import Counter
from itertools import combinations

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from workers.datasets.splits import balanced_splits, imbalance

COUNTS = st.lists(st.lists(st.integers(0, 30), min_size=3, max_size=3), min_size=1, max_size=14)
SHARES = st.sampled_from([(60, 20, 20), (80, 0, 20), (0, 0, 100), (98, 1, 1), (34, 33, 33)])
quick = settings(max_examples=60, derandomize=True, deadline=None)


@quick
@given(COUNTS, SHARES, st.integers(0, 2**31))
def test_a_seed_gives_one_deal_with_each_split_near_its_size(counts, shares, seed):
    split = balanced_splits(counts, shares, seed)
    assert split == balanced_splits(counts, shares, seed)
    for number, share in enumerate(shares):
        assert abs(split.count(number) - len(counts) * share / 100) < 2
        if len(counts) >= 3:
            assert (number in split) == (share > 0)


@quick
@given(COUNTS, SHARES, st.integers(0, 99))
def test_no_swap_of_two_games_balances_the_classes_better(counts, shares, seed):
    split = balanced_splits(counts, shares, seed)
    for first, second in combinations(range(len(split)), 2):
        swapped = list(split)
        swapped[first], swapped[second] = split[second], split[first]
        assert imbalance(counts, swapped) >= imbalance(counts, split) - 1e-6


@quick
@given(COUNTS, SHARES, st.dictionaries(st.integers(0, 13), st.integers(0, 2)))
def test_kept_games_stay_where_they_were(counts, shares, kept):
    kept = {game: split for game, split in kept.items() if game < len(counts)}
    split = balanced_splits(counts, shares, 0, kept)
    assert {game: split[game] for game in kept} == kept


def test_imbalance_is_chi_squared():
    assert round(imbalance([[6], [2], [1], [1]], [0, 1, 1, 1]), 6) == round(3.5**2 / 2.5 + 3.5**2 / 7.5, 6)


def test_rare_classes_get_their_share_and_seeds_differ():
    counts = np.random.default_rng(1).poisson([60, 3, 0.1], (200, 3))
    deals = [np.array(balanced_splits(counts, (60, 20, 20), seed)) for seed in range(3)]
    assert len({tuple(deal) for deal in deals}) == 3
    for deal in deals:
        assert Counter(deal.tolist()) == {0: 120, 1: 40, 2: 40}
        assert np.allclose(counts[deal == 2].sum(axis=0), counts.sum(axis=0) / 5, rtol=0.005, atol=1)
