"""From a report to the claims about one game."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from workers.errors import InputError
from workers.reports.names import fold, likeness
from workers.reports.result import Incident, Match, Report, opposite
from workers.spans import Span
from workers.timeline.events import Claim
from workers.timeline.kinds import CARDS

_LISTED_CHOICES = 20
# How far a correction moves an event: a slip of one digit if the player is the same, else a rounding.
_SAME_PLAYER_MINUTES = 10
_OTHER_PLAYER_MINUTES = 2


def pick_match(report: Report, teams: tuple[str, str] = ("", ""), *, date: str = "") -> Match:
    """The one match that `teams` (home, away) and an ISO `date` mean, with its sides as in `teams`."""
    if len(report.matches) == 1:
        return _only_match(report.matches[0], teams)
    ranked = [
        ((sum(fit), bool(date) and match.date == date, match is listed), match)
        for listed in report.matches
        for match in (listed, _reversed(listed))
        if all(fit := _fit(teams, match))
    ]
    best = max((rank for rank, _ in ranked), default=None)
    choices = [match for rank, match in ranked if rank == best]
    if len(choices) == 1:
        return choices[0]
    if not any(teams):
        problem = f"holds {len(report.matches)} matches; name the two teams"
    elif choices:
        problem = (
            f"holds {len(choices)} matches of {' v '.join(filter(None, teams))}; give both teams and the date"
        )
    else:
        problem = f"holds no match of {' v '.join(filter(None, teams))}; spell the teams as it does"
    choices = choices or list(report.matches)
    more = f"; and {len(choices) - _LISTED_CHOICES} more" if len(choices) > _LISTED_CHOICES else ""
    raise InputError(
        f"{report.name} {problem}: {'; '.join(m.title for m in choices[:_LISTED_CHOICES])}{more}."
    )


def _only_match(match: Match, teams: tuple[str, str]) -> Match:
    fit = sum(_fit(teams, match))
    if sum(_fit(teams, _reversed(match))) > fit:
        return _reversed(match)
    if any(teams) and match.home and match.away and not fit:
        game = " v ".join(team or "?" for team in teams)
        doubt = f"The report is of {match.title}, and this game is {game}: check that it is the right one."
        return replace(match, warnings=(*match.warnings, doubt))
    return match


def _fit(teams: tuple[str, str], match: Match) -> list[int]:
    """How like the match's name for it each team is that the caller named."""
    return [
        likeness(ours, theirs) for ours, theirs in zip(teams, (match.home, match.away), strict=True) if ours
    ]


def _reversed(match: Match) -> Match:
    """The same match for a caller who has the teams the other way round, as at a neutral ground."""
    return replace(
        match,
        home=match.away,
        away=match.home,
        score=match.score and (match.score[1], match.score[0]),
        shootout=match.shootout and (match.shootout[1], match.shootout[0]),
        events=tuple(replace(event, side=event.side and opposite(event.side)) for event in match.events),
        warnings=(*match.warnings, f"The report has {match.home} at home; its sides were swapped to fit."),
    )


def to_claims(match: Match, previous: Sequence[Claim] = ()) -> list[Claim]:
    """One claim for each of `match.events`, in their order.

    A key is made of the kind, side and player, so it outlives a corrected minute and events added around it.
    Given the claims of the last import, a corrected player, side or card keeps its key too.
    """
    claims = [_claim(event) for event in match.events]
    # Only events near each other in time are compared: a tagging export has thousands.
    by_minute: dict[int, list[Claim]] = defaultdict(list)
    for old in previous:
        by_minute[_rough_minute(old)].append(old)
    pairs = sorted(
        (distance, new, old.key)
        for new, claim in enumerate(claims)
        for offset in range(-_SAME_PLAYER_MINUTES, _SAME_PLAYER_MINUTES + 1)
        for old in by_minute[_rough_minute(claim) + offset]
        if (distance := _distance(claim, old)) is not None
    )
    keys: dict[int, str] = {}
    given: set[str] = set()
    for _, new, key in pairs:
        if new not in keys and key not in given:
            keys[new] = key
            given.add(key)
    taken = {old.key for old in previous}
    counts: Counter[str] = Counter()
    for new, claim in enumerate(claims):
        stem = f"report:{claim.kind}:{claim.side or ''}:{fold(claim.player)[:40]}"
        while new not in keys:
            counts[stem] += 1
            if (key := f"{stem}:{counts[stem]}") not in taken:
                keys[new] = key
    return [replace(claim, key=keys[new]) for new, claim in enumerate(claims)]


def instance_window(middle_s: float | None, length_s: float) -> Span | None:
    return (
        Span(middle_s - length_s / 2, middle_s + length_s / 2) if middle_s is not None and length_s else None
    )


def _claim(event: Incident) -> Claim:
    window = instance_window(event.video_s, event.length_s)
    return Claim(
        event.kind,
        video_s=None if window else event.video_s,
        window=window,
        minute=event.minute,
        added=event.added,
        period=event.period,
        clock_s=event.clock_s,
        side=event.side,
        player=event.player,
    )


def _video_s(claim: Claim) -> float | None:
    return claim.window.middle_s if claim.window else claim.video_s


def _rough_minute(claim: Claim) -> int:
    return claim.minute + claim.added if claim.minute else int((_video_s(claim) or 0) // 60)


def _distance(new: Claim, old: Claim) -> float | None:
    """How much of `old` a correction must have changed to give `new`; None when they are two events."""
    if new.kind != old.kind and not {new.kind, old.kind} <= CARDS:
        return None
    if new.minute is not None and old.minute is not None:
        minutes = abs(new.minute + new.added - old.minute - old.added) + (new.added != old.added) / 2
    elif (new_s := _video_s(new)) is not None and (old_s := _video_s(old)) is not None:
        minutes = abs(new_s - old_s) / 60
    else:
        return None
    same_player = fold(new.player) == fold(old.player)
    changes = (not same_player) + (new.side != old.side) + (new.kind != old.kind)
    if minutes > (_SAME_PLAYER_MINUTES if new.player and not changes else _OTHER_PLAYER_MINUTES):
        return None
    return minutes + changes * _OTHER_PLAYER_MINUTES
