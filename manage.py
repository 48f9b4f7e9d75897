#!/usr/bin/env python
"""Django's own commands, for development: `./manage.py makemigrations` and so on."""

import os
import sys
from pathlib import Path

from django.core.management import execute_from_command_line

if __name__ == "__main__":
    sys.path.insert(0, str(Path(__file__).parent / "platform"))
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "touchline.settings")
    execute_from_command_line(sys.argv)
