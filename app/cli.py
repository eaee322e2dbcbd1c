"""The `fretcit` command. Each subcommand imports what it needs, so that `--help` is quick."""

import sys
from typing import Annotated

import typer

from app.accounts.commands import users_commands
from app.archive.commands import backup
from app.errors import FretcitError
from app.evaluation.command import evaluate
from app.jobs.memory import collect_less_often
from app.work.commands import worker


def serve(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=1, max=65535)] = 8417,
) -> None:
    """Migrate the database, then serve the API and the dashboard."""
    from app import server
    from app.settings import load_settings

    server.serve(load_settings(), host, port)


def main() -> None:
    cli = typer.Typer(
        help="A self-hosted reading assistant. Settings are FRETCIT_* environment variables.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for command in (serve, worker, backup, evaluate):
        cli.command()(command)
    cli.add_typer(users_commands(), name="users")
    collect_less_often()
    try:
        cli()
    except FretcitError as error:
        sys.exit(f"Error: {error}")
