"""What went into a score, where that may surprise."""

from dataclasses import dataclass
from math import floor

import numpy as np

from nmslab.definitions.inputs import Floats
from nmslab.evaluation.engine.conventions import Convention
from nmslab.evaluation.engine.metrics import Metrics
from nmslab.text.numbers import count, decimal

LOWEST_CUT = 0.1  # a cut below this is usual, and costs little
IGNORED = {
    "nothing": "repeated",
    "difficult": "marked difficult, and the detections that match there",
    "crowd": "marked as a crowd, and the detections that match there",
    "deleted": "repeated, difficult or a crowd. A detection there is a false positive",
}


@dataclass(frozen=True)
class Counted:
    """The facts, and `notes`, which has a few sentences for each one that matters here."""

    images: int
    images_without_detections: int
    images_without_objects: int
    difficult_counted: int
    objects_ignored: int
    max_detections: int | None
    detections_over_cap: int
    score_cut: float | None
    likely_cause: str | None
    notes: list[str]

    def __repr__(self) -> str:
        return (
            "\n".join(self.notes)
            or "Every image with objects has detections, and every box counts."
        )


def counted(metrics: Metrics, uncapped: Metrics, cause: str | None) -> Counted:
    """`uncapped` is the same evaluation with every detection."""
    numbering, rules, wanted = metrics.numbering, metrics.convention, metrics.matches.wanted[0]
    objects, labelled, found = (
        np.bincount(images, minlength=len(numbering.images))
        for images in (numbering.truth_image[wanted], numbering.truth_image, numbering.found_image)
    )
    silent, empty = int((found == 0).sum()), int((labelled == 0).sum())
    difficult, ignored = int((metrics.truth.difficult & wanted).sum()), int((~wanted).sum())
    over = len(uncapped.matches.ranking) - len(metrics.matches.ranking)
    cut, stray = score_cut(metrics.scores), int(found[labelled == 0].sum())
    missed = int(objects[found == 0].sum())
    of_all = f"of {count(len(found), 'image')}"
    notes = [
        cause,
        over
        and f"AP, recall and the curves use the best detections, with {cap_in_words(rules)}. "
        f"That leaves out {over}. With all of them, mAP is {decimal(uncapped.mean_ap)}. "
        "Set the cap with --max-detections. The errors, the threshold, the confusion matrix and "
        "the worst images use every detection.",
        missed
        and f"There are no detections in {silent} {of_all}. "
        f"That gives {count(missed, 'false negative')}.",
        stray
        and f"There are no labelled objects in {empty} {of_all}. "
        f"The detections there are false positives: {stray} in all.",
        difficult
        and f"The {rules.name} convention counts {count(difficult, 'object')} marked difficult. "
        "The voc convention ignores such objects.",
        ignored
        and f"The {rules.name} convention ignores {count(ignored, 'object')} that "
        f"{'is' if ignored == 1 else 'are'} {IGNORED[rules.ignored]}.",
        cut
        and f"No score is below {cut:g}, so the detections seem to be cut off there. A cut lowers "
        "AP and recall. It also turns localisation and classification errors into misses, because "
        "the boxes with low scores are gone. To measure AP, save the scores down to 0.001.",
    ]
    facts = (
        len(found),
        silent,
        empty,
        difficult,
        ignored,
        rules.cap or rules.image_cap,
        over,
        cut,
        cause,
    )
    return Counted(*facts, [note for note in notes if isinstance(note, str)])


def low_cap(metrics: Metrics) -> str | None:
    """Say so if the cap leaves out detections, and even a perfect detector would need more."""
    numbering, cap = metrics.numbering, metrics.convention.cap
    if cap is None or len(metrics.matches.ranking) == len(metrics.found):
        return None
    groups = numbering.groups(numbering.truth_image, numbering.truth_class)
    most = np.unique(groups[metrics.matches.wanted[0]], return_counts=True)[1].max(initial=0)
    if most <= cap:
        return None
    return (
        f"AP uses only the best {cap} detections of each image and class, but one image has {most} "
        "objects of a class. So even a perfect detector loses AP here. Raise the cap with "
        "--max-detections, or max_detections in Python."
    )


def cap_in_words(rules: Convention) -> str:
    """How many detections count in AP."""
    caps = {"per image and class": rules.cap, "per image": rules.image_cap}
    return " and ".join(f"a cap of {most} {per}" for per, most in caps.items() if most) or "no cap"


def score_cut(scores: Floats) -> float | None:
    """A round number just below the scores, if they are too dense to end there by themselves."""
    if not len(scores) or scores.min() < LOWEST_CUT - 1e-6 or scores.max() > 1:
        return None
    lowest = np.unique(scores)[:10].tolist()
    if len(lowest) < 10 or lowest[-1] - lowest[0] > lowest[0] / 2:
        return None
    fine, usual = (floor(steps * lowest[0] + 1e-4) / steps for steps in (100, 20))
    return usual if lowest[0] - usual <= (lowest[-1] - lowest[0]) / 2 else fine
