"""The course for Google Colab: notebooks that install it, its wheel, and a page of links."""

import posixpath
import re
from base64 import urlsafe_b64encode
from hashlib import sha256
from importlib.metadata import distribution
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

import nbformat
from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell

from nmsgrade.authoring.editions import as_bytes
from nmsgrade.authoring.zips import zipped
from nmsgrade.errors import Refusal
from nmsgrade.files import write_whole
from nmsgrade.packages import LAB, files_in
from nmslab.notebooks.colab import RELATIVE_LINK, full_link, marked
from nmslab.notebooks.reading import COURSE

MARK = ".nmsgrade-colab"
# Colab has all else that a lesson needs, and its widgets work only with its own ipywidgets.
INSTALL = "%pip install --quiet --no-deps anywidget flatbuffers msgspec tflite {wheel}"
NOTE = """**On Google Colab**

1. Choose **File ▸ Save a copy in Drive**, and work in that copy. Next time, open it from Drive.
2. Run the next cell. It installs the course. Run it again whenever Colab starts a new session.
3. Run the other cells one at a time. **Run all** may stop at a check that does not pass yet."""
UPLOAD = "To open a linked notebook, save its file. In Colab, choose **File ▸ Upload notebook**."
HAND_IN = """# Your points, and handing in

1. Open your own copy of each notebook of one assignment.
2. In each, choose **File ▸ Download ▸ Download .ipynb**.
3. Run the next cell, press **Choose Files**, and choose all those notebooks together. If they use \
pictures or other files of yours, choose those too.

You then see your points, and your browser downloads a zip. You hand in that zip yourself."""


class Host(NamedTuple):
    """The addresses of the folder."""

    files: str  # for a download
    notebooks: str  # for a link


def host_at(url: str) -> Host:
    """Colab opens a notebook on GitHub from a link. From any other host, a learner uploads it."""
    if not re.fullmatch(r"https?://[^/?#]+(/[^?#]*)?", url):
        raise Refusal(f"{url} is not a folder's address, such as https://example.edu/nms.")
    url = quote(url.rstrip("/"), safe="/:%")
    if not re.match(r"https?://(www\.)?github\.com(/|$)", url):
        return Host(url, url)
    if not (parts := re.fullmatch(r".*?github\.com/([^/]+/[^/]+)/tree/(.+)", url)):
        raise Refusal(f"{url} names no branch. Write https://github.com/OWNER/NAME/tree/BRANCH.")
    repository, folder = parts.groups()
    return Host(
        f"https://raw.githubusercontent.com/{repository}/{folder}",
        f"https://colab.research.google.com/github/{repository}/blob/{folder}",
    )


def write_colab(out: Path, url: str) -> str:
    """Write the folder that will be at this address, and say what to do with it."""
    host = host_at(url)
    if out.is_file() or any(out.glob("[!.]*")) and not (out / MARK).is_file():
        raise Refusal(f"{out} is not empty, and this command did not write it. Name a new folder.")
    wheel, data = _wheel()
    files = {MARK: b"Written by `nmsgrade colab`.\n", wheel: data}
    page = ["# NMS Lab on Google Colab", ""]
    if host.files == host.notebooks:
        page += [UPLOAD, ""]
    paths = sorted([*COURSE.glob("*.ipynb"), *COURSE.glob("[!.]*/*.ipynb")])
    for path in sorted(paths, key=lambda path: path.stem != "Welcome"):
        name, notebook = path.relative_to(COURSE).as_posix(), nbformat.read(path, as_version=4)
        title = notebook.cells[0].source.partition("\n")[0].lstrip("# ")
        page.append(f"- [{title}]({host.notebooks}/{name})")
        files[name] = as_bytes(_for_colab(notebook, name, host, wheel))
    files["README.md"] = "\n".join([*page, ""]).encode()
    for name, data in files.items():
        write_whole(out / name, data)
    return (
        f"{out} is ready. Publish it at {url}, where it must open without a password.\n"
        f"Its README.md has a link to each notebook. The first is {host.notebooks}/Welcome.ipynb"
    )


def _for_colab(notebook: NotebookNode, name: str, host: Host, wheel: str) -> NotebookNode:
    """Add two cells at the top, and make the text's links full. Code and graded cells stay."""

    def link(found: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(posixpath.dirname(name), found[1]))
        return full_link(f"{host.notebooks}/{target}", found[1])

    for cell in notebook.cells:
        if cell.cell_type == "markdown" and "nbgrader" not in cell.metadata:
            cell.source = RELATIVE_LINK.sub(link, cell.source)
    if name == "Hand_in.ipynb":
        notebook.cells[0].source = HAND_IN
    note = f"{NOTE}\n\n{UPLOAD}" if host.files == host.notebooks else NOTE
    install = INSTALL.format(wheel=f"{host.files}/{wheel}")
    notebook.cells[:0] = [
        new_markdown_cell(marked("markdown", note), id="colab-note"),
        new_code_cell(marked("code", install), id="colab-install"),
    ]
    return notebook


def _wheel() -> tuple[str, bytes]:
    """The name and bytes of a wheel of the installed nmslab, for which no clone is needed."""
    lab = distribution("nmslab")
    info = f"nmslab-{lab.version}.dist-info"
    files = files_in(LAB)
    for name in ("METADATA", "entry_points.txt"):
        files[f"{info}/{name}"] = (lab.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = b"Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
    record = [
        f"{name},sha256={urlsafe_b64encode(sha256(data).digest()).decode().rstrip('=')},{len(data)}"
        for name, data in files.items()
    ]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,"]).encode()
    return f"nmslab-{lab.version}-py3-none-any.whl", zipped(files)
