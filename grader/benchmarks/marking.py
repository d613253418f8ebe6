"""Mark one question across a generated class in Chromium: the keys, and the waits."""

import base64
import io
import sys
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np
from PIL import Image

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "lab" / "tests"), str(ROOT / "grader" / "tests")]

from browser.driver import chromium  # noqa: E402
from playwright.sync_api import expect  # noqa: E402
from written_class import enter_class, reviewing  # noqa: E402

from nmsgrade.gradebook.course import init  # noqa: E402
from nmsgrade.gradebook.grades import as_they_stand  # noqa: E402
from nmsgrade.returning.sources import read_sources  # noqa: E402

CLASS = 300
ASSIGNMENT, LESSON, CELL = "2-exercises", "F2_ap_invariance", "invariance_proof"
MARKS = {"f": 3, "0": 0, "1": 1, "12": 2, "13": 2, "f3": 2}  # keys, and the points that they give
READING = 100  # milliseconds that the marker spends on an answer

# From the key's own time stamp until the frame with another answer has been painted.
STOPWATCH = """() => {
  const shown = () => document.getElementById("answer").dataset.id;
  addEventListener("keydown", ({ key, timeStamp }) => {
    const before = shown();
    if (key === "Enter") window.waited = new Promise((done) => {
      const look = () => shown() && shown() !== before
        ? setTimeout(() => done(performance.now() - timeStamp))
        : requestAnimationFrame(look);
      requestAnimationFrame(look);
    });
  }, true);
}"""


def answer(number: int, sentences: list[str]) -> tuple[str, dict[str, str]]:
    """Six sentences with formulas. Every tenth student pastes a photo of 360 kB."""
    text = f"{'. '.join(Random(number).sample(sentences, 6))}. So $k = {number}$."
    if number % 10:
        return text, {}
    pixels = np.random.default_rng(number).integers(256, size=(300, 400, 3), dtype=np.uint8)
    Image.fromarray(pixels).save(file := io.BytesIO(), "png")
    url = f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
    return f"{text}\n\n![](attachment:image.png)", {"image.png": url}


def main() -> None:
    with TemporaryDirectory() as name:
        init(course := Path(name) / "course")
        model = read_sources(course, ASSIGNMENT).written[LESSON, CELL].model
        sentences = model.partition("**Rubric")[0].split(". ")
        enter_class(course, ASSIGNMENT, CELL, {f"s{n}": answer(n, sentences) for n in range(CLASS)})
        marks, waits = Random(0).choices(list(MARKS), k=CLASS), []
        with reviewing(course, Path(name)) as link, chromium() as browser:
            page, start = browser.new_page(), perf_counter()
            page.goto(f"{link}#{ASSIGNMENT}/{LESSON}/{CELL}")
            page.locator("#answer p").first.wait_for()
            opening = perf_counter() - start
            page.evaluate(STOPWATCH)
            for place, keys in enumerate(marks, start=1):
                page.wait_for_timeout(READING)
                page.keyboard.type(keys)
                if place < CLASS:
                    page.keyboard.press("Enter")
                    waits.append(page.evaluate("window.waited"))
            expect(page.locator("#saving")).to_have_text("All saved")
        saved = [result.score for result in as_they_stand(course, ASSIGNMENT).of_students]
    if sorted(saved) != sorted(MARKS[keys] for keys in marks):
        raise SystemExit("The gradebook does not have the marks that were given.")
    median, most, slowest = np.percentile(waits, [50, 95, 100])
    print("| students | opening | keys, with Enter | next answer: median | 95% | slowest |")
    print("|---|---|---|---|---|---|")
    print(
        f"| {CLASS} | {opening:.1f} s | {np.mean([len(keys) + 1 for keys in marks]):.1f} "
        f"| {median:.0f} ms | {most:.0f} ms | {slowest:.0f} ms |"
    )


if __name__ == "__main__":
    main()
