"""The manual's examples run, its links lead somewhere, and its signatures are the real ones."""

import inspect
import json
import re
import shlex
import shutil

import pytest
from data_sets import as_json, realistic
from PIL import Image

import nmslab
from nmsgrade import cli as nmsgrade
from nmsgrade.authoring.lessons import SOLUTIONS
from nmslab import check, samples, widgets
from nmslab.cli import main

ROOT = SOLUTIONS.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text("utf-8"), re.S | re.M)


@pytest.fixture
def readers_files(tmp_path, monkeypatch):
    """A folder with the files that the examples name."""
    monkeypatch.chdir(tmp_path)
    truth, found = as_json(*realistic(images=6, classes=2, per_image=20))
    truth["categories"][0]["name"] = "person"
    one = [{"image_id": "a", "category_id": 0, "bbox": [40, 40, 20, 20], "score": 0.9}]
    files = {
        "instances_val.json instances_val2017.json": json.dumps(truth),
        "detections.json results.json": json.dumps(found),
        "predictions.json": json.dumps(one),
        "labels/a.txt data/labels/val/a.txt": "0 0.5 0.5 0.2 0.2\n",
        "predictions/a.txt runs/detect/predict/labels/a.txt": "0 0.5 0.5 0.2 0.2 0.9\n",
        "found/street_01.txt": "0 0.9 10 10 50 50\n",
        "voc.names": (samples.DETECTIONS / "classes.txt").read_text("utf-8"),
    }
    for names, text in files.items():
        for name in names.split():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(text, "utf-8")
    for folder in (tmp_path / "photos", tmp_path / "data/images/val"):
        folder.mkdir(parents=True)
        Image.new("RGB", (100, 100)).save(folder / "a.jpg")
    shutil.copytree(samples.TRUTH, tmp_path / "Annotations")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_the_examples_run(page, readers_files):
    for block in blocks(page, "python"):
        namespace = {"my_nms": nmslab.nms, "sketch": widgets.Overlap(), "check": check}
        if not block.startswith("# %%"):
            exec(block, namespace)
    for line in "".join(blocks(page, "sh")).splitlines():
        match shlex.split(line, comments=True):
            case ["nmslab", "evaluate", *words]:
                assert main(["evaluate", *words]) == 0, line
            case ["nmsgrade", *words]:
                assert nmsgrade._parser().parse_args(words).run, line


def test_the_guides_exercise_accepts_its_answer(monkeypatch):
    cells, declaration = blocks(ROOT / "docs" / "exercises.md", "python")[:2]
    exec(declaration, namespace := {})
    monkeypatch.setattr(check, "nested_iou", namespace["EXERCISE"], raising=False)
    exec(cells, {"check": check})
    assert check.nested_iou.judge({"iou": 1}).titles == ("it divides by the smaller box",)


def anchors(page):
    """The names that GitHub gives to the page's headings."""
    headings = re.findall(r"^#+ (.*)", page.read_text("utf-8"), re.M)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=lambda page: page.stem)
def test_the_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        target = page.parent / file if file else page
        assert target.exists(), file
        assert not anchor or anchor in anchors(target), f"{file}#{anchor}"


@pytest.mark.parametrize("name", nmslab.__all__)
def test_the_api_page_has_each_function_with_its_real_arguments(name):
    [written] = re.findall(
        rf"^\| `{name}\((.*?)\)`", (ROOT / "docs/api.md").read_text("utf-8"), re.M
    )
    real = inspect.signature(getattr(nmslab, name)).parameters
    before, _, after = written.partition(", *, ")
    for text, by_keyword in ((before, False), (after, True)):
        arguments = [argument.partition("=") for argument in text.split(", ") if argument]
        names = [key for key in real if (real[key].kind == real[key].KEYWORD_ONLY) == by_keyword]
        assert [key for key, _, _ in arguments] == names[: len(arguments)]
        assert all(real[key].default == eval(default) for key, _, default in arguments if default)
