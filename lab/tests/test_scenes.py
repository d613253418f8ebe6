"""The photos and generated scenes have what the lessons rely on."""

from importlib.resources import files
from io import BytesIO
from pathlib import Path

import numpy as np
import pytest
from matplotlib.image import imread

import nmslab
from nmslab import scenes


def after_nms(scene, threshold):
    return scene.only(nmslab.nms(scene.boxes, scene.scores, threshold, classes=scene.classes))


def mean_ap(images):
    return nmslab.mean_ap(*scenes.records(images))[1]


@pytest.mark.parametrize(
    ("name", "raw", "kept", "objects"),
    [
        ("astronaut", 105, 11, 1),
        ("coins", 1137, 21, 24),
        ("camera", 23, 9, 1),
        ("coffee", 10, 4, 3),
    ],
)
def test_photo(name, raw, kept, objects):
    photo = scenes.photo(name)
    assert imread(BytesIO(photo.jpeg), "jpeg").shape[1::-1] == photo.size
    assert photo.credit and set(photo.gt_classes) <= set(photo.classes)
    assert (len(photo.boxes), len(after_nms(photo, 0.5).boxes)) == (raw, kept)
    assert len(photo.gt_boxes) == objects
    assert mean_ap([after_nms(photo, 0.5)]) > 0.75


def test_photos_stay_under_two_megabytes():
    data = files("nmslab.scenes") / "data"
    assert sum(len(path.read_bytes()) for path in data.iterdir()) < 2_000_000


def test_an_unknown_photo_lists_the_known_ones():
    with pytest.raises(ValueError, match="astronaut, coins"):
        scenes.photo("cat")


def test_boxes_lie_inside_their_image():
    for scene in [*scenes.photos(), *scenes.procedural_images(200), scenes.clustered(2000)]:
        boxes = np.vstack([scene.boxes, scene.gt_boxes])
        assert (boxes >= 0).all() and (boxes[:, 2:] <= scene.size).all()


def test_procedural_images_hold_two_to_five_objects():
    assert {len(image.gt_boxes) for image in scenes.procedural_images(100)} == {2, 3, 4, 5}


def test_the_default_images_never_change_and_tell_the_thresholds_apart():
    images = scenes.procedural_images()
    aps = [mean_ap([after_nms(image, t) for image in images]) for t in (0.3, 0.5, 0.7)]
    assert [mean_ap(images), *aps] == pytest.approx([0.449, 0.828, 0.872, 0.679], abs=5e-4)


@pytest.mark.parametrize(
    "make",
    [
        lambda seed: scenes.procedural_images(1, seed)[0],
        lambda seed: scenes.clustered(50, 20, seed),
    ],
)
def test_the_seed_decides_the_scene(make):
    assert make(1).boxes.tolist() == make(np.int64(1)).boxes.tolist() != make(2).boxes.tolist()


@pytest.mark.parametrize(("n_boxes", "objects"), [(0, 0), (1, 1), (21, 2), (100_000, 5000)])
def test_clustered_has_exactly_so_many_boxes(n_boxes, objects):
    scene = scenes.clustered(n_boxes)
    assert (len(scene.boxes), len(scene.gt_boxes)) == (n_boxes, objects)


def test_clustered_keeps_its_density():
    shares = [len(after_nms(scenes.clustered(n), 0.5).boxes) / n for n in (1000, 5000)]
    assert shares[0] == pytest.approx(shares[1], rel=0.15)


@pytest.mark.parametrize("arguments", [(-1,), (1.5,), (10, 0), (10, 20, None)])
def test_clustered_refuses_what_is_not_a_count(arguments):
    with pytest.raises(ValueError, match="must be an integer"):
        scenes.clustered(*arguments)


@pytest.mark.parametrize("name", scenes.PHOTOS)
def test_the_manual_counts_each_photos_boxes(name):
    page = (Path(__file__).parents[2] / "docs/photos.md").read_text(encoding="utf-8")
    photo = scenes.photo(name)
    counts = len(photo.boxes), len(after_nms(photo, 0.5).boxes), len(photo.gt_boxes)
    row = next(line for line in reversed(page.splitlines()) if line.startswith(f"| `{name}`"))
    assert row.endswith("| {:,} | {} | {} |".format(*counts))
