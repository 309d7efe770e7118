"""The `bayesreg` command. Nothing heavy is imported until a command runs, so help is quick."""

from bayesreg.cli.commands import main

__all__ = ["main"]
