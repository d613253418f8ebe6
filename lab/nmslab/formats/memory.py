"""Boxes in memory: a table, a DataFrame, COCO's dict or list, or a dict for each image."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from nmslab.definitions.inputs import as_array, as_mask, as_numbers, one_each
from nmslab.definitions.table import BoxTable, ImageInfo
from nmslab.formats.columns import Column, from_columns
from nmslab.formats.doubts import with_sound_areas
from nmslab.formats.keys import group_of, items, note_unused
from nmslab.formats.raw import RawTable, from_table

USED = ("boxes", "labels", "scores", "area", "iscrowd", "difficult")


def from_memory(
    content: Any, source: str, scored: bool, box_format: str | None, by_position: bool
) -> RawTable:
    """The ground truth, or with `scored` the detections."""
    if isinstance(content, BoxTable):
        return from_table(content, source)
    if isinstance(getattr(content, "dataset", None), dict):  # pycocotools' COCO
        content = content.dataset
    if (columns := _columns(content)) is not None:
        raw = from_columns(columns, source, scored, lambda row: f"{source}, row {row}")
    elif _is_per_image(content):
        ids = list(range(len(content))) if by_position else _image_ids(content, source)
        raw = _per_image(content, ids, source, scored, box_format or "xyxy")
    elif scored and isinstance(content, list | tuple) and not content:
        raw = from_table(BoxTable([], [], [], []), source)
    elif isinstance(content, Mapping) and "boxes" in content:
        raise ValueError(f"{source} is the dict of one image. Put it in a list.")
    elif isinstance(content, dict | list | tuple):
        from nmslab.formats.coco import from_coco  # Pyodide has no msgspec

        raw = from_coco(content, source, scored)
    else:
        raise ValueError(
            "Expected a path or a BoxTable, a DataFrame, COCO's dict or list, or a list with a "
            f"dict for each image, but got {content!r:.80}."
        )
    raw.check()
    return raw


def pairs_by_position(truth: Any, found: Any) -> bool:
    """Two lists of images are paired in order, unless both say which image each dict is."""
    if isinstance(found, list | tuple) and not found:
        return True
    if not (_is_per_image(truth) and _is_per_image(found)):
        return False
    if all(isinstance(image, Mapping) and "image_id" in image for image in (*truth, *found)):
        return False
    if len(truth) != len(found):
        raise ValueError(
            f"The ground truth has {len(truth)} images and the detections have {len(found)}. "
            "The lists are paired in order, so an image without boxes needs its dict too."
        )
    return True


def _columns(content: Any) -> list[Column] | None:
    """The columns of a DataFrame, of a dict of columns, or of a list with a dict for each row."""
    if hasattr(content, "columns") or (isinstance(content, Mapping) and "xmin" in content):
        keys = getattr(content, "columns", content)
        return [(key, as_array(content[key]).tolist()) for key in keys]
    if _is_list_with(content, "xmin"):
        return [(key, [row.get(key) for row in content]) for key in dict(items(content))]
    return None


def _is_per_image(content: Any) -> bool:
    return _is_list_with(content, "boxes")


def _is_list_with(content: Any, key: str) -> bool:
    first = content[0] if isinstance(content, Sequence) and content else None
    return isinstance(first, Mapping) and key in first


def _image_ids(images: Sequence[Any], source: str) -> list[Any]:
    ids = []
    for place, image in enumerate(images):
        if "image_id" not in image or (value := as_array(image["image_id"])).size != 1:
            raise ValueError(
                f'{source}, image {place} needs one "image_id": the id or the file name that the '
                "other side has for this image."
            )
        ids.append(value.item())
    [(repeated, count)] = Counter(ids).most_common(1)
    if count > 1:
        raise ValueError(f"{source} has {count} dicts with the image_id {repeated!r}. Join them.")
    return ids


def _per_image(
    images: Sequence[Any], ids: list[Any], source: str, scored: bool, box_format: str
) -> RawTable:
    pages = [_page(image, f"{source}, image {at}", scored) for at, image in enumerate(images)]
    note_unused(source, items(images), USED)
    counts = [len(page["boxes"]) for page in pages]
    filled = [page for page in pages if len(page["boxes"])] or pages
    columns = {key: np.concatenate([page[key] for page in filled]) for key in filled[0]}
    places, starts = np.repeat(np.arange(len(pages)), counts), np.cumsum([0, *counts])
    boxes = columns.pop("boxes")
    labelled = BoxTable(
        np.zeros_like(boxes),
        np.array(ids)[places],
        columns.pop("labels"),
        images={
            key: ImageInfo(group=group_of(image)) for key, image in zip(ids, images, strict=True)
        },
    )
    raw = replace(
        from_table(labelled, source),
        place=lambda row: f"{source}, image {places[row]}, box {row - starts[places[row]]}",
        numbers=boxes,
        box_format=box_format,
        scores=columns.pop("scores", None),
        columns=columns,
        complete=True,
    )
    return raw if scored else with_sound_areas(raw)


def _page(image: Any, place: str, scored: bool) -> dict[str, Any]:
    """The columns of one image."""
    keys = ("boxes", "labels", "scores") if scored else ("boxes", "labels")
    for key in keys:
        if not isinstance(image, Mapping) or key not in image:
            cause = " Are the two arguments swapped?" if key == "scores" else ""
            raise ValueError(f"{place} should be a dict with {key!r}.{cause}")
    boxes = as_numbers(image["boxes"], f"{place}: boxes").astype(np.float64)
    if boxes.size and boxes.shape[1:] != (4,):
        raise ValueError(f"{place}: boxes has shape {boxes.shape}, not (N, 4).")
    count = boxes.size // 4

    def column(key: str) -> Any:
        name = f"{place}: {key}"
        values = as_numbers(image[key], name) if key in image else np.zeros(count)
        return one_each(values, count, name).astype(np.float64)

    labels = one_each(as_array(image["labels"]), count, f"{place}: labels")
    page = {"boxes": boxes.reshape(-1, 4), "labels": labels}
    if scored:
        return page | {"scores": column("scores")}
    area = column("area")
    return page | {
        "crowd": as_mask(column("iscrowd"), count, f"{place}: iscrowd"),
        "difficult": as_mask(column("difficult"), count, f"{place}: difficult"),
        "area": np.where(area > 0, area, np.nan),
    }
