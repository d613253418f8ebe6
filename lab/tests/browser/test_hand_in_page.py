"""The points and the zip, with no terminal."""

from zipfile import ZipFile

import notebook_edits as edits
from browser.driver import Notebook, chromium, jupyterlab
from playwright.sync_api import expect

from nmslab.cli.working_copy import top_up
from nmslab.notebooks.reading import COURSE

F2 = "2-exercises/F2_ap_invariance"


def test_a_learner_sees_their_points_and_downloads_the_zip(tmp_path):
    top_up(COURSE, tmp_path)
    work = edits.as_file(edits.changed(edits.solved(), "nms", ">=", ">"))
    (tmp_path / f"{edits.LESSON}.ipynb").write_bytes(work)
    for other in set(tmp_path.glob("2-exercises/*.ipynb")) - {tmp_path / f"{F2}.ipynb"}:
        other.unlink()  # so that only one lesson is run
    (tmp_path / "2-exercises/<b>cut.ipynb").write_text("{")
    with jupyterlab(tmp_path) as server, chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 1000})
        notebook = Notebook(page, server, f"{F2}.ipynb")
        notebook.cell(0).locator("h1").click()
        page.keyboard.press("b")  # a scratch cell
        page.keyboard.press("Enter")
        page.keyboard.type("# try this one later")
        with page.expect_response(lambda reply: reply.request.method == "PUT" and F2 in reply.url):
            page.keyboard.press("ControlOrMeta+s")

        notebook.switch_to("Hand_in.ipynb")
        panel = notebook.run(1)
        panel.get_by_role("button", name="Show my points").first.click()
        row = panel.get_by_role("row").filter(has_text="4.5/6")
        expect(row).to_contain_text("exactly at the threshold", timeout=60_000)
        expect(panel).to_contain_text("20.5 of ")

        panel.get_by_role("button", name="Make the hand-in zip").first.click()
        with page.expect_download() as download:
            panel.get_by_role("link", name="Download 1-chapter-hand-in.zip").click()
        with ZipFile(download.value.path()) as archive:
            assert archive.read(f"{edits.LESSON}.ipynb") == work

        panel.get_by_role("button", name="Make the hand-in zip").nth(1).click()
        expect(panel).to_contain_text("<b>cut.ipynb cannot be read")
        panel.get_by_role("button", name="Show my points").nth(1).click()
        proof = panel.get_by_role("row").filter(has_text="invariance_proof")
        expect(proof).to_contain_text("its answer cell is empty")
