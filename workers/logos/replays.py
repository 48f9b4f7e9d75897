"""Pairs wipes into replays.

The wipes divide a stretch of video into parts, each live or replay. A wipe normally switches between the
two; where it does not, its partner is missing or it joins two replays. The best labelling of the whole
stretch wins, so one missing wipe does not turn all that follows inside out.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import pairwise
from math import inf, log
from typing import NamedTuple

from workers.spans import SAME_FRAME_S, Span

LONGEST_REPLAY_S = 75.0  # several angles of a goal
_EVEN_ODDS_S = 25.0  # a shorter part is more likely a replay, and a longer one live
_SHORTEST_REPLAY_S = 0.5  # sped-up footage
_SHORTEST_GUESS_S = 2.0  # of a replay that has only one wipe
_LONGEST_GUESS_S = 30.0

# The rest are log odds of a replay.
_PER_DISSOLVE, _PER_CUT = 0.5, -0.3  # angles of a replay are mixed, and live cameras are cut
_MOST_COUNTED = 3
_UNSEEN_END = -0.5  # for a part that runs into the edge of the stretch
_UNSEEN_START = -0.6  # with nothing else to go by, a wipe opens a replay
_PER_ROLE = 1.5
_NO_SWITCH, _NO_SWITCH_AT_STRAY = -2.0, -0.4


class Logo(NamedTuple):
    span: Span
    role: float = 0.0  # from 1 for a graphic that only opens replays to -1 for one that only closes them
    stray: bool = False  # seen once, in a broadcast whose wipes recur


def find_replays(
    stretch: Span, logos: Sequence[Logo], cuts: Sequence[float], mixes: Sequence[float]
) -> list[Span]:
    """The replays in a stretch that was scanned throughout. `mixes` are dissolves; all lists are in order."""
    if not logos:
        return []
    bounded: list[Logo | None] = [None, *logos, None]
    parts, odds = [], []
    for opener, closer in pairwise(bounded):
        part = Span(
            opener.span.end_s if opener else stretch.start_s, closer.span.start_s if closer else stretch.end_s
        )
        parts.append(part)
        odds.append(_odds(part, opener, closer, len(_within(cuts, part)), len(_within(mixes, part))))
    is_replay = _best_labelling(odds, [_NO_SWITCH_AT_STRAY if logo.stray else _NO_SWITCH for logo in logos])
    replays = [part for part, replay in zip(parts, is_replay, strict=True) if replay]
    for index, logo in enumerate(logos):
        if not (logo.stray or is_replay[index] or is_replay[index + 1]):
            replays += _guess(logo, parts[index], parts[index + 1], cuts, mixes)
    return [
        replay
        for previous, replay in pairwise([None, *sorted(replays)])
        if replay and replay.duration_s > SAME_FRAME_S and not (previous and previous.overlaps(replay))
    ]


def _within(times_s: Sequence[float], span: Span) -> Sequence[float]:
    return times_s[bisect_right(times_s, span.start_s) : bisect_left(times_s, span.end_s)]


def _odds(part: Span, opener: Logo | None, closer: Logo | None, cuts: int, mixes: int) -> float:
    if part.duration_s > LONGEST_REPLAY_S or (opener and closer and part.duration_s < _SHORTEST_REPLAY_S):
        return -inf
    odds = min(1.0, log(_EVEN_ODDS_S / max(part.duration_s, _SHORTEST_REPLAY_S)))
    if not (opener and closer):
        odds = min(0.0, odds) + (_UNSEEN_END if opener else _UNSEEN_START)
    roles = (opener.role if opener else 0) - (closer.role if closer else 0)
    return (
        odds
        + _PER_ROLE * roles
        + _PER_CUT * min(cuts, _MOST_COUNTED)
        + _PER_DISSOLVE * min(mixes, _MOST_COUNTED)
    )


def _best_labelling(odds: Sequence[float], no_switch: Sequence[float]) -> list[bool]:
    """Viterbi over the parts: which are replays."""
    scores = [0.0, odds[0]]
    came_from = []
    for part_odds, penalty in zip(odds[1:], no_switch, strict=True):
        options = [
            max((scores[not state], not state), (scores[state] + penalty, state)) for state in (False, True)
        ]
        scores = [options[0][0], options[1][0] + part_odds]
        came_from.append([option[1] for option in options])
    states = [scores[1] > scores[0]]
    for previous in reversed(came_from):
        states.append(previous[states[-1]])
    return states[::-1]


def _guess(
    logo: Logo, earlier: Span, later: Span, cuts: Sequence[float], mixes: Sequence[float]
) -> list[Span]:
    """The replay of a wipe with no partner: as far as the nearest cut, or else the nearest dissolve."""
    start_s, end_s = logo.span
    ahead = Span(end_s + _SHORTEST_GUESS_S, min(later.end_s, end_s + _LONGEST_GUESS_S))
    behind = Span(max(earlier.start_s, start_s - _LONGEST_GUESS_S), start_s - _SHORTEST_GUESS_S)
    if logo.role >= 0:
        return [Span(end_s, edge_s) for edge_s in (_within(cuts, ahead) or _within(mixes, ahead))[:1]]
    return [Span(edge_s, start_s) for edge_s in (_within(cuts, behind) or _within(mixes, behind))[-1:]]
