"""`nmslab demo`: the lecture, served by Voilà as a page of its own."""

import asyncio
import secrets
import webbrowser
from argparse import ArgumentParser
from pathlib import Path
from threading import Thread

from nmslab.cli.server import without_delay
from nmslab.cli.start import (
    JUPYTER_SETTINGS,
    check_port,
    hide_harmless_warnings,
    put_first,
    use_this_environment,
)

NOTEBOOK = Path(__file__).with_name("lecture.ipynb")
PORT = 8866
EXTENSIONS = [
    "anywidget",
    "@jupyter-widgets/jupyterlab-manager",
    "@voila-dashboards/widgets-manager8",
]


def run(parser: ArgumentParser, arguments: list[str]) -> int:
    """Serve the lecture until the lecturer stops the server."""
    parser.add_argument("--port", type=int, help=f"default: {PORT}, or the next free one")
    parser.add_argument(
        "--ip", default="127.0.0.1", help="the address to listen on; default: %(default)s"
    )
    parser.add_argument("--no-browser", action="store_true", help="only print the link")
    options = parser.parse_args(arguments)
    check_port(options.port)
    use_this_environment()
    put_first("JUPYTER_PATH", JUPYTER_SETTINGS)  # this folder has the page's template

    from voila.app import Voila

    class Server(Voila):
        def launch_browser(self) -> None:
            """Print and open the link. Voilà's own method would leave the token out."""
            link = f"{self.connection_url}?token={self.token}"
            print(f"The lecture is at {link}\nPress Ctrl+C to stop.", flush=True)
            if not options.no_browser:
                Thread(target=webbrowser.open, args=[link], daemon=True).start()
            _keep_waking()

    server = Server(token=secrets.token_hex(16))
    server.initialize(
        [
            str(NOTEBOOK),
            "--template=lecture",
            f"--port={options.port or PORT}",
            f"--Voila.ip={options.ip}",
            "--Voila.open_browser=True",
            "--Voila.log_level=ERROR",
            *(f"--VoilaConfiguration.extension_allowlist={name}" for name in EXTENSIONS),
        ]
    )
    connection = without_delay(server.kernel_websocket_connection_class)
    server.kernel_websocket_connection_class = connection
    hide_harmless_warnings(server.log)
    server.start()
    return 0


def _keep_waking() -> None:
    """Wake the server twice a second. On Windows, a server that sleeps does not notice Ctrl+C."""
    asyncio.get_event_loop().call_later(0.5, _keep_waking)
