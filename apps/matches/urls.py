from django.urls import path

from apps.matches import views

urlpatterns = [
    path("clubs/<int:pk>/games/new/", views.new_game, name="new-game"),
    path("games/<int:pk>/edit/", views.edit_game, name="edit-game"),
]
