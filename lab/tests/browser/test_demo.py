"""`nmslab demo` in Chromium with a clicker's keys, and its words against the library."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from fractions import Fraction
from urllib.parse import urlsplit

import pytest
from browser.driver import PATIENCE, chromium, point, settled, state, swipe
from playwright.sync_api import expect

import nmslab
from nmslab import forest, scenes
from nmslab.cli import main
from nmslab.demo import Lecture, slides
from nmslab.demo.script import faulty_precision_recall
from nmslab.evaluation import evaluate_scenes

# What lies outside the window, overlaps another part, or is in small type.
MISFITS = """() => {
    const all = (query) => [...document.querySelectorAll(query)]
        .filter(el => el.getBoundingClientRect().width);
    const parts = all(`.nms-slide :is(h1, nav, footer, .nms-stage, .nms-figures, table,
        .nms-curve > svg, .nms-fraction, .nms-slider)`);
    const name = (el) => el.getAttribute("class") ?? el.tagName;
    const misfits = [];
    parts.forEach((part, at) => {
        const a = part.getBoundingClientRect();
        if (a.left < -1 || a.top < -1 || a.right > innerWidth + 1 || a.bottom > innerHeight + 1
            || (part.matches("h1") && part.offsetHeight > 92)
            || (part.matches("footer") && part.scrollHeight > part.clientHeight))
            misfits.push(`${name(part)} does not fit`);
        for (const other of parts.slice(0, at)) {
            const b = other.getBoundingClientRect();
            if (Math.min(a.right, b.right) - Math.max(a.left, b.left) > 1
                && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 1)
                misfits.push(`${name(part)} overlaps ${name(other)}`);
        }
    });
    for (const el of all(".nms-slide :is(td, .nms-figures small, [data-label] text)"))
        if (parseFloat(getComputedStyle(el).fontSize) * (el.getScreenCTM?.().a ?? 1) < 17)
            misfits.push(`${el.textContent} is small`);
    if (all("[data-hairline]").some(el => getComputedStyle(el).strokeOpacity < 0.9))
        misfits.push("a box is faint");
    return misfits;
}"""


@contextmanager
def demo(home):
    """The server's process, and its link."""
    places = ["JUPYTER_CONFIG_DIR", "JUPYTER_RUNTIME_DIR", "JUPYTER_DATA_DIR", "IPYTHONDIR"]
    command = [sys.executable, "-c", "from nmslab.cli import main; main()", "demo", "--no-browser"]
    environment = os.environ | {name: str(home / name) for name in places}
    with subprocess.Popen(
        command, cwd=home, env=environment, stdout=subprocess.PIPE, encoding="utf-8"
    ) as server:
        try:
            yield server, server.stdout.readline().split()[-1]
        finally:
            server.terminate()


@pytest.fixture(scope="module")
def link(tmp_path_factory):
    with demo(tmp_path_factory.mktemp("demo")) as (_, link):
        yield link


@pytest.fixture(scope="module")
def hall(link):
    """The page, and the requests to anywhere else, all of which are blocked."""
    elsewhere = []

    def block(route):
        elsewhere.append(route.request.url)
        route.abort()

    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1280, "height": 720}, has_touch=True)
        page.set_default_timeout(PATIENCE * 1000)
        page.route(re.compile(f"^https?://(?!{re.escape(urlsplit(link).netloc)}/)"), block)
        page.goto(link)
        arrive(page, "1-0")
        yield page, elsewhere


def arrive(page, place):
    """Wait for the words and for the widget, which come separately."""
    page.locator(f'.nms-slide[data-at="{place}"] .nms-at-{place} .nms-stage').wait_for()


def jump(page, place):
    page.evaluate("place => { location.hash = `scene-${place}` }", place)
    arrive(page, place)


def test_every_click_fits_and_no_question_shows_its_answer(hall):
    page, elsewhere = hall
    jump(page, "1-0")
    expect(page.locator("[data-box]:visible")).to_have_count(105)
    for scene, slide in enumerate(slides(), start=1):
        for click, step in enumerate(slide.clicks()):
            arrive(page, f"{scene}-{click}")
            text = page.locator("body").inner_text()
            assert slide.question in text and step.words in text
            assert "import" not in text and "Error" not in text
            assert page.evaluate(MISFITS) == [], (scene, click)
            if not click:
                assert not any(later.words in text for later in slide.clicks()[1:])
                assert slide.shows or not page.locator(".nms-side").inner_text().strip()
                expect(page.locator(".nms-curve [stroke-dasharray]:visible")).to_have_count(0)
            page.keyboard.press("PageDown")
    assert elsewhere == []


def test_the_clicker_works_after_a_drag(hall):
    page, _ = hall
    jump(page, "5-0")
    panel, kept = page.locator(".nms-panel"), page.locator('[data-figure="kept"] b')
    expect(kept).to_have_text("4")
    page.mouse.move(*point(panel, 20, 7))
    page.mouse.down()
    page.mouse.move(*point(panel, 5, 5), steps=4)
    page.mouse.up()
    expect(kept).to_have_text("3")
    page.keyboard.press("ArrowRight")
    arrive(page, "5-1")
    expect(kept).to_have_text("5")
    page.get_by_role("slider").click(position={"x": 40, "y": 15})
    expect(kept).to_have_text("2")
    settled(panel)
    page.keyboard.press("ArrowLeft")
    arrive(page, "5-0")
    expect(kept).to_have_text("4")


def test_a_click_puts_a_zoomed_photo_back(hall):
    page, _ = hall
    jump(page, "15-1")
    page.get_by_role("button", name="Zoom in").click()
    expect(page.locator("[data-zoomed]")).to_have_count(1)
    assert page.evaluate(MISFITS) == []
    page.keyboard.press("ArrowRight")
    arrive(page, "15-2")
    expect(page.locator("[data-zoomed]")).to_have_count(0)


def test_blank_screen_full_screen_and_reload(hall):
    page, elsewhere = hall
    jump(page, "4-2")
    for blank, restore in [("b", "b"), (".", "Escape"), ("B", "PageDown")]:
        page.keyboard.press(blank)
        expect(page.locator("[data-blank]")).to_have_count(1)
        page.keyboard.press(restore)
        expect(page.locator("[data-blank]")).to_have_count(0)
    page.keyboard.press("F5")
    expect(page.locator(".nms-lecture:fullscreen")).to_have_count(1)
    page.keyboard.press("PageUp")
    arrive(page, "4-1")
    page.reload()
    arrive(page, "4-1")
    assert elsewhere == []


def drag(page, start, end):
    panel = page.locator(".nms-panel")
    page.mouse.move(*point(panel, *start))
    page.mouse.down()
    page.mouse.move(*point(panel, *end), steps=3)
    page.mouse.up()
    settled(panel)


def test_a_finger_turns_the_slides_but_not_from_a_picture(hall):
    page, _ = hall
    jump(page, "4-5")
    forward = page.get_by_role("button", name="Forward")
    assert min(forward.bounding_box()[side] for side in ("width", "height")) >= 44
    forward.tap()
    arrive(page, "5-0")
    swipe(page, point(page.locator(".nms-panel"), 20, 7), (-200, 0))
    expect(page.locator('[data-figure="kept"] b')).not_to_have_text("4")
    arrive(page, "5-0")
    swipe(page, (700, 670), (-200, 10))
    arrive(page, "5-1")
    swipe(page, (500, 90), (200, 10))
    arrive(page, "5-0")


def test_a_tap_straight_after_a_swipe_counts(hall):
    page, _ = hall
    jump(page, "7-0")
    swipe(page, (900, 670), (-600, 10))
    arrive(page, "7-1")
    page.get_by_role("button", name="Forward").tap()
    arrive(page, "7-2")


def test_the_keyboard_alone_works_the_buttons_the_slider_and_the_boxes(hall):
    page, _ = hall
    jump(page, "5-0")
    page.locator(".nms-lecture").focus()

    def tab_to(part, presses=1):
        for _ in range(presses):
            page.keyboard.press("Tab")
        expect(part).to_be_focused()
        expect(part).to_have_css("outline-style", "solid")

    tab_to(page.get_by_role("button", name="Forward"), 2)
    for key, place in [("Enter", "5-1"), ("Enter", "5-2"), ("Space", "5-3")]:
        page.keyboard.press(key)
        arrive(page, place)
    tab_to(page.get_by_role("slider"), 2)
    page.keyboard.press("ArrowRight")
    expect(page.locator("output:visible")).to_have_text("0.01")
    tab_to(page.locator(".nms-stage"))
    for key in ["n", "n", "n", "ArrowLeft"]:
        page.keyboard.press(key)
    expect(state(page, 2)).to_have_attribute("data-at", "14.0 2.0 24.0 12.0")
    for key, place in [("PageUp", "5-2"), ("ArrowLeft", "5-1")]:
        page.keyboard.press(key)
        arrive(page, place)


def test_d_and_f_are_large_and_no_label_hides_them(hall):
    page, _ = hall
    for place in ["7-0", "7-4", "7-6", "8-0", "9-1", "10-0"]:
        jump(page, place)
        hidden = page.evaluate(
            """() => [3, 5].filter(index => {
                const a = document.querySelector(`[data-box="${index}"]`).getBoundingClientRect();
                const labels = [...document.querySelectorAll("[data-label] > rect")];
                return Math.min(a.width, a.height) < 70 || labels.some(label => {
                    const b = label.getBoundingClientRect();
                    return Math.min(a.right, b.right) - Math.max(a.left, b.left) > 4
                        && Math.min(a.bottom, b.bottom) - Math.max(a.top, b.top) > 4;
                });
            })"""
        )
        assert hidden == [], place


def test_the_plan_s_steps_can_be_done_after_the_answer(hall):
    page, _ = hall
    jump(page, "2-3")
    drag(page, (50, 39), (112, 39))
    expect(state(page, 0)).to_have_attribute("data-at", "84.0 12.0 140.0 66.0")
    expect(state(page, 1)).to_have_attribute("data-state", "hit")
    jump(page, "3-4")
    drag(page, (10, 10), (20, 10))
    expect(state(page, 1)).to_have_attribute("data-at", "12.0 2.0 24.0 14.0")
    jump(page, "12-4")
    page.get_by_role("slider", name="Positive").fill("0.7")
    expect(page.locator("output:visible").first).to_have_text("0.7")
    positives = page.locator('tr[data-key="0:truth:0"] td').last
    expect(positives).not_to_have_text("none!")
    box = page.locator('[data-truth="0"]').get_attribute("data-at")
    left, top, right, bottom = map(float, box.split())
    x, y = (left + right) / 2, (top + bottom) / 2
    drag(page, (x, y), (x + 4, y + 4))
    expect(positives).to_have_text("none!")


def test_a_reload_ends_the_old_kernel_and_a_stopped_server_is_reported(hall, tmp_path):
    page = hall[0].context.browser.new_page()
    page.set_default_timeout(PATIENCE * 1000)
    with demo(tmp_path) as (server, link):
        page.goto(link)
        arrive(page, "1-0")
        old = page.evaluate("JSON.parse(document.all['jupyter-config-data'].text).kernelId")
        status = "id => fetch(`/api/kernels/${id}`).then(reply => reply.status)"
        assert page.evaluate(status, old) == 200
        page.reload()
        arrive(page, "1-0")
        assert page.evaluate(status, old) == 404
        message = page.get_by_text("lost its connection")
        expect(message).to_be_hidden()
        server.terminate()
        expect(message).to_be_visible()
    page.close()


def test_it_fills_a_larger_screen(hall):
    page, _ = hall
    page.set_viewport_size({"width": 1920, "height": 1080})
    jump(page, "9-3")
    page.wait_for_function(
        "document.querySelector('.nms-slide').getBoundingClientRect().width == 1920"
    )
    assert page.evaluate(MISFITS) == []
    page.set_viewport_size({"width": 1280, "height": 720})


def test_it_listens_on_loopback_and_wants_its_token(link, hall):
    assert urlsplit(link).hostname == "127.0.0.1"
    stranger = hall[0].context.browser.new_context()
    assert "/login" in stranger.request.get(link.split("?")[0]).url
    stranger.close()


def test_a_bad_port_is_refused(capsys):
    assert main(["demo", "--port", "70000"]) == 1
    assert "between 0 and 65535" in capsys.readouterr().err


def test_a_place_outside_the_deck_is_the_nearest_inside():
    lecture = Lecture(slides()[1:3])
    for asked, reached in [((0, 0), (1, 0)), ((1, 99), (1, 3)), ((99, 0), (2, 4))]:
        lecture.go(*asked)
        assert lecture.place == reached


def test_the_numbers_in_the_words_are_the_library_s():
    lecture = Lecture()

    def at(scene, click):
        """The scene on show, its boxes after NMS, and their matching."""
        lecture.go(scene, click)
        panel = lecture.panel
        shown = panel.scene
        if getattr(panel, "method", None) == "hard":
            shown = shown.only(nmslab.nms(shown.boxes, shown.scores, panel.nms_threshold))
        found = shown.boxes, shown.scores, shown.gt_boxes, getattr(panel, "match_threshold", 0.5)
        return shown, (*nmslab.match_detections(*found), len(shown.gt_boxes))

    def says(*phrases):
        scene, click = lecture.place
        slide = lecture.slides[scene - 1]
        for phrase in phrases:
            words = slide.clicks()[click].words or slide.question
            assert re.search(rf"(?<![\d.]){re.escape(phrase)}(?!\.?\d)", words), (phrase, words)

    def overlap(scene, a=0, b=1):
        return f"{nmslab.compute_iou(scene.boxes[a], scene.boxes[b]):.2g}"

    for place in [(1, 0), (1, 1), (1, 2), (5, 1), (5, 2), (5, 3), (11, 2)]:
        says(f"{len(at(*place)[0].boxes)}")
    assert at(2, 2)[1][0].tolist() == [True, False]
    assert overlap(at(3, 1)[0]) == "0.33"
    for click in (2, 3):
        says(overlap(at(3, click)[0]))
    five = lecture.slides[3].widget().scene
    for click, other in [(1, 4), (2, 3), (3, 0)]:
        at(4, click)
        says(overlap(five, 1, other))
    at(4, 4)
    says("{}, {}, {} and {}".format(*map(scenes.box_name, nmslab.nms(five.boxes, five.scores))))
    crowd = scenes.crowd()
    assert len(at(6, 1)[0].boxes) == 2
    says(overlap(crowd))
    keep, scores = nmslab.soft_nms(crowd.boxes, crowd.scores)
    at(6, 2)
    assert list(keep) == [0, 2, 1]
    says(f"{scores[-1]:.2f}")
    precisions, recalls = nmslab.precision_recall(*at(7, 0)[1])
    for click, values in enumerate(zip(precisions, recalls, strict=True), start=1):
        at(7, click)
        precision, recall = (Fraction(value).limit_denominator(9) for value in values)
        if click < 6:
            both = f"Precision is {precision}, and recall is {recall}"
            says(both if click in (1, 5) else f"{precision}")
    for place in [(7, 6), (8, 1), (8, 2), (9, 3), (10, 2), (11, 1), (11, 2), (11, 3)]:
        says(f"{round(nmslab.all_point_ap(*at(*place)[1]), 4)}")
    for click in (1, 2):
        six, cut = at(9, click)[0], lecture.panel.score_threshold
        says(f"{cut}", f"{precisions[(six.scores >= cut).sum() - 1]:g}")
    says(f"{faulty_precision_recall(*at(10, 0)[1])[1][-1]}")
    coins = at(11, 0)[0]
    says(f"{len(coins.gt_boxes)} coins", f"{len(coins.boxes):,} boxes")
    costs = []
    for click in (1, 2):
        lecture.go(13, click)
        result = evaluate_scenes(lecture.panel.scenes, iou=lecture.panel.match_threshold)
        costs.append(result.errors().costs["localisation"])
    says("from {:.2f} to {:.2f}".format(*costs))
    counted = at(15, 0)[0]
    assert counted.title in [tile.title for tile in forest.tiles("validation")]
    says(f"count {len(counted.gt_boxes)} trees", f"counts {len(counted.boxes)}")

    def tally(click):
        """The true positives, false positives and false negatives at a click's score threshold."""
        shown, (tp, _, trees) = at(15, click)
        passed = tp[shown.scores >= lecture.panel.score_threshold]
        return passed.sum(), (~passed).sum(), trees - passed.sum()

    n_tp, n_fp, n_fn = tally(1)
    assert n_tp + n_fp == len(counted.boxes)
    says(f"{n_tp} are true", f"{n_fp} false positives", f"{n_fn} false negatives")
    n_tp, n_fp, n_fn = tally(2)
    says(f"{n_tp} trees", f"count is {n_tp + n_fp}")
    n_tp, n_fp, n_fn = tally(3)
    assert not n_fp
    says(f"all {n_tp} boxes", f"{n_fn} trees")
