"""Which images belong together, as the frames of one video do."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nmslab.definitions.boxes import iou
from nmslab.definitions.inputs import Boxes, Indices
from nmslab.definitions.table import ImageInfo
from nmslab.text.numbers import count

Grouping = str | Mapping[Any, Any] | None  # a pattern, "none", a group for each image, or automatic

FEWEST = 10  # groups with objects; below this, resampling says too little for an interval
FRAME = re.compile(r"(.*?)(?:frame|[._](?:mp4|mov|avi|mkv))[-_ ]?\d+", re.IGNORECASE)
AUGMENTED = re.compile(r"(.*)\.rf\.")  # Roboflow's copies of one photo differ after this
NUMBERED = re.compile(r"(.*?)\d+(?:\.\w+)?$")
STILL, NEAR = 0.9, 0.5  # the mean IoU of an object with its best match in the next image
MOST_TRIED = 20  # pairs of images


@dataclass(frozen=True)
class Groups:
    """An image that belongs with no other is a group of its own."""

    of_image: Indices
    source: str = ""  # what shows the groups, if there are any

    @classmethod
    def of(
        cls,
        images: Mapping[Any, ImageInfo],
        grouping: Grouping = None,
        boxes_in: Callable[[int], Boxes] = lambda place: np.zeros((0, 4)),
    ) -> "Groups":
        """For these images by id, in their order. `boxes_in` gives the objects at a place."""
        names = [info.name.replace("\\", "/") or str(image) for image, info in images.items()]
        ways: dict[str, list[Any]] = {}
        if grouping is None:
            folders = [name.rpartition("/")[0] for name in names]
            ways = {
                "their video or sequence": [info.group or None for info in images.values()],
                "the video in their file names": _found(FRAME, names),
                "their numbered names and the boxes in them": _runs(images, boxes_in),
                "their folders": folders
                if len(set(folders)) >= FEWEST
                else [],  # a few folders are more likely classes, such as cat/ and dog/
                "the photo that they were made from": _found(AUGMENTED, names),
            }
        elif isinstance(grouping, Mapping):
            labels = [grouping.get(a, grouping.get(b)) for a, b in zip(images, names, strict=True)]
            ways = {"your groups": labels}
        elif grouping != "none":
            ways = {f"the pattern {grouping}": _found(_pattern(grouping), names)}
        shared: dict[int, tuple[str, Any]] = {}  # the first way that puts an image with others
        for source, labels in ways.items():
            if grouping is not None and all(label is None for label in labels):
                raise ValueError(
                    f"No image gets a group from {source}. The images have names like {names[:3]}."
                )
            sizes = Counter(labels)
            for place, label in enumerate(labels):
                if label is not None and sizes[label] > 1:
                    shared.setdefault(place, (source, label))
        numbers: dict[Any, int] = {}
        keys = (shared.get(place, place) for place in range(len(images)))
        groups = np.array([numbers.setdefault(key, len(numbers)) for key in keys], np.intp)
        return cls(groups, " and ".join(dict.fromkeys(source for source, _ in shared.values())))

    def among(self, images: Indices) -> float:
        """How many groups these images have. If a few hold most of them, it counts as fewer."""
        sizes = np.bincount(self.of_image[images]).astype(float)
        effective = sizes.sum() ** 2 / max((sizes**2).sum(), 1)  # Kish's sample size
        return float(min(np.count_nonzero(sizes), 1.5 * effective))

    def only(self, images: Indices) -> "Groups":
        return Groups(np.unique(self.of_image[images], return_inverse=True)[1], self.source)

    @property
    def note(self) -> str:
        """A note on the groups that were found, since the user may know better ones."""
        groups = count(int(self.of_image.max(initial=-1)) + 1, "group")
        return self.source and (
            f"The {len(self.of_image)} images form {groups}, by {self.source}. Only whole groups "
            "are resampled or held out. Name other groups with --groups, or give --groups none."
        )

    def too_few(self, images: Indices) -> str:
        """Why these images give no interval."""
        if not self.source:
            return f"an interval needs {FEWEST} images with objects, and there are {len(images)}"
        real = len(np.unique(self.of_image[images]))
        uneven = ", but a few of them hold most of the images" if real >= FEWEST else ""
        return f"an interval needs {FEWEST} groups with objects, and there are {real}{uneven}"


def _pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except (re.error, TypeError) as error:
        raise ValueError(f"groups is {text!r}, which is no regular expression: {error}") from None


def _found(pattern: re.Pattern[str], names: list[str]) -> list[Any]:
    """The parts in brackets, or else the whole match."""
    matches = map(pattern.search, names)
    return [match and (match.groups() or match[0]) for match in matches]


def _runs(images: Mapping[Any, ImageInfo], boxes_in: Callable[[int], Boxes]) -> list[Any]:
    """Each name without its last number, where the boxes show that those images are frames.
    A name alone says nothing: a camera numbers its photos too."""
    names = ["" if info.name == str(image) else info.name for image, info in images.items()]
    starts, runs = _found(NUMBERED, names), defaultdict(list)
    for place in sorted(range(len(names)), key=lambda place: (len(names[place]), names[place])):
        runs[starts[place]].append(place)
    videos = {start for start, run in runs.items() if start and _are_frames(run, boxes_in)}
    return [start if start in videos else None for start in starts]


def _are_frames(run: list[int], boxes_in: Callable[[int], Boxes]) -> bool:
    """Whether these images are a video's: objects hardly move, or they move far less to the next
    image than to a distant one."""

    def overlap(step: int) -> float:
        pairs = list(zip(run, run[step:], strict=False))[:: len(run) // MOST_TRIED + 1]
        best = [iou(boxes_in(a)[:50, None], boxes_in(b)).max(axis=1, initial=0) for a, b in pairs]
        means = [one.mean() for one in best if len(one)]
        return float(np.mean(means)) if means else 0

    near = overlap(1)
    return near > STILL or (near > NEAR and near > 1.5 * overlap(len(run) // 2))
