from django import template
from django.templatetags.static import static
from django.utils.html import format_html

from workers.timeline.clocks import format_time

register = template.Library()
register.filter("video_time", format_time)


@register.simple_tag
def icon(name: str) -> str:
    """A symbol of icons.svg. Screen readers skip it, so it needs words beside it."""
    return format_html(
        '<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name
    )
