# %% [markdown]
# # 5 · Many images
#
# A benchmark has thousands of images and dozens of classes, and still reports one number. How you
# get from many to one matters more than it seems.
#
# After this notebook you will be able to
#
# - compute a class's AP over many images, and mAP over many classes;
# - choose between per-class and class-agnostic NMS;
# - explain why two tools give two mAPs for the same files.
#
# **About 40 minutes · 6 points.** For a hint on any task, run `check.<its name>.hint()`.

# %%
import numpy as np

import nmslab
from nmslab import check, scenes, widgets

# %% [markdown]
# ## Perfect twice, but not perfect
#
# A reminder. Going down the detections by score, each one that claims an unused ground-truth (GT)
# box, with an IoU of at least $\tau_{\text{IoU}}$, is a **hit**; the rest are **false alarms**.
# **AP**, the area under the precision-recall curve's envelope, is 1 when every object is found before
# the first false alarm.
#
# Here is one class on two images, each scored alone.

# %%
images = scenes.two_images()
for image in images:
    class_aps, _ = nmslab.mean_ap(*scenes.records([image]))
    print(f"{image.title} alone: class 0 has AP {class_aps[0]:.2f}")

# %% [markdown]
# **Guess first.** What is class 0's AP on the two images together: 1, or less?
#
# Then find class 0's only false alarm below, in image 0, and see where it stands in the ranked list.

# %%
widgets.ManyImages(images)

# %% [markdown]
# <details><summary>Show the answer</summary>
#
# Less: 5/6. At home in image 0, the false alarm with score 0.8 comes last and does no harm. In the
# joint list it outranks both hits of image 1.
#
# | Score | Image | Verdict | Precision | Recall |
# |:--|:--|:--|:--|:--|
# | 0.9 | 0 | hit | 1 | 1/3 |
# | 0.8 | 0 | false alarm | 1/2 | 1/3 |
# | 0.7 | 1 | hit | 2/3 | 2/3 |
# | 0.6 | 1 | hit | 3/4 | 1 |
#
# </details>

# %% [markdown]
# Is that fair? In use, a detector has *one* score threshold for every image it will ever see. No
# threshold keeps the hits of image 1 and drops that false alarm. The joint list notices; an average
# of per-image APs would not.

# %% [markdown]
# ## From class AP to mAP
#
# So the recipe has three steps, each with its own reach.
#
# 1. **Match** within one image and one class.
# 2. **Rank** a class's detections from all images in one list. With that class's GT boxes in all
#    images as recall's denominator, this gives the **class AP**.
# 3. **Average** the class APs. This plain mean is **mAP**, mean average precision.
#
# **Guess first.** A data set has 990 cars and 10 bicycles. A detector is perfect on cars and never
# reports a bicycle. It also reports a giraffe, although the data set has none. What is its mAP?

# %%
box = [0, 0, 10, 10]
labels = ["car"] * 990 + ["bicycle"] * 10
street_gts = [{"image_id": i, "cls": cls, "box": box} for i, cls in enumerate(labels)]
street_dets = [{**gt, "score": 0.9} for gt in street_gts if gt["cls"] == "car"]
street_dets.append({"image_id": 0, "cls": "giraffe", "box": box, "score": 0.99})

nmslab.mean_ap(street_dets, street_gts)

# %% [markdown]
# <details><summary>Show the answer</summary>
#
# One half, although 99% of the objects were found. Every class has one vote, however rare it is, and
# the bicycles vote 0. The giraffe costs nothing: without GT boxes a class has no recall, so it has no
# AP and is left out.
#
# </details>

# %% [markdown]
# Those lists show the form that your function will receive: one dict for each box.

# %%
dets, gts = scenes.records(images)
dets[0], gts[0]

# %% [markdown]
# **Write `mean_ap`** (6 points). Return a pair: the dict `{class: AP}`, and mAP.
#
# - The dict holds exactly the classes that have GT, and there is at least one. A class with GT but no
#   detections has AP 0.
# - An image may have detections and no GT, or the reverse. `dets` may be empty, and neither list is
#   sorted. Leave both unchanged.
# - Rank by higher score, then larger area, then earlier place in `dets`.
#
# Build on the library. These take lists, also empty ones:
#
# | Call | Gives |
# |:--|:--|
# | `nmslab.match_detections(boxes, scores, gt_boxes, iou_threshold)` | `(tp, order)` for one image and class; `tp[i]` says if input `i` is a hit |
# | `nmslab.rank(boxes, scores)` | `order`: the indices, in rank order |
# | `nmslab.all_point_ap(tp, order, n_gt)` | the AP, given `tp` by input index and the number of GT boxes |

# %% answer="mean_ap"
def mean_ap(dets, gts, iou_threshold=0.5):
    """The all-point AP of each class that has ground truth, and the mean of those."""
    ### BEGIN SOLUTION
    aps = {}
    for cls in {gt["cls"] for gt in gts}:
        found = [det for det in dets if det["cls"] == cls]
        truth = [gt for gt in gts if gt["cls"] == cls]
        boxes = np.array([det["box"] for det in found])
        scores = np.array([det["score"] for det in found])
        # Matching stays inside each image...
        tp = np.zeros(len(found), dtype=bool)
        for image_id in {det["image_id"] for det in found}:
            here = [det["image_id"] == image_id for det in found]
            gt_boxes = [gt["box"] for gt in truth if gt["image_id"] == image_id]
            tp[here], _ = nmslab.match_detections(boxes[here], scores[here], gt_boxes, iou_threshold)
        # ...but the ranking runs across all of them.
        aps[cls] = nmslab.all_point_ap(tp, nmslab.rank(boxes, scores), len(truth))
    return aps, np.mean(list(aps.values()))
    ### END SOLUTION


# %% check="mean_ap"
check.mean_ap(mean_ap)

# %% [markdown]
# Your function should give 5/6 for class 0, 1/2 for class 1, and an mAP of 2/3.
#
# **Guess first.** Which of these raises mAP: dragging the false alarm B₀ onto the class 1 object in its
# image, or clicking it and lowering its score to 0.5? Try both.

# %%
widgets.ManyImages(images, mean_ap=mean_ap)

# %% [markdown]
# <details><summary>Show the answer</summary>
#
# Only the lower score, which puts B₀ below every hit and lifts class 0 to an AP of 1. A box in the right
# place with the wrong class is still a false alarm. That is also how C₁ costs class 1 half its AP.
#
# </details>

# %% [markdown]
# ## Should a cup suppress a spoon?
#
# NMS keeps a box and removes every lower-ranked box whose IoU with it is at least τ. With several
# classes there are two ways to run it. In **per-class** NMS only boxes of the same class suppress
# each other. **Class-agnostic** NMS ignores the classes.
#
# **Guess first.** This photo has a cup, a spoon and a table. How many boxes does each kind of NMS
# keep at τ = 0.2? Switch between the two and see.

# %%
coffee = scenes.photo("coffee")
widgets.Suppression(coffee, iou_threshold=0.2, per_class=True)

# %% [markdown]
# <details><summary>Show the answer</summary>
#
# Per-class NMS keeps 3 boxes and class-agnostic NMS keeps 1. The cup removes two real objects just
# for overlapping it, and mAP falls from 1 to 1/3.
#
# </details>

# %% [markdown]
# So is per-class always better? Here a detector cannot make up its mind about one animal.
# **Guess first:** how many animals will a counting app report? Switch again.

# %%
pet = scenes.Scene.of([(10, 10, 70, 55), (13, 13, 73, 58)], [0.6, 0.55], classes=["cat", "dog"])
widgets.Suppression(pet, per_class=True)

# %% [markdown]
# Per-class NMS counts two, class-agnostic NMS one. Use per-class when objects of different classes
# really overlap, as a rider and a bicycle do. Use class-agnostic when each thing must get exactly one
# label. Benchmarks tend to reward per-class: a second guess gets its chance in its own class's list.

# %% [markdown]
# ## One name, several numbers
#
# "AP" does not name one formula. Three **conventions** are common. All start from the envelope: at
# each recall, the best precision reached at that recall or beyond, and 0 past the curve's end.
#
# | Convention | Sums up the envelope by | $\tau_{\text{IoU}}$ | Used by |
# |:--|:--|:--|:--|
# | all-point | its exact area | 0.5 | this course; PASCAL VOC from 2010 |
# | 11-point | its mean height at recall 0, 0.1, …, 1 | 0.5 | PASCAL VOC 2007 |
# | COCO | its mean height at recall 0, 0.01, …, 1 | averaged over 0.5, 0.55, …, 0.95 | most papers today |
#
# **Guess first.** Which moves AP more: how the envelope is sampled, or $\tau_{\text{IoU}}$? Switch the
# convention below, then slide $\tau_{\text{IoU}}$ up to 0.9 and beyond.

# %%
widgets.Curve(scenes.six_detections(), conventions=True)

# %% [markdown]
# <details><summary>Show the answer</summary>
#
# The threshold, by far. Sampling at 11 points nudges AP from 0.756 to 0.764. Asking for an IoU of 0.9
# brings it down to 0.644, and asking for 0.95 leaves nothing at all, with not one box moved.
#
# </details>

# %% [markdown]
# You might hope that the conventions at least agree on which detector is *better*.
#
# **Guess first.** There are three objects. *Loose* finds all three, with sloppy boxes. *Tight* finds
# only two, to the pixel. Which one wins?

# %%
objects = np.array([(0, 0, 40, 40), (50, 0, 90, 40), (100, 0, 140, 40)])
detectors = {
    "Loose": scenes.Scene.of(objects + 5, [0.9, 0.8, 0.7], objects),
    "Tight": scenes.Scene.of(objects[:2], [0.9, 0.8], objects),
}


def by_convention(scene):
    """One scene's mAP under each convention."""
    records = scenes.records([scene])
    per_threshold = [nmslab.mean_ap(*records, t / 100, points=101)[1] for t in range(50, 100, 5)]
    return {
        "all-point": nmslab.mean_ap(*records)[1],
        "11-point": nmslab.mean_ap(*records, points=11)[1],
        "COCO": np.mean(per_threshold),
    }


for name, scene in detectors.items():
    print(name, *(f"{key} {ap:.2f}" for key, ap in by_convention(scene).items()), sep="    ")

# %% [markdown]
# Both can claim first place. Loose's boxes have an IoU of 0.62, which is a hit at only 3 of COCO's
# 10 thresholds. Neither convention is wrong: one asks "did you find it?", and the other also asks
# "how exactly?"
#
# ## The same boxes, shuffled
#
# **Guess first.** Two boxes of the same size both score 0.9. One is a hit, and the other, in another
# image, is a false alarm. Can AP depend on which comes first in the file?

# %%
one_cat = [{"image_id": 0, "cls": "cat", "box": box}]
hit = {"image_id": 0, "cls": "cat", "box": box, "score": 0.9}
false_alarm = {"image_id": 1, "cls": "cat", "box": box, "score": 0.9}

print("hit first:        ", nmslab.mean_ap([hit, false_alarm], one_cat)[1])
print("false alarm first:", nmslab.mean_ap([false_alarm, hit], one_cat)[1])

# %% [markdown]
# It can. A ranked list has to put tied boxes in *some* order, and tools choose differently. Rounding
# scores to two decimals when you save them makes ties by the thousand, so save every digit.
#
# Tools also differ in whether they add 1 to a box's width, and in how many detections they accept per
# image. When two mAPs disagree, compare the conventions before you hunt for a bug.
#
# ## What to take away
#
# - Match per image, rank per class, then average over classes. Never average over images.
# - Every class with GT has an equal vote in mAP, so read the class APs too.
# - Per-class NMS protects overlapping objects; class-agnostic NMS gives each thing one label.
# - Compare two mAPs only if the data and the convention are the same.
#
# Next: [6 · The lab](06_lab.ipynb)

# %% facts=true
from fractions import Fraction

assert all(mean_ap(*scenes.records([image]))[0][0] == 1 for image in images)
aps, overall = mean_ap(dets, gts)
says("Less: 5/6", aps[0])
says("5/6 for class 0, 1/2 for class 1, and an mAP of 2/3", aps[0], 0, aps[1], 1, overall)
joint = [
    (score, image_id, is_hit)
    for image_id, image in enumerate(images)
    for score, is_hit in zip(
        image.scores[:2],
        nmslab.match_detections(image.boxes[:2], image.scores[:2], image.gt_boxes[image.gt_classes == 0])[0],
        strict=True,
    )
]
curve = nmslab.precision_recall([row[2] for row in joint], range(4), 3)
for (score, image_id, is_hit), p, r in zip(joint, *curve, strict=True):
    exact = " | ".join(str(Fraction(value).limit_denominator(9)) for value in (p, r))
    says(f"| {score} | {image_id} | {'hit' if is_hit else 'false alarm'} | {exact} |", score, image_id, p, r)
assert nmslab.mean_ap(street_dets, street_gts) == ({"car": 1, "bicycle": 0}, 0.5)
assert mean_ap([dets[0], {**dets[1], "box": gts[1]["box"]}, *dets[2:]], gts) == (aps, overall)
assert mean_ap([dets[0], {**dets[1], "score": 0.5}, *dets[2:]], gts)[0][0] == 1

kept = [nmslab.nms(coffee.boxes, coffee.scores, 0.2, classes=c) for c in (coffee.classes, None)]
says("keeps 3 boxes and class-agnostic NMS keeps 1", *map(len, kept))
says("from 1 to 1/3", *(mean_ap(*scenes.records([coffee.only(k)]))[1] for k in kept))
assert coffee.classes[kept[1]] == "cup"
assert [len(nmslab.nms(pet.boxes, pet.scores, classes=c)) for c in (pet.classes, None)] == [2, 1]

six = by_convention(scenes.six_detections())
says("from 0.756 to 0.764", six["all-point"], six["11-point"])
says("down to 0.644", mean_ap(*scenes.records([scenes.six_detections()]), 0.9)[1])
assert mean_ap(*scenes.records([scenes.six_detections()]), 0.95)[1] == 0
loose, tight = map(by_convention, detectors.values())
assert loose["all-point"] > tight["all-point"] and loose["COCO"] < tight["COCO"]
says("an IoU of 0.62", nmslab.compute_iou(objects[0], objects[0] + 5))
says("only 3 of COCO's", 10 * loose["COCO"])
assert mean_ap([hit, false_alarm], one_cat)[1] > mean_ap([false_alarm, hit], one_cat)[1]
