"""Bad records and mix-ups are named. A detector that is merely bad gets its number."""

from itertools import permutations

import numpy as np
import pytest
from data_sets import realistic, table

from nmslab.definitions.coordinates import corners, written
from nmslab.formats import load
from nmslab.formats.raw import BOX_FORMATS

TRUTH, FOUND = map(table, realistic(images=150, classes=6))


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("0 .5 .5 .1 .1", "save_conf"),
        ("0 .1 .1 .5 .1 .3 .4", "save_conf"),
        ("0 .5 .5", "five numbers"),
        ("0 0,5 0,5 0,1 0,1 0,9", "decimals have a point"),
        ("0.5 .5 .5 .1 .1 .9", "not a class"),
        ("0 nan .5 .1 .1 .9", "NaN"),
        ("0 .5 .5 .1 .1 inf", "no finite score"),
        ("0 50 50 10 10 .9", "--box-format"),
        ("4 .5 .5 .1 .1 .9", "--names"),
    ],
)
def test_a_bad_line(files, line, cause):
    names = files.write("lists/a.names", "\n".join(files.names))
    found = files.yolo("found", files.found)
    files.write(f"found/{files.stem(3)}.txt", f"0 .5 .5 .1 .1 .9\n\n{line}\n")
    with pytest.raises(ValueError, match=rf"{files.stem(3)}\.txt, line 3\b.*{cause}"):
        load(files.yolo("truth", files.truth), found, names=names)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"bbox": [1, 2, 3]}, r"\[2000\]\.bbox"),
        ({"bbox": [1, 2, 3, 4, 5]}, r"\[2000\]\.bbox"),
        ({"score": None}, r"\[2000\]\.score"),
        ({"score": float("nan")}, r"line \d+.*NaN"),
        ({"image_id": 99}, "index 2000.*image 99"),
        ({"image_id": 2**63}, "64 bits"),
        ({"category_id": 0}, "index 2000.*off by one"),
    ],
)
def test_a_bad_record(files, change, message):
    records = files.records(files.found) * 30
    records[2000] = records[2000] | change
    with pytest.raises(ValueError, match=rf"found\.json.*{message}"):
        load(files.coco("truth.json", files.truth), files.write("found.json", records))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.json", "", "not valid JSON"),
        ("a.json", '{"annotations": [', "incomplete"),
        ("a.json", '{"shapes": []}', "annotations"),
        ("a.json", '{"annotations": [], "images": [{"id": 1}, {"id": 1}]}', "merged"),
        ("a.xml", "<annotation>\n<object>", "line 2"),
        ("a.xml", "<annotation><object><name>a</name></object></annotation>", "object 1"),
        ("a.xml", "<svg/>", "neither"),
        ("a.csv", "", "no column called xmin"),
        ("a.xlsx", "", "no format"),
        ("a.yaml", "", "labels/val"),
    ],
)
def test_a_bad_file(files, name, content, message):
    with pytest.raises(ValueError, match=f"{name}.*{message}"):
        load(files.write(name, content), files.write("found.json", []))


def test_wrong_folders(files):
    truth = files.yolo("set/labels/val2017", files.truth)
    files.yolo("set/labels/train2017", files.truth)
    with pytest.raises(ValueError, match="one split"):
        load(files.root / "set", truth)
    with pytest.raises(ValueError, match="holds no labels"):
        load(truth, files.images())
    with pytest.raises(ValueError, match="does not exist"):
        load(truth, files.root / "absent")
    elsewhere = [(image + 20, *rest) for image, *rest in files.found]
    with pytest.raises(ValueError, match="no image in common"):
        load(truth, files.yolo("other", elsewhere))
    with pytest.raises(ValueError, match="most others.*--images"):
        load(truth, files.yolo("other", files.found))
    with pytest.raises(ValueError, match="different splits"):
        load(truth, files.root / "other", images=files.root / "images")


@pytest.mark.parametrize("found", ["coco", "yolo", "text", "table"])
@pytest.mark.parametrize("truth", ["coco", "yolo", "text", "voc", "table"])
def test_swapped_arguments(files, truth, found):
    def source(kind, name, rows):
        name += ".json" * (kind == "coco")
        return files.table(rows) if kind == "table" else getattr(files, kind)(name, rows)

    sources = source(found, "found", files.found), source(truth, "truth", files.truth)
    with pytest.raises(ValueError, match="swapped"):
        load(*sources, box_format="xyxy" if "text" in (truth, found) else None)


@pytest.mark.parametrize("order", list(permutations(range(4)))[1:])
def test_every_wrong_order_of_a_class_list(files, order):
    names = files.write("wrong.names", "\n".join(files.names[number] for number in order))
    with pytest.raises(ValueError, match="mixed up.*--names"):
        load(files.coco("truth.json", files.truth), files.yolo("a/b", files.found), names=names)


def test_class_lists_are_not_guessed(files):
    truth, found = files.coco("truth.json", files.truth), files.yolo("run/found", files.found)
    with pytest.raises(ValueError, match="--names"):
        load(truth, found)
    files.write("run/classes.txt", "\n".join(files.names))
    files.write("run/obj.names", "\n".join(files.names[::-1]))
    with pytest.raises(ValueError, match="different classes.*--names"):
        load(truth, found)
    assert load(truth, found, names=truth)[1].classes.tolist() == [r[1] + 1 for r in files.found]


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"xyxy": FOUND.xyxy / 3000}, "normalised"),
        ({"xyxy": FOUND.xyxy[:, [1, 0, 3, 2]]}, "y before x"),
        ({"xyxy": corners(FOUND.xyxy, "xywh")}, "two corners"),
        ({"xyxy": corners(written(FOUND.xyxy, "cxcywh"), "xywh")}, BOX_FORMATS["cxcywh"]),
        ({"classes": FOUND.classes - 1}, "off by one"),
        ({"classes": FOUND.classes + 1}, "off by one"),
        ({"classes": 7 - FOUND.classes}, "another class list"),
        ({"classes": FOUND.classes + 100}, "another class list"),
        ({"image_ids": FOUND.image_ids + 1000}, "no image in common"),
    ],
)
def test_mixed_up_tables(changes, message):
    with pytest.raises(ValueError, match=message):
        load(TRUTH, FOUND.but(**changes))


@pytest.mark.parametrize("images", [1, 2, 5, 40])
@pytest.mark.parametrize("classes", [1, 2, 3, 80])
@pytest.mark.filterwarnings("ignore:All the detections .* have one class")
def test_a_bad_detector_is_no_mix_up(images, classes):
    for seed in range(8):
        rng = np.random.default_rng(seed)
        truth, found = map(table, realistic(images, classes, per_image=30, seed=seed))
        for changes in (
            {},
            {"xyxy": rng.permutation(found.xyxy)},
            {"xyxy": found.xyxy * 0},
            {"xyxy": found.xyxy + rng.uniform(500, 5000, (len(found), 1))},
            {"classes": rng.permutation(found.classes)},
            {"classes": np.full(len(found), truth.classes[0])},
            {"scores": -found.scores},
        ):
            bad = found.but(**changes)
            assert load(truth, bad) == (truth, bad)


@pytest.mark.parametrize("classes", [[1, 2, 0] * 2, [7, 9, 8] * 2, [1, 2, 3] * 2])
def test_six_boxes_are_enough_to_show_another_class_list(classes):
    truth = TRUTH.only(range(6)).but(classes=[0, 1, 2] * 2)
    with pytest.raises(ValueError, match="mixed up"):
        load(truth, truth.but(classes=classes, scores=np.ones(6)))


def test_one_class_under_two_names(files):
    truth = files.voc("truth", files.truth)
    for path in truth.iterdir():
        path.write_bytes(path.read_bytes().replace(b"route 66", b"road"))
    with pytest.warns(UserWarning, match="route 66.*road.*AP 0"):
        load(truth, files.text("found", files.found), box_format="xyxy")


@pytest.mark.filterwarnings("ignore:.* are exact copies")
def test_two_folders_of_corners_are_not_read_as_centres(files):
    sources = [
        files.write(f"{side}/a.txt", f"0 {score} .1 .2 .8 .9\n" * 3).parent
        for side, score in (("truth", ""), ("found", 0.5))
    ]
    with pytest.raises(ValueError, match="line 1.*--box-format"):
        load(*sources, box_format="cxcywh")
    assert load(*sources, box_format="xyxy")[0].xyxy[0].tolist() == [0.1, 0.2, 0.8, 0.9]
