from typing import Annotated

import typer

from touchline import options
from workers.errors import InputError


def reset_password(
    email: Annotated[str, typer.Argument(help="The address of an account.")],
    data: options.Data = None,
    url: Annotated[
        str, typer.Option(envvar="TOUCHLINE_PUBLIC_URL", help="The address at which the platform runs.")
    ] = "http://127.0.0.1:8000",
) -> None:
    """Void a lost password, and print a one-time sign-in link for its owner."""
    from touchline.datadir import data_folder
    from touchline.server import open_installation

    folder = data_folder(data)
    open_installation(folder)

    from django.db import connection

    from apps.accounts.models import User
    from apps.accounts.tokens import sign_in_path

    if User._meta.db_table not in connection.introspection.table_names():
        raise InputError(
            f"{folder}: Touchline has never run on this data folder. Give the right one by --data."
        )
    user = User.objects.filter(email=email.strip().lower(), is_active=True).first()
    if not user:
        raise InputError(f"{email}: no active account has this address.")
    user.set_unusable_password()  # so that its owner can choose a new one without knowing the old
    user.save()
    typer.echo(url.rstrip("/") + sign_in_path(user))
