from typing import IO, Any, cast

from django import forms
from django.core.files import File

from apps.leaderboard import organising
from apps.leaderboard.models import METRICS, Benchmark, Phase, Submission
from apps.leaderboard.releases import make_release, releasable_games
from workers.errors import InputError
from workers.scoring.metrics import MAX_FPS
from workers.scoring.reading import DEFAULT_FPS, Labels, read_labels

ARCHIVES = {"accept": ".zip,.json"}


def uploaded_labels(file: File, classes: str | list[str] | None) -> Labels:
    return read_labels(cast(IO[bytes], file), classes, name=file.name or "")


class SubmissionForm(forms.ModelForm):
    predictions = forms.FileField(
        widget=forms.FileInput(ARCHIVES),
        help_text="A zip laid out like the starter kit's example, or an OSL JSON file.",
    )
    field_order = ["predictions"]

    class Meta:
        model = Submission
        fields = ["method", "paper_url", "code_url"]
        labels = {"paper_url": "Link to the paper (optional)", "code_url": "Link to the code (optional)"}


class BenchmarkForm(forms.ModelForm):
    """Holds the ordered list of metrics as the one that ranks and the others."""

    ranking_metric = forms.ChoiceField(choices=METRICS, initial="tight")
    other_metrics = forms.MultipleChoiceField(
        choices=METRICS, required=False, initial=["loose"], widget=forms.CheckboxSelectMultiple
    )

    class Meta:
        model = Benchmark
        fields = ["title", "slug", "task", "rule", "published"]
        widgets = {"task": forms.Textarea({"rows": 5})}

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        if metrics := self.instance.metrics:
            self.initial.update(ranking_metric=metrics[0], other_metrics=metrics[1:])

    def clean(self) -> dict[str, Any]:
        super().clean()
        chosen = [self.cleaned_data.get("ranking_metric"), *self.cleaned_data.get("other_metrics", [])]
        self.instance.metrics = list(dict.fromkeys(chosen))
        return self.cleaned_data


class GamesField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, obj: Any) -> str:
        return ", ".join(str(part) for part in (obj, obj.played_on, obj.club) if part)


class NewBenchmarkForm(BenchmarkForm):
    labels = forms.FileField(
        required=False,
        widget=forms.FileInput(ARCHIVES),
        help_text="A zip in SoccerNet's layout, or OSL JSON.",
    )
    class_list = forms.CharField(
        label="Classes",
        required=False,
        help_text="v1, v2, ball, or names parted by commas. Left empty, the label files decide.",
    )
    frame_rate = forms.IntegerField(
        required=False, min_value=1, max_value=MAX_FPS, help_text="Left empty: 25 for ball data, otherwise 2."
    )
    games = GamesField(releasable_games(), required=False, label="Or games on this site")
    open_percent = forms.IntegerField(
        label="Open, % of games",
        initial=0,
        min_value=0,
        max_value=99,
        help_text="Labels go in the starter kit.",
    )
    private_percent = forms.IntegerField(
        label="Private, % of games",
        initial=50,
        min_value=0,
        max_value=99,
        help_text="Scores stay hidden until you publish them.",
    )

    def create(self, phase: Phase) -> Benchmark:
        given, clubs = self.cleaned_data, {}
        if bool(given["labels"]) == bool(given["games"]):
            raise InputError("Give either a file of labels or games on this site.")
        if given["labels"]:
            labels = uploaded_labels(given["labels"], given["class_list"] or None)
            spots, fps = labels.spots, labels.fps
        elif given["class_list"]:
            raise InputError(
                "Leave the classes empty: those of games on this site are the kinds of their events."
            )
        else:
            release = make_release(game.pk for game in given["games"])
            spots, fps, clubs = release.labels, DEFAULT_FPS, release.clubs
        self.instance.fps = given["frame_rate"] or fps
        games = organising.deal_games(spots.games, given["open_percent"], given["private_percent"])
        return organising.create_benchmark(self.instance, spots, games, phase, clubs=clubs)


class FirstPhaseForm(forms.ModelForm):
    class Meta:
        model = Phase
        fields = ["opens_at", "closes_at", "daily_quota", "total_quota"]
        widgets = {
            name: forms.DateTimeInput({"type": "datetime-local"}, "%Y-%m-%dT%H:%M")
            for name in ("opens_at", "closes_at")
        }
