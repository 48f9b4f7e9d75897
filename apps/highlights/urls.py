from django.urls import path

from apps.highlights import views

urlpatterns = [
    path("clubs/<int:pk>/", views.club_games, name="club"),
    path("games/<int:pk>/", views.game_page, name="game"),
    path("games/<int:pk>/changes/", views.game_changes, name="game-changes"),
]
