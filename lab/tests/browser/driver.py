"""A real JupyterLab in a real Chromium, for tests and screenshots."""

import ast
import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

PATIENCE = 60  # seconds
IS_READY = "window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus == 'idle'"
_running = []  # a thread can have only one Playwright


@contextmanager
def _playwright():
    if _running:
        yield _running[0]
        return
    with sync_playwright() as playwright:
        _running.append(playwright)
        try:
            yield playwright
        finally:
            _running.clear()


@contextmanager
def chromium(*args):
    """The Chromium on the PATH, or else Playwright's own."""
    expect.set_options(timeout=PATIENCE * 1000)
    with _playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=args)
        yield browser
        browser.close()


@contextmanager
def jupyterlab(folder):
    """Serve the folder on loopback, with settings of its own; yields (address, token)."""
    token, home = secrets.token_hex(8), folder / ".jupyter"
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    settings = home / "JUPYTER_CONFIG_DIR/lab/user-settings/@jupyterlab"
    for plugin, values in {
        "apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
        "notebook-extension/tracker": {"windowingMode": "none"},
    }.items():
        path = settings / f"{plugin}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(values), encoding="utf-8")
    command = [sys.executable, "-m", "jupyterlab", "--no-browser", "--allow-root", "--ip=127.0.0.1"]
    command += ["--port=0", "--expose-app-in-browser", "--LabApp.extension_manager=readonly"]
    command += ["--ServerApp.jpserver_extensions=nmslab.cli.server=True"]
    environment = (
        os.environ | {name: str(home / name) for name in places} | {"JUPYTER_TOKEN": token}
    )
    with (home / "log").open("w", encoding="utf-8") as log:
        server = subprocess.Popen(command, cwd=folder, env=environment, stdout=log, stderr=log)
    try:
        yield _address(home, server), token
    finally:
        server.terminate()
        server.wait(PATIENCE)


def _address(home, server):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline and server.poll() is None:
        for path in (home / "JUPYTER_RUNTIME_DIR").glob("jpserver-*.json"):
            if (text := path.read_text(encoding="utf-8")).endswith("}"):
                return json.loads(text)["url"]
        time.sleep(0.1)
    raise RuntimeError((home / "log").read_text(encoding="utf-8"))


class Notebook:
    """A notebook that is open in a page."""

    def __init__(self, page, server, path):
        self.page, (address, token) = page, server
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{address}lab/tree/{path}?token={token}&reset")
        page.wait_for_function(IS_READY)
        page.locator("#jupyterlab-splash").wait_for(state="detached")

    def switch_to(self, path):
        """End this notebook's kernel, and open another notebook in its place."""
        self.page.evaluate(
            """async () => {
                await jupyterapp.serviceManager.sessions.shutdownAll();
                for (const tab of [...jupyterapp.shell.widgets("main")]) tab.dispose();
            }"""
        )
        self.command("docmanager:open", path=path)
        self.page.wait_for_function(IS_READY)

    def command(self, name, **args):
        """Run one of JupyterLab's commands to its end."""
        self.page.evaluate(
            "async ([name, args]) => { await jupyterapp.commands.execute(name, args) }",
            [name, args],
        )

    def cell(self, index):
        return self.page.locator(".jp-Notebook .jp-Cell").nth(index)

    def source(self, index):
        return self.page.evaluate(
            "at => jupyterapp.shell.currentWidget.model.cells.get(at).sharedModel.getSource()",
            index,
        )

    def run(self, index, source=None):
        """Run a cell, after replacing its source if one is given; returns its output area."""
        self.page.evaluate(
            """([at, source]) => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.activeCellIndex = at;
                if (source !== null) notebook.activeCell.model.sharedModel.setSource(source);
            }""",
            [index, source],
        )
        self.command("notebook:run-cell")
        return self.cell(index).locator(".jp-OutputArea")

    def show(self, source, index=0):
        """Run a cell that ends in a widget, and return that widget once it is drawn."""
        panel = self.run(index, source).locator(".nms-panel")
        settled(panel)
        panel.scroll_into_view_if_needed()
        return panel

    def drag(self, start, end, steps=8):
        """Press, move and release the mouse, between two points of the page."""
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=steps)
        self.page.mouse.up()


def blank_notebook(path, cells=3):
    """Write a notebook of empty code cells."""
    cell = {
        "cell_type": "code",
        "source": "",
        "metadata": {},
        "outputs": [],
        "execution_count": None,
    }
    notebook = {
        "cells": [cell | {"id": f"cell-{index}"} for index in range(cells)],
        "metadata": {"kernelspec": {"name": "python3", "display_name": "Python 3"}},
        "nbformat": 4,
        "nbformat_minor": 5,
    }
    path.write_text(json.dumps(notebook), encoding="utf-8")


def point(panel, x, y, image=0):
    """Where a scene's (x, y) is on the page, once the panel is up to date and stands still."""
    settled(panel)
    stage = panel.locator(".nms-stage").nth(image)
    stage.scroll_into_view_if_needed()
    return stage.evaluate(
        """(stage, [x, y]) => {
            const [xMin, yMin, , , left, top, scale] = stage.dataset.view.split(" ").map(Number);
            const at = new DOMPoint(left + (x - xMin) * scale, top + (y - yMin) * scale)
                .matrixTransform(stage.firstElementChild.getScreenCTM());
            return [at.x, at.y];
        }""",
        [x, y],
    )


def touch(page, *moments):
    """Put the fingers of the first moment down one by one, move them, and lift them."""
    session = page.context.new_cdp_session(page)
    down = 0
    for places in [*moments, []]:
        kind = "touchStart" if len(places) > down else "touchMove" if places else "touchEnd"
        fingers = [{"x": x, "y": y, "id": at} for at, (x, y) in enumerate(places)]
        session.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": fingers})
        down = len(places)


def swipe(page, start, by, steps=8):
    """Move one finger from a point of the page, so far across and down."""
    path = [
        [start[0] + by[0] * at / steps, start[1] + by[1] * at / steps] for at in range(steps + 1)
    ]
    touch(page, *([place] for place in path))


def settled(panel):
    """Wait until Python has answered everything that the widget has sent."""
    expect(panel).to_have_attribute("aria-busy", "false")


def state(panel, index):
    return panel.locator(f'[data-box="{index}"]')


def figure(panel, name):
    return panel.locator(f'[data-figure="{name}"] b')


def printed(notebook, expression):
    output = notebook.run(2, f"print({expression})")
    expect(output).not_to_be_empty()
    return ast.literal_eval(output.text_content().strip())


def slide(notebook, panel, name, start, end, steps=8):
    settled(panel)
    slider = panel.get_by_role("slider", name=name)
    slider.scroll_into_view_if_needed()
    frame = slider.bounding_box()
    middle = frame["y"] + frame["height"] / 2
    ends = [(frame["x"] + 8 + (frame["width"] - 16) * share, middle) for share in (start, end)]
    notebook.drag(*ends, steps=steps)
