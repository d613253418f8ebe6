"""Which class is taken for which. Only the cells that are not 0 are stored."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from nmslab.definitions.inputs import Indices
from nmslab.evaluation.engine.arrays import stable_sort
from nmslab.evaluation.engine.matching import greedy
from nmslab.evaluation.engine.metrics import Metrics
from nmslab.evaluation.engine.pairs import close_pairs
from nmslab.text.tables import Rows, aligned

CLASSES_IN_TEXT = 10


@dataclass(frozen=True)
class Confusion:
    """`cells[real, detected]` counts boxes. Both are places in `names`, or one past it for none."""

    names: list[str]
    iou: float
    score_threshold: float
    cells: Counter[tuple[int, int]]

    @property
    def matrix(self) -> Indices:
        """A row for each real class and a column for each detected one; the last are for none."""
        matrix = np.zeros((len(self.names) + 1,) * 2, np.intp)
        for cell, amount in self.cells.items():
            matrix[cell] = amount
        return matrix

    def pairs(self) -> list[tuple[str | None, str | None, int]]:
        """The real class, the detected class and the count of each cell, the largest first."""
        names = [*self.names, None]
        return [(names[real], names[said], n) for (real, said), n in self.cells.most_common()]

    def mistakes(self, most: int = 10) -> Rows:
        """The classes that are most often taken for another."""
        wrong = [[a, b, str(n)] for a, b, n in self.pairs() if a is not None and b not in (a, None)]
        return [["real class", "detected as", "count"], *([*map(str, r)] for r in wrong[:most])]

    def grid(self, most: int) -> tuple[list[str], Indices]:
        """Names and matrix for the `most` classes that are confused most, and one for the rest."""
        none = len(self.names)
        if none <= most:
            return self.names, self.matrix
        confused, boxes = np.zeros((2, none + 1))
        for (real, said), amount in self.cells.items():
            boxes[real] += amount
            if real != said and none not in (real, said):
                confused[[real, said]] += amount
        chosen = np.lexsort((-boxes[:none], -confused[:none]))[:most]
        place = np.full(none + 1, most)
        place[chosen], place[none] = np.arange(most), most + 1
        matrix = np.zeros((most + 2,) * 2, np.intp)
        for (real, said), amount in self.cells.items():
            matrix[place[real], place[said]] += amount
        return [*(self.names[at] for at in chosen), "(all others)"], matrix

    def __repr__(self) -> str:
        at = f"at IoU {self.iou:g} and scores from {self.score_threshold:g}"
        if len(self.names) > CLASSES_IN_TEXT:
            if len(rows := self.mistakes()) == 1:
                return f"No class is taken for another, {at}."
            return f"The most common confusions, {at}:\n{aligned(rows)}"
        numbers = [str(place + 1) for place in range(len(self.names))]
        names = [*map("{} {:.24}".format, numbers, self.names), "no object"]
        lines = zip(names, self.matrix.tolist(), strict=True)
        rows = [["real \\ detected", *numbers, "not found"]]
        rows += [[name, *(str(amount or ".") for amount in line)] for name, line in lines]
        return f"Confusion matrix, {at}:\n{aligned(rows)}"


def one_for_each_object(metrics: Metrics) -> float:
    """The score threshold that keeps as many detections as there are objects."""
    return float(np.sort(metrics.scores)[-metrics.objects.sum() :][0])


def confusion(metrics: Metrics, least_score: float) -> Confusion:
    """The true positives are the diagonal. Then each false positive, best first, takes the
    false negative of another class that it overlaps most."""
    numbering, claims, none = metrics.numbering, metrics.claims(), len(metrics.class_names)
    kept = metrics.scores[claims.rows] >= least_score
    hits, fps = claims.taken[kept & (claims.taken >= 0)], claims.rows[kept & (claims.taken < 0)]
    fns = np.setdiff1d(np.flatnonzero(claims.wanted), hits)
    images, order = stable_sort(numbering.found_image[fps])
    fps, least = fps[order], metrics.convention.iou_thresholds[0]
    objects = metrics.truth.only(fns), numbering.truth_image[fns]
    fp, fn, ious = close_pairs(*objects, metrics.found, fps, images, metrics.convention, least)
    said, real = numbering.found_class[fps], numbering.truth_class[fns]
    turns = np.lexsort((-ious, fp, -metrics.scores[fps[fp]].astype(float), images[fp]))
    fp, fn = fp[turns], fn[turns]
    possible = (said[fp] != real[fn]).astype(np.uint64)  # in the only setting
    taken = greedy(images[fp], fp, fn, possible, possible, np.zeros(len(fns), bool)) > 0
    taken_for = np.full(len(fns), none)
    taken_for[fn[taken]] = said[fp[taken]]
    cells = Counter((cls, cls) for cls in numbering.truth_class[hits].tolist())
    cells.update(zip(real.tolist(), taken_for.tolist(), strict=True))
    cells.update((none, cls) for cls in np.delete(said, fp[taken]).tolist())
    return Confusion(metrics.class_names, least, least_score, cells)
