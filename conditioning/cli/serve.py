"""`conditioning serve`"""

import click

from conditioning.errors import ConditioningError


@click.command()
@click.option("--port", default=8000, type=click.IntRange(0, 65535), help="0 takes any free one.")
@click.option(
    "--host", default="127.0.0.1", help="0.0.0.0 lets in everyone who can reach this computer."
)
@click.option(
    "--workers",
    default=2,
    type=click.IntRange(1, 64),
    help="Processes for quick runs. Up to as many again take the long ones.",
)
@click.option("--open/--no-open", "launch", default=True, help="Open the page in your browser.")
def serve(port: int, host: str, workers: int, launch: bool) -> None:
    """Open the lab in a browser. Ctrl+C stops it."""
    try:
        from conditioning.web.server import run_server
    except ModuleNotFoundError as error:
        raise ConditioningError(
            f"the lab needs the extra `web`, and {error.name} is missing. In the project's "
            "folder, run: pip install '.[web]'"
        ) from None

    def announce(address: str) -> None:
        click.echo(f"The lab is at {address} until you press Ctrl+C.")
        if launch:
            import threading
            import webbrowser

            threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    run_server(host, port, workers, announce)
