"""The page that shows one question across the class."""

import asyncio
import json
import secrets
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import msgspec
from jupyter_server.base.handlers import JupyterHandler
from jupyter_server.serverapp import ServerApp
from jupyter_server.utils import url_path_join
from sqlalchemy.exc import OperationalError
from tornado import web

from nmsgrade.errors import Refusal
from nmsgrade.marking.session import Request, Session
from nmslab.notebooks.digest import digest

FIRST_PAGE = "marking"
FILES = Path(__file__).with_name("static")


def add_handlers(server: ServerApp, directory: Path) -> None:
    """Serve the page for this course directory."""
    shared = {"session": Session(directory), "thread": ThreadPoolExecutor(1)}
    handlers = {
        "": Page,
        r"/page\.(js|css)": File,
        "/exchange": Exchange,
        r"/answers/(\w+)": Answer,
    }
    root = url_path_join(server.base_url, FIRST_PAGE)
    server.web_app.add_handlers(
        ".*$", [(root + path, handler, shared) for path, handler in handlers.items()]
    )


class Handler(JupyterHandler):
    """The base of the page's handlers. Jupyter checks the token, the host and the XSRF cookie."""

    def initialize(self, session: Session, thread: ThreadPoolExecutor) -> None:
        self.session, self.thread = session, thread
        self.set_header("Cache-Control", "no-store")
        self.set_header("Referrer-Policy", "same-origin")

    @cached_property
    def nonce(self) -> str:
        return secrets.token_hex(16)

    @property
    def content_security_policy(self) -> str:
        """Not 'self' for scripts and styles: this server also serves the students' files."""
        return (
            f"default-src 'none'; script-src 'nonce-{self.nonce}'; style-src 'nonce-{self.nonce}'; "
            "img-src data:; connect-src 'self'; base-uri 'none'; form-action 'none'; "
            "frame-ancestors 'none'"
        )

    def fail(self, status: int, why: str) -> None:
        self.set_status(status)
        self.finish({"why": why})


class Page(Handler):
    @web.authenticated
    def get(self) -> None:
        course = digest(bytes(self.session.directory.resolve()))[:16]
        page = (FILES / "page.html").read_text(encoding="utf-8")
        self.finish(page.format(nonce=self.nonce, xsrf=self.xsrf_token.decode(), course=course))


class File(Handler):
    @web.authenticated
    def get(self, ending: str) -> None:
        kind = {"js": "javascript", "css": "css"}[ending]
        self.set_header("Content-Type", f"text/{kind}; charset=utf-8")
        self.finish((FILES / f"page.{ending}").read_bytes())


class Answer(Handler):
    @web.authenticated
    async def get(self, id_: str) -> None:
        if answer := await asyncio.to_thread(self.session.answer, id_):
            self.finish(answer)
        else:
            self.fail(404, "There is no such answer.")


class Exchange(Handler):
    @web.authenticated
    async def post(self) -> None:
        try:
            # Half of a surrogate pair, which a browser can send, is no text that can be stored.
            body = json.dumps(json.loads(self.request.body), ensure_ascii=False)
            request = msgspec.json.decode(body.encode(errors="replace"), type=Request)
        except (ValueError, msgspec.DecodeError) as error:
            return self.fail(400, f"The request is not valid: {error}.")
        try:
            self.finish(
                await asyncio.wrap_future(self.thread.submit(self.session.exchange, request))
            )
        except OperationalError as error:
            self.fail(503, f"The gradebook says: {error.orig}.")
        except (Refusal, OSError) as error:
            self.fail(503, str(error))
