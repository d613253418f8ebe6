"""The forest's data, and its detector."""

import re
from hashlib import sha256
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from scipy.ndimage import correlate

import nmslab
from nmslab import forest
from nmslab.definitions.boxes import intersection
from nmslab.evaluation import evaluate_scenes
from nmslab.forest import network, photos

TILES = [tile for split in forest.SPLITS for tile in forest.tiles(split)]


def test_no_two_tiles_share_a_pixel():
    places = [photos.catalogue()["tiles"][tile.title] for tile in TILES]
    for a, b in combinations(places, 2):
        frames = np.array([a["frame"], b["frame"]])
        assert a["image"] != b["image"] or intersection(*frames) == 0


def test_the_whole_image_is_made_of_test_tiles():
    parts = [forest.pixels(tile) for tile in forest.tiles("test")[:9]]
    rows = [np.hstack(parts[start : start + 3]) for start in (0, 3, 6)]
    np.testing.assert_array_equal(np.vstack(rows), forest.pixels(forest.whole_image()))


def test_a_tree_on_a_seam_goes_to_the_tile_that_has_most_of_it():
    trees = np.array([(7.0, 1, 11, 5), (9, 1, 13, 5), (8, 1, 12, 5)])
    assert photos.trees_in((0, 0, 10, 10), trees).tolist() == [[7, 1, 10, 5]]
    assert photos.trees_in((10, 0, 20, 10), trees).tolist() == [[0, 1, 3, 5]]


def test_the_detector_finds_the_test_trees():
    tiles = forest.tiles("test")
    assert sum(len(tile.gt_boxes) for tile in tiles) == 202
    found = []
    for tile in tiles:
        boxes, scores = forest.detect(forest.pixels(tile))
        raw = nmslab.scenes.Scene.of(boxes, scores, tile.gt_boxes)
        found.append(raw.only(nmslab.nms(boxes, scores)))
    assert evaluate_scenes(found).mean_ap == pytest.approx(0.638, abs=0.003)


@pytest.mark.parametrize("tile", [*TILES[::6], forest.whole_image()], ids=lambda tile: tile.title)
def test_the_stored_boxes_are_the_networks_and_the_photo_is_its_input(tile):
    pixels = forest.pixels(tile)
    levels = np.unique(tile.scores)
    gap = np.argmax(np.diff(levels) > 0.0003)  # a cut here is safe from rounding
    cut = levels[gap : gap + 2].mean()
    (boxes, scores), stored = forest.detect(pixels, cut), tile.only(tile.scores >= cut)
    np.testing.assert_allclose(boxes, stored.boxes, atol=0.051)
    np.testing.assert_allclose(scores, stored.scores, atol=6e-5)
    with (photos.FOLDER / f"{tile.title}.jpg").open("rb") as file:
        shown = np.asarray(Image.open(file).reduce(2), dtype=float)
    assert pixels.shape[1::-1] == tile.size and np.abs(shown - pixels).mean() < 5


def test_the_data_that_answers_depend_on_stays_as_released():
    digest = sha256()
    for tile in TILES:
        for array in (tile.boxes, tile.scores, tile.gt_boxes, forest.pixels(tile)):
            digest.update(array.tobytes())
    for array in network.weights().values():
        digest.update(array.tobytes())
    assert digest.hexdigest()[:16] == "964c3d8fcd96251c"


def test_data_and_weights_fit_in_eight_megabytes():
    assert sum(len(file.read_bytes()) for file in photos.FOLDER.iterdir()) < 8e6


@pytest.mark.parametrize(("stride", "dilation"), sorted(set(network.LAYERS)))
def test_a_convolution_is_scipys(stride, dilation):
    rng = np.random.default_rng(0)
    maps, kernel = rng.normal(size=(9, 12, 2)), rng.normal(size=(2, 3, 3, 1))
    spread = np.zeros((2, 2 * dilation + 1, 2 * dilation + 1))
    spread[:, ::dilation, ::dilation] = kernel[..., 0]
    expected = sum(correlate(maps[..., c], spread[c], mode="constant") for c in range(2))
    found = network.convolve(maps, kernel, stride, dilation)
    np.testing.assert_allclose(found[..., 0], expected[::stride, ::stride])


@pytest.mark.parametrize(("height", "width"), [(1, 1), (5, 7), (30, 41), (64, 3)])
def test_a_photo_of_any_size_gives_one_box_inside_it_for_each_point(height, width):
    pixels = forest.pixels(TILES[1])[:height, :width]
    boxes, scores = forest.detect(pixels.tolist(), 0)
    assert len(boxes) == len(scores) == len(forest.points(pixels))
    assert (nmslab.box_area(boxes) >= 0).all() and (boxes <= [width, height] * 2).all()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda pixels: TILES[0], r"forest.pixels\(tile\)"),
        (lambda pixels: pixels / 255, "from 0 to 255"),
        (lambda pixels: pixels * np.nan, "from 0 to 255"),
        (lambda pixels: pixels[..., 0], "height, width, 3"),
        (lambda pixels: pixels.transpose(2, 0, 1), "height, width, 3"),
        (lambda pixels: np.broadcast_to(pixels[0, 0], (3000, 3000, 3)), "into tiles"),
    ],
)
def test_what_is_no_photo_is_refused(spoil, words):
    with pytest.raises(ValueError, match=words):
        forest.detect(spoil(forest.pixels(TILES[0])))


def test_wrong_names_are_refused_and_the_data_cannot_be_spoilt():
    with pytest.raises(ValueError, match="train, validation, test, elsewhere"):
        forest.tiles("val")
    with pytest.raises(ValueError, match="not one tile"):
        forest.pixels(TILES)
    forest.pixels(TILES[0])[:] = 0
    forest.tiles("train")[0].gt_boxes[:] = 0
    assert forest.pixels(TILES[0]).any() and forest.tiles("train")[0].gt_boxes.any()


def test_the_manual_counts_the_tiles_and_states_no_graded_ap():
    page = (Path(__file__).parents[2] / "docs/forest.md").read_text(encoding="utf-8")
    for split in forest.SPLITS:
        tiles = forest.tiles(split)
        trees = sum(len(tile.gt_boxes) for tile in tiles)
        assert re.search(rf"^\| {split} \|[^|]*\| {len(tiles)} \| {trees} \|$", page, re.M)
        kept = [tile.only(nmslab.nms(tile.boxes, tile.scores)) for tile in tiles]
        for ap in (evaluate_scenes(one).mean_ap for one in (tiles, kept)):
            assert f"{ap:.3f}" not in page and f"{ap:.2f}" not in page
