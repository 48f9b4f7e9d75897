from django.urls import path

from apps.reports import views

urlpatterns = [
    path("games/<int:pk>/report/", views.game_report, name="game-report"),
    path("games/<int:pk>/report/new/", views.add_report, name="add-report"),
    path("games/<int:pk>/report/<int:file_id>/", views.preview_report, name="preview-report"),
]
