from itertools import groupby
from typing import Any, NamedTuple

from django import forms

from apps.datasets.freezing import releasable_games, title_of
from apps.datasets.models import Release
from apps.matches.models import Game


class Group(NamedTuple):
    """The games of one season of one club, or those of a club that have no season."""

    key: str
    title: str
    games: list[tuple[str, str]]


class ReleaseForm(forms.ModelForm):
    groups = forms.MultipleChoiceField(required=False)
    games = forms.MultipleChoiceField(required=False)
    skip_unfit = forms.BooleanField(
        label="Leave out games that cannot be released",
        required=False,
        help_text="You are told which, and why.",
    )

    class Meta:
        model = Release
        fields = [
            "name",
            "description",
            "label_set",
            "minute_labels",
            "valid_percent",
            "test_percent",
            "seed",
        ]
        widgets = {"description": forms.Textarea({"rows": 3})}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        order = ["club__name", "club", "season__league__name", "season__name", "season", "played_on", "pk"]
        games = releasable_games().defer("season__league__known_wipes").order_by(*order)
        self.offered = [
            Group(key, title, [(str(game.pk), title_of(game)) for game in own])
            for (key, title), own in groupby(games, _group)
        ]
        fields: Any = self.fields
        fields["groups"].choices = [group[:2] for group in self.offered]
        fields["games"].choices = [game for group in self.offered for game in group.games]

    def game_ids(self) -> set[int]:
        whole = [group for group in self.offered if group.key in self.cleaned_data["groups"]]
        return {int(pk) for pk in [*self.cleaned_data["games"], *(pk for g in whole for pk, _ in g.games)]}


def _group(game: Game) -> tuple[str, str]:
    return f"{game.club_id}-{game.season_id or 0}", f"{game.club}: {game.season or 'no season'}"
