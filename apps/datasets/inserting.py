"""Storing events in bulk. `bulk_create` prepares each value alone, which would be most of the cost."""

from collections.abc import Sequence
from operator import attrgetter

from django.db import connection
from django.db.models import JSONField

from apps.annotations.models import Event


def insert_events(events: Sequence[Event]) -> list[int]:
    """Store new events of one locked game, and give their ids. Their JSON fields get the defaults."""
    if not events:
        return []
    fields = [field for field in Event._meta.concrete_fields if not field.primary_key]
    plain = [field for field in fields if not isinstance(field, JSONField)]
    empty = {f: f.get_db_prep_save(f.get_default(), connection) for f in fields if f not in plain}
    columns = ", ".join(connection.ops.quote_name(str(field.column)) for field in (*plain, *empty))
    values = attrgetter(*(field.attname for field in plain))
    rows = [(*values(event), *empty.values()) for event in events]
    table = f"{Event._meta.db_table} ({columns})"
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":
            with cursor.copy(f"COPY {table} FROM STDIN") as copy:
                for row in rows:
                    copy.write_row(row)
        else:
            cursor.executemany(f"INSERT INTO {table} VALUES ({', '.join(['%s'] * len(fields))})", rows)
    newest = Event.objects.filter(game=events[0].game_id).order_by("-pk").values_list("pk", flat=True)
    return sorted(newest[: len(events)])
