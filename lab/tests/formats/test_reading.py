"""Files as tools and people write them give the numbers of the same boxes in a table."""

import json
import subprocess
import sys

import numpy as np
import pytest
from data_sets import as_json, pycocotools_twelve, realistic, table, tie_heavy
from PIL import Image

from nmslab import evaluate
from nmslab.formats import coco, load

FORMATS = ["coco", "yolo", "text"]


def twelve(result):
    return [value for value in result.summary.values() if isinstance(value, float)]


def assert_right(files, *sources, **options):
    result = evaluate(*sources, **options)
    wanted = twelve(evaluate(files.table(files.truth), files.table(files.found)))
    assert 0.3 < wanted[0] < 0.9
    assert twelve(result) == pytest.approx(wanted, abs=1e-12)
    assert set(result.summary["per_class"]) == set(files.names)
    return result


def written(files, kind, side):
    name = f"{side}.json" if kind == "coco" else f"{side}/boxes"
    return getattr(files, kind)(name, getattr(files, side))


@pytest.mark.parametrize("windows", [False, True])
@pytest.mark.parametrize("found", FORMATS)
@pytest.mark.parametrize("truth", [*FORMATS, "voc"])
def test_every_pairing(files, truth, found, windows):
    sources = written(files, truth, "truth"), written(files, found, "found")
    names = files.write("lists/mine.names", "\n".join(files.names))
    for path in [path for path in files.root.rglob("*") if windows and path.is_file()]:
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n") + b"\r\n")
    box_format = "xyxy" if "text" in (truth, found) else None
    result = assert_right(
        files, *sources, names=names, box_format=box_format, images=files.images()
    )
    assert result.truth.images == result.found.images
    assert [(p.path.stem, p.size) for p in result.truth.images.values()] == [
        (files.stem(image), (512, 256)) for image in range(files.count)
    ]


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.filterwarnings("ignore:.* are exact copies", "ignore:The score is near 0")
def test_coco_files_give_pycocotools_numbers(files, seed):
    columns = tie_heavy(seed) if seed else realistic(images=30)
    paths = map(files.write, ["truth.json", "found.json"], as_json(*columns))
    assert twelve(evaluate(*paths)) == pytest.approx(pycocotools_twelve(*columns), abs=1e-12)


@pytest.mark.parametrize("extra", [[{"a": 1}, {"b": 2}] * 9, "}, {" * 40, {"counts": "a\\"}])
@pytest.mark.filterwarnings("ignore:.* are exact copies")
def test_a_long_list_is_read_whole_whatever_its_extra_keys_hold(files, extra):
    records = [record | {"extra": extra} for record in files.records(files.found)] * 30
    _, found = load(files.coco("truth.json", files.truth), files.write("found.json", records))
    assert found.scores.tolist() == [record["score"] for record in records]
    assert found.image_ids.tolist() == [record["image_id"] for record in records]


@pytest.mark.parametrize("spelling", [float, str])
def test_coco_ids_as_floats_or_strings(files, spelling):
    records = [
        record | {key: spelling(record[key]) for key in ("image_id", "category_id")}
        for record in files.records(files.found)
    ]
    assert_right(files, files.coco("truth.json", files.truth), files.write("found.json", records))


@pytest.mark.parametrize("first", [0, 2, 10**12])
def test_two_coco_files_are_joined_by_name_whatever_their_ids(files, first):
    sources = files.coco("a.json", files.truth, first), files.coco("b.json", files.found)
    assert_right(files, *sources)


def test_ids_of_zero_are_ids(files):
    row = (0, 0, 0, 0, 10, 10)
    truth = files.coco("truth.json", [(*row, None)], first=0)
    found = files.write("found.json", files.records([(*row, 0.0)], first=0))
    assert evaluate(truth, found).mean_ap == pytest.approx(1)


def test_a_table_joins_a_file(files):
    truth, found = files.coco("truth.json", files.truth, 0), files.table(files.found)
    assert_right(files, truth, found)
    results = files.write("found.json", files.records(files.found, 0))
    assert_right(files, load(truth, found)[0], results)
    stems, names = [files.stem(i) for i in found.image_ids], np.array(files.names)[found.classes]
    assert_right(files, files.voc("voc", files.truth), found.but(image_ids=stems, classes=names))


@pytest.mark.parametrize("found", ["[]", '{"annotations": []}', "folder", "files"])
@pytest.mark.parametrize("truth", [*FORMATS, "voc"])
def test_empty_results_have_ap_zero(files, truth, found):
    path = files.root / "empty"
    path.mkdir()
    if found == "files":
        files.write(f"empty/{files.stem(0)}.txt", "\n")
    elif found != "folder":
        path = files.write("found.json", found)
    box_format = "xyxy" if truth == "text" else None
    assert evaluate(written(files, truth, "truth"), path, box_format=box_format).mean_ap == 0


@pytest.mark.parametrize("first", [0, 1])
@pytest.mark.parametrize("numeric", [False, True])
def test_an_ultralytics_tree_with_its_predictions(files, first, numeric):
    if numeric:
        files.stem = "{:012}".format
    listed = "".join(f"  {number}: {name}\n" for number, name in enumerate(files.names))
    files.write("set/data.yaml", f"val: images/val\nnames:\n{listed}")
    files.write(f"set/labels/val/{files.stem(11)}.txt", "")
    records = files.records(files.found, first)
    for record in records:
        image = record["image_id"] - first
        record["image_id"] = image if numeric else files.stem(image)
    sources = files.yolo("set/labels/val", files.truth), files.write("predictions.json", records)
    assert_right(files, *sources, images=files.images("set/images/val"))
    with pytest.raises(ValueError, match="--images"):
        load(*sources)


def test_yolo_against_yolo_needs_nothing(files):
    result = evaluate(
        files.yolo("truth", files.truth), files.yolo("run/labels", files.found).parent
    )
    assert result.truth.normalised and result.found.normalised and "APs" not in result.summary
    wanted = evaluate(files.table(files.truth), files.table(files.found))
    assert result.mean_ap == pytest.approx(wanted.mean_ap)
    assert evaluate(result.truth, result.found.but(normalised=False)).mean_ap == result.mean_ap


def test_what_lies_among_labels(files):
    files.write("truth/classes.txt", "cat\ndog\n")
    files.write("truth/train.txt", "data/a.jpg\n")
    files.write("truth/README.roboflow.txt", "Exported today")
    files.write("truth/._a.txt", "\0\5")
    files.write("truth/a.txt", "0 0.25 0.5 0.75 0.25 0.5 1\n1.0 0.25 0.5 0.5078125 1e0")
    files.write("truth/test.txt", "1 .5 .5 .5 .5")
    files.write("found/a.txt", "0 0.25 0.5 0.75 0.25 0.5 1 0.9")
    truth, found = load(files.root / "truth", files.root / "found")
    polygon = [0.25, 0.25, 0.75, 1]
    assert truth.xyxy.tolist() == [
        polygon,
        [-1 / 256, 0, 0.5 + 1 / 256, 1],
        [0.25, 0.25, 0.75, 0.75],
    ]
    assert (found.xyxy.tolist(), found.scores.tolist()) == ([polygon], [0.9])
    assert found.class_names == {0: "cat", 1: "dog"}
    assert [picture.name for picture in truth.images.values()] == ["a", "test"]


def test_keypoints_are_not_a_polygon(files):
    files.write("data.yaml", "kpt_shape: [2, 2]\nnames: [person]")
    files.write("labels/a.txt", "0 .5 .5 .5 .5 .3 .3 .6 .6")
    truth, _ = load(files.root / "labels", files.write("other/found.json", []))
    assert truth.xyxy.tolist() == [[0.25, 0.25, 0.75, 0.75]]


def test_voc_parts_fractions_and_difficult(files):
    box = "<bndbox><ymax>{}</ymax><xmin> 1 </xmin><ymin>4.5</ymin><xmax>1e1</xmax></bndbox>"
    part = f"<part><name>hand</name>{box.format(6)}</part>"
    thing = f"<object>{part}<name> a &amp; b </name><difficult>1</difficult>{box.format(9.25)}"
    path = files.write("a.xml", f"<annotation>{thing}</object></annotation>")
    truth, _ = load(path, files.write("found.json", []))
    assert (truth.xyxy.tolist(), truth.difficult.tolist()) == ([[1, 4.5, 10, 9.25]], [True])
    assert truth.class_names == {0: "a & b"}


def test_cvat_and_names_that_differ_in_spelling(files):
    box = '<box label="Traffic Light" xtl="1.5" ytl="2" xbr="30" ybr="40"/>'
    images = f'<image name="day/b.png">{box}</image><image name="day/a.png"/>'
    path = files.write("annotations.xml", f"<annotations>{images}</annotations>")
    files.write("found/b.txt", "traffic_light .9 1.5 2 30 40")
    result = evaluate(path, files.root / "found", box_format="xyxy")
    assert result.summary["per_class"] == {"Traffic Light": pytest.approx(1)}
    assert result.truth.image_ids.tolist() == [1]


def test_roboflow_repeats_a_name_for_its_parent_category(files):
    content = json.loads(files.coco("truth.json", files.truth).read_bytes())
    content["categories"].append({"id": 0, "name": files.names[0]})
    truth = files.write("valid/_annotations.coco.json", content).parent
    assert_right(files, truth, files.text("found", files.found), box_format="xyxy")


def test_folders_tell_equal_file_names_apart(files):
    for side, score in (("truth", ""), ("found", 0.9)):
        files.write(f"{side}/day/1.txt", f"0 .2 .2 .2 .2 {score}")
        files.write(f"{side}/night/1.txt", f"0 .7 .7 .2 .2 {score}")
    assert evaluate(files.root / "truth", files.root / "found").mean_ap == pytest.approx(1)
    with pytest.raises(ValueError, match="2 images called '1'"):
        load(files.root / "truth", files.root / "found/day")


def test_a_photo_stored_on_its_side(files):
    exif = Image.Exif()
    exif[274] = 6
    Image.new("L", (40, 20)).save(files.root / "a.jpg", exif=exif)
    labels = files.write("labels/a.txt", "0 .5 .5 1 1").parent
    truth, _ = load(labels, files.write("found.json", []), images=files.root)
    assert truth.xyxy.tolist() == [[0, 0, 20, 40]]


@pytest.mark.heavy
def test_folders_are_read_with_numpy_alone(files):
    files.write("truth/classes.txt", "\n".join(files.names))
    truths = files.yolo("truth", files.truth), files.voc("voc", files.truth)
    found = files.yolo("found", files.found)
    script = (
        "import sys; sys.modules.update(msgspec=None, yaml=None, PIL=None)\n"
        "from nmslab.formats import load\n"
        "for truth in sys.argv[2:]:\n"
        "    print(len(load(truth, sys.argv[1], names=sys.argv[2] + '/classes.txt')[0]))"
    )
    (found / f"{files.stem(10)}.txt").unlink()  # no XML file gives that image's size
    output = subprocess.check_output([sys.executable, "-c", script, found, *truths], text=True)
    assert output.split() == ["40", "40"]


@pytest.mark.parametrize("size", [1, 70, 1000])
@pytest.mark.parametrize("extra", [None, "},{", [{"a": 1}, {"a": 2}]])
@pytest.mark.parametrize("indent", [None, 2])
def test_results_are_the_same_wherever_their_file_is_cut(files, monkeypatch, size, extra, indent):
    monkeypatch.setattr(coco, "BATCH_BYTES", size)
    columns = realistic(images=3, per_image=20)
    truth, records = as_json(*columns)
    records[-1]["image_id"] = "3"
    text = json.dumps([record | {"extra": extra} for record in records], indent=indent)
    found = load(truth, files.write("found.json", text))[1]
    for name in "xyxy", "image_ids", "classes", "scores":
        assert np.array_equal(getattr(found, name), getattr(table(columns[1]), name))


@pytest.mark.parametrize("unnamed", [0, 30])
def test_class_names_are_read_wherever_their_file_is_cut(files, monkeypatch, unnamed):
    monkeypatch.setattr(coco, "BATCH_BYTES", 500)
    records = as_json(*realistic(images=3, per_image=20))[1]
    for record in records[unnamed:]:
        record["category_name"] = f"class {record['category_id']}"
    raw = coco.read_coco(files.write("found.json", json.dumps(records)), scored=True)
    assert raw.stated_names == {r["category_id"]: r["category_name"] for r in records[unnamed:]}
    records.insert(50, records[40] | {"category_name": "x"})
    with pytest.raises(ValueError, match="index 50 has the category_name 'x'"):
        coco.read_coco(files.write("found.json", json.dumps(records)), scored=True)
