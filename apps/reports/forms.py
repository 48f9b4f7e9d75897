from typing import Any

from django import forms
from django.core.validators import URLValidator

from apps.annotations.models import kind_labels
from apps.matches.models import Game
from apps.reports import importing, reading, services
from apps.reports.models import MAX_URL, Import, ReportFile
from workers.reports.document import MAX_BYTES

WEB_ADDRESS = URLValidator(["http", "https"], message="Give a web address that starts with https://.")
BY_NAME, IGNORED = "", "-"  # no slug of a kind is either


def content_of(upload: Any) -> bytes:
    return upload.read(MAX_BYTES + 1)  # one byte past the limit is enough for the reader to refuse it


def receive(game: Game, given: dict[str, Any]) -> ReportFile:
    """From the `file`, `text` or `url` of a form or request."""
    if upload := given.get("file"):
        return services.receive(game, upload.name, content_of(upload))
    if url := given.get("url"):
        return services.fetch(game, url)
    return services.receive(game, services.PASTED, given["text"].encode())


class SourceForm(forms.Form):
    file = forms.FileField(
        label="A file",
        required=False,
        max_length=255,
        help_text="CSV or Excel, a saved page of a results site, or a Sportscode or Nacsport export.",
    )
    text = forms.CharField(
        label="Or paste it",
        required=False,
        strip=False,  # so that lines keep their numbers
        widget=forms.Textarea({"rows": 4, "placeholder": "Home: Smith 23', 45+2' (pen)\nAway: Jones 67'"}),
    )
    url = forms.URLField(
        label="Or its web address",
        required=False,
        max_length=MAX_URL,
        assume_scheme="https",
        validators=[WEB_ADDRESS],
    )

    def clean(self) -> None:
        given = self.cleaned_data
        ways = [given.get("file"), given.get("text", "").strip(), given.get("url")]
        if not self.errors and sum(map(bool, ways)) != 1:
            raise forms.ValidationError("Give one of the three: a file, pasted text or an address.")


class ChoicesForm(forms.Form):
    """What a person settles in a preview: the match, and for each `code-N` its `kind-N` and `side-N`."""

    match = forms.IntegerField(required=False, min_value=1)

    def __init__(self, data: Any) -> None:
        super().__init__(data)
        self.rows = [row for row in range(reading.MAX_CODES) if f"code-{row}" in data]
        kinds = [(slug, slug) for slug in (IGNORED, *kind_labels())]
        sides = [(side, side) for side in reading.SIDES]
        for row in self.rows:
            self.fields[f"code-{row}"] = forms.CharField(required=False)
            self.fields[f"kind-{row}"] = forms.ChoiceField(choices=kinds, required=False)
            self.fields[f"side-{row}"] = forms.ChoiceField(choices=sides, required=False)

    def codes(self) -> reading.Codes:
        given = (
            [self.cleaned_data[f"{part}-{row}"] for part in ("code", "kind", "side")] for row in self.rows
        )
        return {
            code: None if kind == BY_NAME else reading.Meaning("" if kind == IGNORED else kind, side)
            for code, kind, side in given
        }


class ImportForm(forms.ModelForm[Import]):
    urls = forms.CharField(
        label="Addresses", required=False, widget=forms.Textarea, help_text="One on each line."
    )
    file = forms.FileField(
        required=False, max_length=255, help_text="A report with any number of matches, such as a season's."
    )

    class Meta:
        model = Import
        fields = ["club", "season"]

    def clean_urls(self) -> list[str]:
        urls = self.cleaned_data["urls"].split()
        if len(urls) > importing.MAX_URLS:
            raise forms.ValidationError(f"One import takes at most {importing.MAX_URLS} addresses.")
        for url in urls:
            try:
                forms.CharField(max_length=MAX_URL, validators=[WEB_ADDRESS]).clean(url)
            except forms.ValidationError as error:
                raise forms.ValidationError(f"“{url[:100]}”: {error.messages[0]}") from None
        return urls

    def clean(self) -> None:
        if not (self.errors or self.cleaned_data["urls"] or self.cleaned_data["file"]):
            raise forms.ValidationError("Give addresses or a file.")
