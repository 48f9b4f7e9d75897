"""Tells a broadcast's wipes from chance: a wipe comes again, the same, over different footage."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from threadpoolctl import threadpool_limits

from workers.logos.memory import Wipe
from workers.logos.sightings import Sighting
from workers.logos.signatures import Look

SURE_VOTES = 3.5  # enough for a sighting by itself
_VOTES_PER_DOUBLING = 2.0  # of the number of showings,
_MOST_SHOWINGS = 8  # up to this many
_LEAST_LIKENESS = 0.6  # showings of one wipe mostly pass 0.8; unrelated sightings seldom pass 0.5
_SURE_LIKENESS = 0.45  # is enough between sightings that are both surely graphics
_CLEAR_LIKENESS = 0.7  # for a showing to count as evidence
_COMPARED, _LEAST_GIST = 3, 0.4  # only so many groups, with so close a gist, are compared in full


@dataclass(eq=False)
class Group:
    """The showings of one graphic, clearest first."""

    wipe: Wipe
    look: Look
    known: bool
    sightings: list[Sighting] = field(default_factory=list)
    showings: int = 0  # over different footage

    @property
    def is_recurring_wipe(self) -> bool:
        if self.known or self.showings < 2:
            return self.known
        votes = np.median([sighting.votes for sighting in self.sightings])
        return bool(votes + _VOTES_PER_DOUBLING * np.log2(self.showings) >= SURE_VOTES)


def group_sightings(sightings: Sequence[Sighting], known: Sequence[Wipe]) -> list[Group]:
    """A group for each known wipe, then one for each other look among the sightings."""
    groups = [Group(wipe, Look(wipe.signature), known=True) for wipe in known]
    with threadpool_limits(1):  # on matrices this small, threads cost ten times what they save
        for sighting in sorted(sightings, key=lambda sighting: (-sighting.votes, sighting.span)):
            look, sure = Look(sighting.signature), sighting.votes >= SURE_VOTES
            likeness, group = _most_alike(look, groups)
            if not group or likeness < (_SURE_LIKENESS if sure else _LEAST_LIKENESS):
                groups.append(Group(Wipe(sighting.signature), look, False, [sighting], showings=1))
                continue
            group.sightings.append(sighting)
            if (sure or likeness >= _CLEAR_LIKENESS) and group.showings < _MOST_SHOWINGS:
                group.showings += not look.shares_footage(group.look)
    return groups


def _most_alike(look: Look, groups: Sequence[Group]) -> tuple[float, Group | None]:
    if not groups:
        return 0.0, None
    agreement = np.array([group.look.gist for group in groups]) @ look.gist
    closest = [
        groups[index] for index in np.argsort(-agreement)[:_COMPARED] if agreement[index] >= _LEAST_GIST
    ]
    rated = [(look.likeness(group.look), group) for group in closest]
    return max(rated, key=lambda pair: pair[0], default=(0.0, None))
