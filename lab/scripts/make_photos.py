# /// script
# requires-python = ">=3.11"
# dependencies = [
#     "opencv-python-headless>=4.14,<5",
#     "pillow>=13,<14",
#     "scikit-image>=0.26,<0.27",
#     "timm>=1.0,<2",
#     "torch>=2.16,<3",
#     "transformers>=5.27,<6",
# ]
# ///
"""Run real detectors, without their NMS, on four photos: `uv run lab/scripts/make_photos.py`."""

import json
from pathlib import Path

import cv2
import numpy as np
import skimage
import torch
from PIL import Image
from transformers import DetrForObjectDetection, DetrImageProcessor

FOLDER = Path(__file__).parents[1] / "nmslab" / "scenes" / "data"
DETR = "facebook/detr-resnet-50"

Detection = tuple[str, float, list[float]]  # class, score, box
Truth = tuple[str, list[int]]  # class, box


def haar_faces(image: Image.Image) -> list[Detection]:
    """Every window that passes OpenCV's face cascade, scored by the sigmoid of its last stage."""
    cascade = cv2.CascadeClassifier(cv2.data.haarcascades + "haarcascade_frontalface_default.xml")
    grey = cv2.cvtColor(np.asarray(image), cv2.COLOR_RGB2GRAY)
    windows, _, sums = cascade.detectMultiScale3(
        grey, scaleFactor=1.05, minNeighbors=0, outputRejectLevels=True
    )
    return [
        ("face", 1 / (1 + np.exp(-total)), [x, y, x + width, y + height])
        for (x, y, width, height), total in zip(windows.tolist(), sums, strict=True)
    ]


def template_coins(image: Image.Image) -> list[Detection]:
    """Every window whose correlation with one of the coins is at least 0.6."""
    template = image.crop((75, 170, 130, 220))
    correlation = skimage.feature.match_template(np.asarray(image), np.asarray(template))
    return [
        ("coin", correlation[y, x], [x, y, x + template.width, y + template.height])
        for y, x in np.argwhere(correlation >= 0.6).tolist()
    ]


@torch.no_grad()
def early_detr(image: Image.Image) -> list[Detection]:
    """DETR's queries after one decoder layer, before they have settled who takes which object."""
    detr = DetrForObjectDetection.from_pretrained(DETR).eval()
    inputs = DetrImageProcessor.from_pretrained(DETR)(image.convert("RGB"), return_tensors="pt")
    states = detr.model(**inputs, output_hidden_states=True).decoder_hidden_states
    queries = detr.model.decoder.layernorm(states[1][0])  # states[0] is the decoder's input
    scores, labels = detr.class_labels_classifier(queries).softmax(-1)[:, :-1].max(-1)
    centres, sizes = detr.bbox_predictor(queries).sigmoid().split(2, dim=1)
    corners = torch.cat([centres - sizes / 2, centres + sizes / 2], dim=1).clamp(0, 1)
    boxes = corners * torch.tensor(image.size * 2)
    return [
        (detr.config.id2label[label], score, box)
        for label, score, box in zip(labels.tolist(), scores.tolist(), boxes.tolist(), strict=True)
        if score >= 0.05
    ]


def coin_outlines() -> list[Truth]:
    """The box around each coin, from a watershed segmentation."""
    coins = skimage.data.coins()
    seeds = np.select([coins < 30, coins > 150], [1, 2])
    metal = skimage.segmentation.watershed(skimage.filters.sobel(coins), seeds) == 2
    regions = skimage.measure.regionprops(skimage.measure.label(metal))
    outlines = [region.bbox for region in regions if region.area > 200]
    return [("coin", [left, top, right, bottom]) for top, left, bottom, right in outlines]


# Name in scikit-image: title, credit, detector, model-labelled ground truth.
PHOTOS = {
    "astronaut": (
        "Astronaut",
        "Photo: NASA, public domain",
        haar_faces,
        [("face", [176, 70, 274, 176])],
    ),
    "coins": (
        "Coins",
        "Photo: Brooklyn Museum, no known copyright restrictions",
        template_coins,
        coin_outlines(),
    ),
    "camera": (
        "Camera",
        "Photo: Lav Varshney, CC0",
        early_detr,
        [("person", [0, 63, 332, 512])],
    ),
    "coffee": (
        "Coffee",
        "Photo: Rachel Michetti, courtesy of Pikolo Espresso Bar, CC0",
        early_detr,
        [
            ("cup", [172, 17, 411, 308]),
            ("spoon", [325, 66, 425, 326]),
            ("dining table", [0, 0, 600, 400]),
        ],
    ),
}


def main() -> None:
    """Write NAME.jpg and NAME.json for each photo."""
    for name, (title, credit, detector, truth) in PHOTOS.items():
        image = Image.fromarray(getattr(skimage.data, name)())
        image.save(FOLDER / f"{name}.jpg", quality=85, optimize=True)
        # OpenCV's threads report in no fixed order, so sort: by position, which is not by rank.
        found = sorted(detector(image), key=lambda detection: detection[2])
        scene = {
            "title": title,
            "credit": credit,
            "size": image.size,
            "gt_classes": [cls for cls, _ in truth],
            "gt_boxes": [box for _, box in truth],
            "classes": [cls for cls, _, _ in found],
            "scores": [round(float(score), 6) for _, score, _ in found],
            "boxes": [[round(edge, 1) for edge in box] for _, _, box in found],
        }
        (FOLDER / f"{name}.json").write_text(json.dumps(scene) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
