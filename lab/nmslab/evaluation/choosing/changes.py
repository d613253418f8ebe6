"""The numbers of a comparison: what changes from detector A to detector B."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from nmslab.definitions.inputs import Floats, Indices, as_count
from nmslab.evaluation import Evaluation
from nmslab.evaluation.choosing.paired import FEWEST_RESAMPLES, Difference
from nmslab.evaluation.engine.averages import mean_over_classes
from nmslab.evaluation.explain.bootstrap import Recount, draws
from nmslab.evaluation.explain.errors import Errors
from nmslab.evaluation.explain.groups import Groups
from nmslab.evaluation.explain.images import ImageErrors, image_counts, image_errors


@dataclass(frozen=True)
class ImagePair:
    """One image under each detector. A side is None if none of its files names the image."""

    name: str
    a: ImageErrors | None
    b: ImageErrors | None


class Changes:
    """Two evaluations, `a` and `b`, of one ground truth. Every change is B minus A."""

    def __init__(self, a: Evaluation, b: Evaluation, resamples: int = 200, seed: int = 0) -> None:
        _check_same_truth(a, b)
        self.a, self.b = a, b
        self.resamples = as_count(resamples, "resamples", FEWEST_RESAMPLES)
        self.seed = as_count(seed, "seed")
        self._places, self.images = _shared_images(a, b)
        # An image that only B has is a group of its own.
        labels = np.arange(self.images) + self.images
        labels[self._places[0]] = a.groups.of_image
        self._groups = Groups(np.unique(labels, return_inverse=True)[1])
        self.too_few = a.groups.too_few(a.occupied)
        # Only classes with objects have an AP, and an object tells its class's place on each side.
        wanted = np.flatnonzero(a.matches.wanted[0])
        examples = wanted[np.unique(a.numbering.truth_class[wanted], return_index=True)[1]]
        self._classes = [side.numbering.truth_class[examples] for side in (a, b)]

    @cached_property
    def _samples(self) -> Floats:
        """The change in AP, by resample and class."""
        a, b = Recount(self.a), Recount(self.b)
        (a_images, b_images), (a_classes, b_classes) = self._places, self._classes
        changes = [
            b.class_aps(copies[b_images])[b_classes] - a.class_aps(copies[a_images])[a_classes]
            for copies in draws(self._groups, self.resamples, self.seed)
        ]
        return np.array(changes)

    @cached_property
    def difference(self) -> Difference:
        """The change in mAP."""
        samples = np.array([mean_over_classes(changes) for changes in self._samples])
        return Difference.of(
            self.a.mean_ap, self.b.mean_ap, samples, self.a.groups.among(self.a.occupied)
        )

    @cached_property
    def per_class(self) -> dict[str, Difference]:
        """The change in the AP of each class that has objects, the largest gain first."""
        numbering, wanted = self.a.numbering, self.a.matches.wanted[0]
        classes, images = numbering.truth_class[wanted], numbering.truth_image[wanted]
        groups = [
            self.a.groups.among(np.unique(images[classes == one])) for one in self._classes[0]
        ]
        a, b = self.a.class_aps, self.b.class_aps
        found = {
            self.a.class_names[ours]: Difference.of(a[ours], b[theirs], samples, own)
            for ours, theirs, samples, own in zip(
                *self._classes, self._samples.T, groups, strict=True
            )
        }
        return dict(sorted(found.items(), key=lambda item: -item[1].change))

    @cached_property
    def errors(self) -> tuple[Errors, Errors]:
        """The six types of error, in A and in B."""
        return self.a.errors(), self.b.errors()

    @cached_property
    def score_thresholds(self) -> tuple[float, float]:
        """Where A and B make the fewest errors. Their scores need not be on one scale."""
        return self.a.best_threshold().threshold, self.b.best_threshold().threshold

    def differing_images(self, count: int = 6) -> list[ImagePair]:
        """The images on which the number of errors differs most, at the `score_thresholds`."""
        sides, errors = [], np.zeros((2, self.images))
        for at, side in enumerate([self.a, self.b]):
            counts = _, n_fp, n_fn = image_counts(side.uncapped, self.score_thresholds[at])
            errors[at, self._places[at]] = n_fp + n_fn
            sides.append((side, self._places[at].tolist(), (*counts, n_fp + n_fn)))
        gaps = np.abs(errors[1] - errors[0])
        widest = np.argsort(-gaps, kind="stable")[: as_count(count, "count")]
        pairs = []
        for place in widest[gaps[widest] > 0].tolist():
            both = [
                image_errors(side, places.index(place), *columns) if place in places else None
                for side, places, columns in sides
            ]
            pairs.append(ImagePair(next(one.name for one in both if one and one.cost), *both))
        return pairs


def _check_same_truth(a: Evaluation, b: Evaluation) -> None:
    if a.truth.normalised != b.truth.normalised:
        raise ValueError(
            "Only one of A and B gives the images' sizes, so one would be judged in pixels and the "
            "other in fractions. Give the images' folder with --images."
        )
    if a.truth.xyxy.shape != b.truth.xyxy.shape or not np.allclose(a.truth.xyxy, b.truth.xyxy):
        raise ValueError(
            f"A and B lead to different ground truth ({len(a.truth)} and {len(b.truth)} boxes). "
            "If they were run on different splits, give the list of one split as the ground truth. "
            "If they disagree on the images' sizes, give the images' folder with --images."
        )
    if not a.objects.any():
        raise ValueError("The ground truth has no object to find, so there is no AP to compare.")


def _shared_images(a: Evaluation, b: Evaluation) -> tuple[list[Indices], int]:
    """Each side's images as places in one list, and its length.

    Ids can differ between the sides, since a detector may add images that have no label file. So
    an image is known by its first object, or else by its name, or else by its id.
    """
    from nmslab.formats.image_names import comparable

    sides = [(side, side.found.images | side.truth.images) for side in (a, b)]
    named = all(
        image in known and known[image].name
        for side, known in sides
        for image in side.numbering.images.tolist()
    )
    place: dict[Any, int] = {}
    places = []
    for side, known in sides:
        images, rows = np.unique(side.numbering.truth_image, return_index=True)
        first_row, keys = dict(zip(images.tolist(), rows.tolist(), strict=True)), []
        for at, image in enumerate(side.numbering.images.tolist()):
            if at in first_row:
                keys.append(("row", first_row[at]))
            else:
                keys.append(("image", comparable(known[image].name) if named else image))
        places.append(np.array([place.setdefault(key, len(place)) for key in keys], np.intp))
    return places, len(place)
