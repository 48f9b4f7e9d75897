"""From all of a video's sightings to its wipes, its replays, and what to remember for the next game."""

from collections.abc import Sequence
from statistics import fmean

from workers.logos.discovery import Group, group_sightings
from workers.logos.memory import Wipe, read_wipes, write_wipes
from workers.logos.replays import Logo, find_replays
from workers.logos.sightings import Sighting
from workers.spans import Span, merge

_ESTABLISHED_SHOWINGS = 4  # once wipes have recurred this often, a sighting like no other is probably none,
_STRAY_VOTES = 5.5  # unless it has this many votes
_PHASE_GAP_S = 0.2  # graphics this close are phases of one wipe
_TRANSITION_VOTES = 2.3  # a sighting with these is a change of shot, if not surely a graphic


class Wipes:
    """`classified` are a trained classifier's wipes, in order; `known` is from `pair` on earlier games."""

    def __init__(self, sightings: Sequence[Sighting], classified: Sequence[Span], known: bytes) -> None:
        self._groups = group_sightings(_distinct(sightings), read_wipes(known))
        self._recurring = [group for group in self._groups if group.recurs and group.is_wipe]
        self._established = sum(len(group.sightings) for group in self._recurring) >= _ESTABLISHED_SHOWINGS
        self._found: dict[Span, Group | None] = {}  # None: only the classifier vouches for it
        self.unsure: list[Span] = []  # transitions that are not surely graphics
        for group in self._groups:
            is_wipe = group.is_wipe
            for sighting in group.sightings:
                if is_wipe and group.recurs:
                    self._found[sighting.span] = group
                elif any(map(sighting.span.overlaps, classified)):
                    self._found[sighting.span] = None
                elif is_wipe and (sighting.votes >= _STRAY_VOTES or not self._established):
                    self._found[sighting.span] = group
                elif sighting.votes >= _TRANSITION_VOTES:
                    self.unsure.append(sighting.span)
        self._found |= {span: None for span in classified if not any(map(span.overlaps, self._found))}
        self.spans = merge(self._found, gap_s=_PHASE_GAP_S)

    def pair(
        self, stretches: Sequence[Span], cuts: Sequence[float], mixes: Sequence[float]
    ) -> tuple[list[Span], bytes]:
        """The replays in the scanned stretches, and the wipes to remember."""

        def replays(wipes: dict[Group, Wipe]) -> list[Span]:
            logos = [self._logo(span, wipes) for span in self.spans]
            return [
                replay
                for stretch in stretches
                for replay in find_replays(
                    stretch, [logo for logo in logos if logo.span.overlaps(stretch)], cuts, mixes
                )
            ]

        # A first pairing shows which graphics open replays and which close them, and that settles a second.
        first = replays({group: group.wipe for group in self._recurring})
        ends_s, starts_s = {span.end_s for span in self.spans}, {span.start_s for span in self.spans}
        paired = [replay for replay in first if replay.start_s in ends_s and replay.end_s in starts_s]
        opening_s, closing_s = {replay.start_s for replay in paired}, {replay.end_s for replay in paired}
        learned = {
            group: Wipe(
                group.wipe.signature,
                group.wipe.opened + sum(sighting.span.end_s in opening_s for sighting in group.sightings),
                group.wipe.closed + sum(sighting.span.start_s in closing_s for sighting in group.sightings),
            )
            for group in sorted(self._recurring, key=lambda group: -len(group.sightings))
        }
        return replays(learned), write_wipes(list(learned.values()))

    def _logo(self, span: Span, wipes: dict[Group, Wipe]) -> Logo:
        groups = [group for phase, group in self._found.items() if phase.overlaps(span)]
        roles = [wipes[group].role for group in groups if group in wipes]
        return Logo(span, fmean(roles or [0]), stray=self._established and not roles and None not in groups)


def _distinct(sightings: Sequence[Sighting]) -> list[Sighting]:
    """Of sightings that overlapping scans share, the clearest."""
    kept: list[Sighting] = []
    for sighting in sorted(sightings, key=lambda sighting: (sighting.span, sighting.votes)):
        if not (kept and kept[-1].span.overlaps(sighting.span)):
            kept.append(sighting)
        elif sighting.votes > kept[-1].votes:
            kept[-1] = sighting
    return kept
