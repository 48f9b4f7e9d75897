"""How expected failures look in the API."""

from typing import Any

from django.core.exceptions import ValidationError as ModelError
from django.db.models import RestrictedError
from rest_framework.exceptions import ValidationError
from rest_framework.response import Response
from rest_framework.serializers import as_serializer_error
from rest_framework.views import exception_handler

from workers.errors import InputError


def api_error(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, InputError):
        error = ValidationError({"detail": str(error)})
    elif isinstance(error, ModelError):
        error = ValidationError(as_serializer_error(error))
    elif isinstance(error, RestrictedError):
        users = sorted({str(row._meta.verbose_name_plural) for row in error.restricted_objects})
        error = ValidationError({"detail": f"It cannot be deleted while {' and '.join(users)} use it."})
    return exception_handler(error, context)
