from functools import partial

import pytest
from browser.driver import Notebook, blank_notebook, chromium, jupyterlab
from browser.lesson import OpenLesson


@pytest.fixture(scope="package")
def shared_jupyterlab(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lab")
    with jupyterlab(folder) as server:
        yield folder, server


@pytest.fixture(scope="package")
def shared_page(shared_jupyterlab):
    """JupyterLab in Chromium. It takes seconds to load, so the files of this folder share it."""
    folder, server = shared_jupyterlab
    blank_notebook(folder / "first.ipynb")
    with chromium() as browser:
        yield Notebook(browser.new_page(has_touch=True), server, "first.ipynb")


@pytest.fixture(scope="module")
def open_notebook(shared_jupyterlab, shared_page, request):
    """A notebook of three empty cells, open in that page, with a kernel of its own."""
    folder, name = shared_jupyterlab[0], request.path.stem
    (folder / name).mkdir()
    blank_notebook(folder / name / "blank.ipynb")
    shared_page.page.set_viewport_size({"width": 1280, "height": 1200})
    shared_page.switch_to(f"{name}/blank.ipynb")
    shared_page.run(0, "import time, nmslab\nfrom nmslab import scenes, widgets")
    return shared_page


@pytest.fixture
def notebook(open_notebook):
    """That notebook, without the cells that an earlier test has filled."""
    open_notebook.command("notebook:clear-all-cell-outputs")
    open_notebook.page.evaluate(
        """() => { for (const cell of jupyterapp.shell.currentWidget.model.cells)
            cell.sharedModel.setSource("") }"""
    )
    return open_notebook


@pytest.fixture
def lesson(notebook):
    """`lesson("1-chapter/02_definitions")` opens that lesson's widgets in the notebook."""
    return partial(OpenLesson, notebook)
