from django.urls import path, re_path

from apps.leaderboard import entry_views, views

urlpatterns = [
    path("benchmarks/", views.benchmarks, name="benchmarks"),
    path("new-benchmark/", entry_views.create, name="benchmark-create"),
    path("benchmarks/<slug:slug>/", views.board, name="benchmark"),
    re_path(
        r"^benchmarks/(?P<slug>[-\w]+)/board\.(?P<suffix>csv|json|tex)$", views.export, name="board-export"
    ),
    path("benchmarks/<slug:slug>/rules/", views.rules, name="benchmark-rules"),
    path("benchmarks/<slug:slug>/enter/", entry_views.enter, name="benchmark-enter"),
    path("benchmarks/<slug:slug>/join/<slug:secret>/", entry_views.join, name="benchmark-join"),
    path("benchmarks/<slug:slug>/starter-kit.zip", entry_views.kit, name="benchmark-kit"),
    path("submissions/<int:pk>/", views.submission, name="submission"),
]
