from django.urls import path

from apps.datasets import views

urlpatterns = [
    path("datasets/", views.releases, name="releases"),
    path("datasets/new/", views.new_release, name="release-create"),
    path("datasets/<int:pk>/", views.release, name="release"),
]
