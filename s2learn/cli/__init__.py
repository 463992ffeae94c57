"""The `s2learn` command: a campaign over a journal, with no Python."""

from s2learn.cli.commands import main

__all__ = ["main"]
