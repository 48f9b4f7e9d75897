"""The embedded broker: Celery's SQLAlchemy transport, polled often enough to feel immediate."""

from kombu.transport import sqlalchemy


class Transport(sqlalchemy.Transport):
    # As a transport option this would be handed on to SQLAlchemy, which refuses it.
    polling_interval = 0.25
