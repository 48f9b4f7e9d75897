"""Tells a broadcast's wipes from chance: a wipe comes again, the same, over different footage."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from workers.logos.memory import Wipe
from workers.logos.sightings import Sighting
from workers.logos.signatures import Look

SURE_VOTES = 3.5  # enough for a sighting by itself
_VOTES_PER_DOUBLING = 2.0  # of the number of showings,
_MOST_SHOWINGS = 8  # up to this many
_LEAST_LIKENESS = 0.6  # showings of one wipe mostly pass 0.8; unrelated sightings seldom pass 0.5
_SURE_LIKENESS = 0.45  # is enough between sightings that are both surely graphics
_CLEAR_LIKENESS = 0.7  # for a showing to count as evidence
_COMPARED = 3  # groups with the closest gist; comparing with all would take quadratic time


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
        return bool(votes + _VOTES_PER_DOUBLING * np.log2(min(self.showings, _MOST_SHOWINGS)) >= SURE_VOTES)


def group_sightings(sightings: Sequence[Sighting], known: Sequence[Wipe]) -> list[Group]:
    """A group for each known wipe, then one for each other look among the sightings."""
    groups = [Group(wipe, Look(wipe.signature), known=True) for wipe in known]
    gists = [group.look.gist for group in groups]
    for sighting in sorted(sightings, key=lambda sighting: (-sighting.votes, sighting.span)):
        look = Look(sighting.signature)
        closest = np.argsort(-np.dot(gists, look.gist))[:_COMPARED].tolist() if gists else []
        likeness, index = max(
            ((look.likeness(groups[index].look), index) for index in closest), default=(0, 0)
        )
        if likeness >= (_SURE_LIKENESS if sighting.votes >= SURE_VOTES else _LEAST_LIKENESS):
            group = groups[index]
            group.sightings.append(sighting)
            if likeness >= _CLEAR_LIKENESS or sighting.votes >= SURE_VOTES:
                group.showings += not look.shares_footage(group.look)
        else:
            groups.append(
                Group(Wipe(sighting.signature), look, known=False, sightings=[sighting], showings=1)
            )
            gists.append(look.gist)
    return groups
