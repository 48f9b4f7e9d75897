"""Paging and filters of the API's lists."""

from django import forms
from django.core.validators import MaxValueValidator
from django.db import models
from django_filters import rest_framework as filters
from rest_framework.pagination import PageNumberPagination


class Pagination(PageNumberPagination):
    page_size = 50
    page_size_query_param = "page_size"
    max_page_size = 500


class IdFilter(filters.NumberFilter):
    field_class = forms.IntegerField

    def get_max_validator(self) -> MaxValueValidator:
        return MaxValueValidator(models.BigIntegerField.MAX_BIGINT)


class FilterSet(filters.FilterSet):
    """Filters relations by bare id: the usual choice filter would tell which ids exist in other clubs."""

    FILTER_DEFAULTS = filters.FilterSet.FILTER_DEFAULTS | {
        relation: {"filter_class": IdFilter} for relation in (models.ForeignKey, models.OneToOneField)
    }


class FilterBackend(filters.DjangoFilterBackend):
    filterset_base = FilterSet
