"""Secrets that stand in for a password. Only their digests are stored."""

import hashlib
import secrets
from typing import Any

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.urls import reverse
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from apps.accounts.models import ApiToken, User


def digest_of(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()


def new_secret() -> str:
    return secrets.token_hex(24)


def issue_token(user: User, name: str) -> str:
    secret = new_secret()
    ApiToken.objects.create(user=user, name=name, digest=digest_of(secret))
    return secret


class TokenAuthentication(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, ApiToken] | None:
        scheme, _, secret = request.headers.get("Authorization", "").partition(" ")
        if scheme.lower() not in ("bearer", "token"):
            return None
        tokens = ApiToken.objects.filter(digest=digest_of(secret.strip()), user__is_active=True)
        if token := tokens.select_related("user").first():
            return token.user, token
        raise AuthenticationFailed("This token is unknown or was revoked.")

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class = TokenAuthentication
    name = "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


class SignInTokens(PasswordResetTokenGenerator):
    """Tokens that are void once their user has signed in."""

    key_salt = "touchline.sign-in"

    def _make_hash_value(self, user: AbstractBaseUser, timestamp: int) -> str:
        # Django's own hash drops the microseconds, which would let a link work twice within a second.
        return f"{user.pk}{user.password}{user.last_login}{timestamp}"


def sign_in_path(user: User) -> str:
    return reverse("sign-in-link", args=[user.pk, SignInTokens().make_token(user)])
