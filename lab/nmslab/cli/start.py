"""`nmslab start`: the learner's copy of the course, open in JupyterLab."""

import logging
import os
import sysconfig
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from nmslab.cli.working_copy import DEFAULT, IN_USE, STATE, top_up
from nmslab.notebooks.reading import COURSE

# Jupyter reads this folder ahead of the user's own configuration, and never writes to it.
JUPYTER_SETTINGS = Path(__file__).with_name("jupyter")
PAGE_SCRIPT = JUPYTER_SETTINGS / "page.js"
# Harmless warnings. Jupyter gives the first whenever a notebook is opened or saved, and the second
# always.
HARMLESS = ("is not trusted", "The websocket_ping_timeout")


def run(parser: ArgumentParser, arguments: list[str]) -> int:
    """Add missing files to the copy, say what changed, and serve it until the server is stopped."""
    folder, jupyter_options = _parse(parser, arguments)
    added, outdated = top_up(COURSE, folder)
    print(f"Your work is in {folder}")
    if added:
        print(f"Added {', '.join(added) if len(added) <= 5 else f'{len(added)} files'}.")
    if outdated:
        print("This release has a newer version of:", *outdated, sep="\n  ")
        print("Yours are untouched, and you can still hand them in. To use a newer one,")
        print("rename yours, start again, and copy your answers into it. Only one copy counts.")
    _serve(folder, jupyter_options)
    return 0


def _parse(parser: ArgumentParser, arguments: list[str]) -> tuple[Path, list[str]]:
    """The folder, and the options for JupyterLab."""
    parser.epilog = "Any other option goes to JupyterLab; write it as --name=value."
    parser.add_argument(
        "folder", nargs="?", default=DEFAULT, metavar="DIR", help="default: %(default)s"
    )
    parser.add_argument("--port", type=int, help="default: 8888, or the next free one")
    parser.add_argument("--ip", help="the address to listen on; default: localhost")
    for flag, meaning in {
        "--no-browser": "only print the link",
        "--allow-root": "the default, so that the course starts in a container",
        "--debug": "show JupyterLab's whole log",
    }.items():
        parser.add_argument(flag, dest="flags", action="append_const", const=flag, help=meaning)
    options, others = parser.parse_known_args(arguments)
    for other in others:
        # Given `--name value`, there is no telling whether the value was meant as DIR.
        if not (other.startswith("--") and "=" in other):
            raise ValueError(f"{other} is not understood. Write Jupyter's options as --name=value.")
    check_port(options.port)
    address = {"--port": options.port, "--ip": options.ip}
    others += [f"{name}={value}" for name, value in address.items() if value is not None]
    return Path(options.folder).expanduser().absolute(), others + (options.flags or [])


def _serve(folder: Path, jupyter_options: list[str]) -> None:
    put_first("JUPYTER_CONFIG_PATH", JUPYTER_SETTINGS)
    use_this_environment()
    os.environ[IN_USE] = str(folder)
    os.environ["JUPYTERLAB_WORKSPACES_DIR"] = str(folder / STATE / "workspaces")

    from jupyterlab.labapp import LabApp

    server = LabApp.initialize_server([str(folder), *jupyter_options])
    hide_harmless_warnings(server.log)
    _add_script(server.starter_app.jinja2_env, PAGE_SCRIPT.read_text(encoding="utf-8"))
    print(f"JupyterLab runs on port {server.port} until you press Ctrl+C twice.", flush=True)
    server.start()


def _add_script(templates: Any, script: str) -> None:
    """Add a script to JupyterLab's page, which has no setting for that."""
    from jinja2 import ChoiceLoader, DictLoader

    page, *_ = templates.loader.get_source(templates, "index.html")
    addition = f'<script type="module">{{% raw %}}{script}{{% endraw %}}</script>'
    changed = DictLoader({"index.html": page.replace("</head>", f"{addition}</head>")})
    templates.loader = ChoiceLoader([changed, templates.loader])


def hide_harmless_warnings(log: logging.Logger) -> None:
    """Hide the `HARMLESS` warnings, so that the link is easy to see."""
    for logger in (log, logging.getLogger("tornado.general")):
        logger.addFilter(lambda record: not any(words in str(record.msg) for words in HARMLESS))


def check_port(port: int | None) -> None:
    """Refuse a number that is no port."""
    if port is not None and not 0 <= port < 2**16:
        raise ValueError(f"--port is {port}, but a port lies between 0 and 65535.")


def use_this_environment() -> None:
    """Make Jupyter prefer what is installed beside `nmslab`."""
    # This environment's kernel and widget extensions go before any others of the same name.
    put_first("JUPYTER_PATH", Path(sysconfig.get_path("data"), "share", "jupyter"))
    put_first("PATH", sysconfig.get_path("scripts"))  # for `nmslab` in JupyterLab's terminal


def put_first(variable: str, folder: Path | str) -> None:
    """Put a folder at the head of a search path."""
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
