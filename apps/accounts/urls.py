from django.urls import path
from django.views.generic import RedirectView

from apps.accounts import views

urlpatterns = [
    path("", views.home, name="home"),
    path("clubs/", views.clubs, name="clubs"),
    path("clubs/<int:pk>/members/", views.members, name="members"),
    path("join/<slug:secret>/", views.join, name="join"),
    path("accounts/", views.account, name="account"),
    path("accounts/tokens/<int:pk>/revoke/", views.revoke_token, name="revoke-token"),
    path("accounts/link/<int:pk>/<slug:token>/", views.sign_in_link, name="sign-in-link"),
    # These two stand in for allauth's pages, which need a mail server.
    path("accounts/password/reset/", views.forgot_password),
    path("accounts/email/", RedirectView.as_view(pattern_name="account")),
]
