from collections import Counter
from fnmatch import fnmatchcase
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from apps.accounts.admin import MadeElsewhere
from apps.datasets.benchmarks import corrected_labels
from apps.jobs.admin import bulk_action
from apps.leaderboard import organising, submitting
from apps.leaderboard.forms import BenchmarkForm, uploaded_labels
from apps.leaderboard.models import (
    METRICS,
    Baseline,
    Benchmark,
    LabelVersion,
    Member,
    Phase,
    Split,
    Submission,
    Team,
)
from workers.errors import InputError


class LinesField(forms.CharField):
    widget = forms.Textarea({"rows": 5, "cols": 90})

    def prepare_value(self, value: Any) -> Any:
        return "\n".join(value) if isinstance(value, list) else value

    def to_python(self, value: Any) -> Any:
        return [line.strip() for line in (value or "").splitlines() if line.strip()]


class SplitFormSet(forms.BaseInlineFormSet):
    def clean(self) -> None:
        super().clean()
        if any(self.errors):
            return
        # A game must be in the labels on show and in any that are about to replace them.
        versions = self.instance.versions.filter(number__gte=self.instance.label_version)
        known = set.intersection(*(set(version.games) for version in versions))
        seen: Counter[str] = Counter()
        for form in (form for form in self.forms if form.cleaned_data):
            split, deleted = form.instance, form.cleaned_data.get("DELETE")
            split.games = _matching(form.cleaned_data.get("games", []), known)
            if split.pk and (deleted or split.games != form.initial["games"]) and _is_scored(split):
                raise forms.ValidationError(f"The games of {split} cannot change: it has submissions.")
            seen.update([] if deleted else split.games)
        if shared := [game for game, count in seen.items() if count > 1]:
            raise forms.ValidationError(f"{shared[0]} is in two splits, so one could give the other away.")


def _matching(lines: list[str], known: set[str]) -> list[str]:
    games: set[str] = set()
    for line in lines:
        if not (found := [line] if line in known else [game for game in known if fnmatchcase(game, line)]):
            raise forms.ValidationError(f"The labels have no game like {line}.")
        games.update(found)
    return sorted(games)


def _is_scored(split: Split) -> bool:
    return Submission.objects.filter(phase__splits=split).exists()


class SplitForm(forms.ModelForm):
    games = LinesField(help_text="One a line; * stands for anything, as in england_epl/2016-2017/*.")


class SplitInline(admin.StackedInline):
    model = Split
    form = SplitForm
    formset = SplitFormSet
    extra = 0


class PhaseForm(forms.ModelForm):
    def clean_splits(self) -> Any:
        if self.instance.pk and "splits" in self.changed_data and self.instance.submissions.exists():
            raise forms.ValidationError(
                "They cannot change once a phase has submissions. Add a phase instead."
            )
        return self.cleaned_data["splits"]


class PhaseInline(admin.StackedInline):
    model = Phase
    form = PhaseForm
    extra = 0
    min_num = 1

    def get_formset(self, request: HttpRequest, obj: Any = None, **options: Any) -> Any:
        formset: Any = super().get_formset(request, obj, validate_min=True, **options)
        formset.form.base_fields["splits"].queryset = Split.objects.filter(benchmark=obj)
        return formset


@admin.register(Benchmark)
class BenchmarkAdmin(admin.ModelAdmin):
    form = BenchmarkForm
    inlines = [SplitInline, PhaseInline]
    list_display = ["title", "rule", "published", "label_version", "created_at"]
    readonly_fields = ["classes", "fps", "label_version"]
    search_fields = ["title", "slug"]
    actions = [bulk_action("rescore", "Finish rescoring", organising.rescore)]

    def add_view(self, request: HttpRequest, *arguments: Any, **options: Any) -> HttpResponse:
        return redirect("benchmark-create")

    def save_model(self, request: HttpRequest, obj: Benchmark, form: Any, change: bool) -> None:
        # Not `label_version`, which a rescoring may have moved on meanwhile.
        obj.save(update_fields=[*BenchmarkForm.Meta.fields, "metrics"])
        if {"ranking_metric", "other_metrics"} & set(form.changed_data):
            organising.rescore(obj)


class CorrectionForm(forms.ModelForm):
    labels = forms.FileField(
        required=False,
        help_text="All the games again. Left empty, a release's newest version is taken.",
    )

    def clean(self) -> dict[str, Any]:
        super().clean()
        if benchmark := self.cleaned_data.get("benchmark"):
            file = self.cleaned_data.get("labels")
            try:
                self.spots = (
                    uploaded_labels(file, benchmark.classes).spots if file else corrected_labels(benchmark)
                )
                organising.check_covers(benchmark, self.spots)
            except InputError as error:
                self.add_error("labels", forms.ValidationError(str(error).splitlines()))
        return self.cleaned_data


@admin.register(LabelVersion)
class LabelVersionAdmin(admin.ModelAdmin):
    """Adding one corrects a benchmark's labels. It cannot be changed, and goes only with its benchmark."""

    list_display = ["benchmark", "number", "note", "created_at"]
    list_filter = ["benchmark"]
    actions = None

    def get_form(self, request: HttpRequest, obj: Any = None, change: bool = False, **options: Any) -> Any:
        return super().get_form(
            request, obj, change, **(options if obj else options | {"form": CorrectionForm})
        )

    def get_fields(self, request: HttpRequest, obj: Any = None) -> list[Any]:
        return ["benchmark", "number", "note"] if obj else ["benchmark", "labels", "note"]

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return False

    def has_delete_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        on_own_page = "labelversion" in (request.resolver_match.view_name if request.resolver_match else "")
        return not on_own_page and super().has_delete_permission(request, obj)

    def save_model(self, request: HttpRequest, obj: LabelVersion, form: Any, change: bool) -> None:
        version = organising.correct_labels(obj.benchmark, form.spots, obj.note)
        obj.pk, obj.number = version.pk, version.number


class SplitChoice(forms.ModelChoiceField):
    def label_from_instance(self, obj: Any) -> str:
        return f"{obj.benchmark}: {obj}"


class _BaselineForm(forms.ModelForm):
    split = SplitChoice(Split.objects.select_related("benchmark"))

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.initial.update(self.instance.scores)

    def clean(self) -> dict[str, Any]:
        super().clean()
        given = self.cleaned_data
        self.instance.scores = {metric: given[metric] for metric in METRICS if given.get(metric) is not None}
        if (split := given.get("split")) and not self.instance.scores.keys() & set(split.benchmark.metrics):
            raise forms.ValidationError(
                f"Give a score for {' or '.join(split.benchmark.metric_labels.values())}."
            )
        return given


_SCORE_FIELDS = {
    metric: forms.FloatField(label=f"{label}, 0 to 100", required=False, min_value=0, max_value=100)
    for metric, label in METRICS.items()
}


@admin.register(Baseline)
class BaselineAdmin(admin.ModelAdmin):
    form = type("BaselineForm", (_BaselineForm,), dict(_SCORE_FIELDS))
    fields = ["split", "method", "paper_url", "code_url", *METRICS]
    list_display = ["method", "split__benchmark", "split", "scores"]
    list_select_related = ["split__benchmark"]


class MemberInline(MadeElsewhere, admin.TabularInline):
    model = Member
    fields = ["user"]
    readonly_fields = ["user"]


@admin.register(Team)
class TeamAdmin(MadeElsewhere, admin.ModelAdmin):
    inlines = [MemberInline]
    list_display = ["name", "benchmark", "disqualified"]
    list_filter = ["benchmark", "disqualified"]
    readonly_fields = ["benchmark"]
    search_fields = ["name", "members__user__email"]


@admin.register(Submission)
class SubmissionAdmin(MadeElsewhere, admin.ModelAdmin):
    list_display = ["id", "method", "team", "phase__benchmark", "phase", "status", "created_at"]
    list_filter = ["phase__benchmark"]
    list_select_related = ["team", "phase__benchmark", "job"]
    readonly_fields = ["team", "user", "phase", "job", "created_at", "scored_at"]
    exclude = ["file", "chosen"]
    search_fields = ["method", "team__name"]
    actions = [bulk_action("score_again", "Score again", submitting.score_again)]
