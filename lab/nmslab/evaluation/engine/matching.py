"""Match every image and class at once, under any convention.

A *setting* is a size range together with an IoU threshold; COCO has forty. A set of settings is
one integer with a bit for each, so that one pass of greedy matching serves them all.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from nmslab.definitions.inputs import Flags, Floats, Indices
from nmslab.definitions.table import BoxTable
from nmslab.evaluation.engine.arrays import (
    best_first,
    numbered,
    run_starts,
    runs,
    stable_sort,
    sum_before,
)
from nmslab.evaluation.engine.conventions import SIZES, Convention
from nmslab.evaluation.engine.pairs import close_pairs

Settings = NDArray[np.uint64]


@dataclass(frozen=True)
class Numbering:
    """Images and classes as places 0, 1, ... in their sorted labels."""

    images: NDArray
    classes: NDArray
    truth_image: Indices
    truth_class: Indices
    found_image: Indices
    found_class: Indices

    @classmethod
    def of(cls, truth: BoxTable, found: BoxTable) -> "Numbering":
        listed = np.array([*truth.images, *found.images])
        images, (truth_image, found_image, _) = numbered(truth.image_ids, found.image_ids, listed)
        classes, (truth_class, found_class) = numbered(truth.classes, found.classes)
        return cls(images, classes, truth_image, truth_class, found_image, found_class)

    def groups(self, images: Indices, classes: Indices) -> Indices:
        """One number for each image and class. Rows mostly come image by image, and so do these."""
        return images.astype(np.int64, copy=False) * len(self.classes) + classes


@dataclass(frozen=True)
class Matches:
    """Who took whom, in every setting. Bit `size * len(thresholds) + threshold` is one setting."""

    numbering: Numbering
    ranking: Indices  # the rows of the detections within the cap: by class, then by rank
    class_starts: Indices  # where each class begins in `ranking`, and where the last ends
    in_size: list[Flags]  # for each size range, whether each of `ranking` counts if unmatched
    wanted: list[Flags]  # for each size range, whether each ground-truth box is there to be found
    # One entry for each pair that is a match in some setting, in the order of `ranking`:
    place: Indices  # in `ranking`
    truth_row: Indices
    local_rank: Indices  # among the detections of its image and class
    settings: Settings

    def entries(self, bit: int) -> Indices:
        """Which of those entries are matches in one setting."""
        return np.flatnonzero((self.settings & np.uint64(1 << bit)) != 0)


def match(truth: BoxTable, found: BoxTable, rules: Convention, sizes: int | None = None) -> Matches:
    """Rank the detections, list the pairs that are close enough, and match those greedily.

    With `sizes`, only in the first so many size ranges.
    """
    _check_tables(truth, found, rules)
    numbering = Numbering.of(truth, found)
    ranking, deleted = _ranking(found, numbering, rules), _deleted(truth, numbering, rules)
    if rules.image_cap is not None:
        cap = np.bincount(numbering.truth_image[~deleted]).max(initial=rules.image_cap)
        ranking = ranking[_best_of_each_image(found, numbering, cap)[ranking]]
    groups, places = stable_sort(
        numbering.groups(numbering.found_image, numbering.found_class)[ranking]
    )
    if rules.cap is not None and (over := groups[rules.cap :] == groups[: -rules.cap]).any():
        within, stays = np.ones((2, len(ranking)), bool)
        within[rules.cap :], stays[places[rules.cap :][over]] = ~over, False
        groups, ranking, places = groups[within], ranking[stays], sum_before(stays)[places[within]]

    truth_groups = numbering.groups(numbering.truth_image, numbering.truth_class)
    truth_groups[deleted] = -1  # a group without detections
    thresholds = np.array(rules.iou_thresholds, rules.floats).astype(float)
    if rules.iou_tie == "last":  # pycocotools lets an IoU of 1 be a little short
        thresholds = np.minimum(thresholds, 1 - 1e-10)
    close = close_pairs(truth, truth_groups, found, ranking[places], groups, rules, thresholds[0])
    detection, truth_row, iou = _by_preference(*close, rules)

    optional, wanted, in_size = _what_counts(truth, found.box_area[ranking], rules, sizes)
    wanted = [flags & ~deleted for flags in wanted]
    possible, preferred = _settings(iou, thresholds, [flags[truth_row] for flags in wanted])
    taken = greedy(groups[detection], detection, truth_row, possible, preferred, optional)

    matches = np.flatnonzero(taken)
    detection, truth_row, taken = detection[matches], truth_row[matches], taken[matches]
    ranks = detection - np.searchsorted(groups, truth_groups)[truth_row]
    place, order = stable_sort(places[detection])
    ranked_classes = numbering.found_class[ranking if len(ranking) < len(found) else slice(None)]
    starts = sum_before(np.bincount(ranked_classes, minlength=len(numbering.classes)))
    pairs = place, truth_row[order], ranks[order], taken[order]
    return Matches(numbering, ranking, starts, in_size, wanted, *pairs)


def _check_tables(truth: BoxTable, found: BoxTable, rules: Convention) -> None:
    if found.scores is None:
        swapped = " Are the two arguments swapped?" if truth.scores is not None else ""
        raise ValueError(f"The detections have no scores, so they cannot be ranked.{swapped}")
    for name in ("image_ids", "classes") if len(truth) and len(found) else ():
        if len({getattr(table, name).dtype.kind == "U" for table in (truth, found)}) > 1:
            raise ValueError(f"{name} are strings in one table and numbers in the other")
    if truth.normalised and rules.pixels == "inclusive":
        raise ValueError(
            f"The {rules.name} convention adds one pixel to each side, and these boxes are not in "
            "pixels. Give the images' folder with --images, or use the coco or course convention."
        )


def _ranking(found: BoxTable, numbering: Numbering, rules: Convention) -> Indices:
    """By class, then by falling score, then by the convention's rule for ties."""
    scores, classes, images = np.asarray(found.scores), numbering.found_class, numbering.found_image
    if rules.score_tie == "area":
        ties = best_first(np.zeros_like(classes), found.box_area)
    elif rules.score_tie == "image" and (images[1:] < images[:-1]).any():
        ties = stable_sort(images)[1]
    else:
        return best_first(classes, scores)
    return ties[best_first(classes[ties], scores[ties])]


def _deleted(truth: BoxTable, numbering: Numbering, rules: Convention) -> Flags:
    """The ground truth that is treated as if it had never been labelled."""
    deleted = (truth.crowd | truth.difficult) & (rules.ignored == "deleted")
    if rules.repeats == "deleted":
        rows = np.flatnonzero(~deleted)
        labels = np.column_stack([numbering.truth_image, numbering.truth_class, truth.xyxy])[rows]
        order = np.lexsort(labels.T)
        deleted[rows[order[1:]]] = (labels[order[1:]] == labels[order[:-1]]).all(axis=1)
    return deleted


def _best_of_each_image(found: BoxTable, numbering: Numbering, cap: int) -> Flags:
    """Whether each detection is among its image's `cap` highest scores, over all classes."""
    images, within = numbering.found_image, np.ones(len(found), bool)
    if np.bincount(images).max(initial=0) > cap:
        order = best_first(images, np.asarray(found.scores))
        within[order] = runs(images[order])[0] < cap
    return within


def _by_preference(
    detection: Indices, truth_row: Indices, iou: Floats, rules: Convention
) -> tuple[Indices, Indices, Floats]:
    """The pairs by detection, each detection's favourite first."""
    if rules.iou_tie == "last":
        detection, truth_row, iou = detection[::-1], truth_row[::-1], iou[::-1]
    order = best_first(detection, iou)
    if rules.candidate == "best of all":
        order = order[run_starts(detection[order])]
    return detection[order], truth_row[order], iou[order]


def _what_counts(
    truth: BoxTable, found_area: Floats, rules: Convention, sizes: int | None
) -> tuple[Flags, list[Flags], list[Flags]]:
    """The ground truth that is ignored and never used up; then, for each size range, the ground
    truth that is there to be found, and the detections that are false positives if unmatched."""
    if rules.ignored != "crowd":
        optional = truth.difficult & (rules.ignored == "difficult")
        return optional, [~optional], [np.ones(len(found_area), bool)]
    ranges = list(SIZES.values())[: 1 if truth.normalised else sizes]
    wanted = [~truth.crowd & (truth.area >= low) & (truth.area <= high) for low, high in ranges]
    return truth.crowd, wanted, [(found_area >= low) & (found_area <= high) for low, high in ranges]


def _settings(iou: Floats, thresholds: Floats, wanted: list[Flags]) -> tuple[Settings, Settings]:
    """For each pair: the settings in which its IoU is enough, and those that want its object."""
    one = np.uint64(1)
    reached = (one << (iou >= thresholds[:, None]).sum(axis=0, dtype=np.uint8)) - one
    possible, preferred = np.zeros_like(reached), np.zeros_like(reached)
    for size, flags in enumerate(wanted):
        shifted = reached << np.uint64(size * len(thresholds))
        possible |= shifted
        preferred |= shifted * flags
    return possible, preferred


def greedy(
    group: Indices,
    detection: Indices,
    truth_row: Indices,
    possible: Settings,
    preferred: Settings,
    optional: Flags,
) -> Settings:
    """The settings in which each pair is a match.

    In each group, detection after detection makes its offers: to the wanted boxes from the best
    down, and then to the ignored ones. Groups share no box, so they all take a turn at once.
    """
    choice, choices = runs(detection)
    first_turn = 2 * runs(group)[0] - choice
    offers = np.concatenate([preferred, possible & ~preferred])
    made = np.flatnonzero(offers)
    turns, order = stable_sort(np.concatenate([first_turn, first_turn + choices])[made])
    made = made[order]
    pair = made % max(len(group), 1)
    offers, bidder, box = offers[made], pair - choice[pair], truth_row[pair]
    uses_up = ~optional[box]
    satisfied, used = np.zeros(len(group), np.uint64), np.zeros(len(optional), np.uint64)
    for start, stop in pairwise([*run_starts(turns).tolist(), len(turns)]):
        turn = slice(start, stop)
        has, gone = satisfied[bidder[turn]], used[box[turn]]
        offers[turn] &= ~(has | gone)
        satisfied[bidder[turn]] = has | offers[turn]
        used[box[turn]] = gone | offers[turn] * uses_up[turn]
    taken = np.zeros(2 * len(group), np.uint64)
    taken[made] = offers
    return taken[: len(group)] | taken[len(group) :]
