"""`python -m winded`."""

from .cli import run

run()
