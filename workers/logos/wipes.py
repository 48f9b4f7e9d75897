"""From all of a video's sightings to its wipes, its replays, and what to remember for the next game."""

from collections.abc import Sequence
from statistics import fmean

from workers.logos.discovery import SURE_VOTES, Group, group_sightings
from workers.logos.memory import Wipe, read_wipes, write_wipes
from workers.logos.replays import Logo, find_replays
from workers.logos.sightings import Sighting
from workers.spans import Span, merge

_ESTABLISHED_SHOWINGS = 4  # once wipes have recurred this often, a sighting like no other is probably none,
_STRAY_VOTES = 5.5  # unless it has this many votes
_PHASE_GAP_S = 0.2  # graphics this close are phases of one wipe
# Fewer votes make a transition, if not a logo, of a sighting too brief for a camera to swing away and back.
_BRIEF_VOTES, _BRIEF_S = 2.3, 0.8


class Wipes:
    """`classified` are a trained classifier's wipes, in order; `known` is from `pair` on earlier games."""

    def __init__(self, sightings: Sequence[Sighting], classified: Sequence[Span], known: bytes) -> None:
        self._groups = group_sightings(_distinct(sightings), read_wipes(known))
        self._recurring = [group for group in self._groups if group.is_recurring_wipe]
        self._established = sum(len(group.sightings) for group in self._recurring) >= _ESTABLISHED_SHOWINGS
        self._found: dict[Span, Group | None] = {}  # None: it has other grounds than its look
        self.unsure: list[Span] = []  # transitions that are not surely graphics
        for group in self._groups:
            recurring = group in self._recurring
            for sighting in group.sightings:
                span, votes = sighting.span, sighting.votes
                if recurring or votes >= (_STRAY_VOTES if self._established else SURE_VOTES):
                    self._found[span] = group
                elif any(map(span.overlaps, classified)):
                    self._found[span] = None
                elif votes >= (_BRIEF_VOTES if span.duration_s <= _BRIEF_S else SURE_VOTES):
                    self.unsure.append(span)
        if self._found and not self._established:
            # Wipes come in pairs, so one makes others likely; in sped-up video they may share no frame.
            self._found |= dict.fromkeys(self.unsure)
            self.unsure = []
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
