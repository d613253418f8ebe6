"""BlazeFace's forward pass, for faces within about two metres of the camera."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import ArrayLike, NDArray

from nmslab.definitions.inputs import Boxes, Floats, as_pixels
from nmslab.faces.decoding import SIDE, Outputs, decode_offsets, likely_rows, undo_letterbox
from nmslab.faces.model import weights

Maps = NDArray[np.float32]  # (rows, columns, channels)

STRIDES = 1, 1, 2, 1, 1, 2, 1, 1, 1, 1, 1, 2, 1, 1, 1, 1  # one for each block; 2 halves the map
HEADS = {10: "8", 15: "16"}  # the blocks from whose maps the boxes are read, and the heads' names


def detect(pixels: ArrayLike) -> tuple[Boxes, Floats]:
    """The boxes and scores of a photo, before NMS."""
    offsets, anchors, scores = likely_rows(predict(letterbox(pixels)))
    height, width, _ = np.shape(pixels)
    return undo_letterbox(decode_offsets(offsets, anchors), (width, height)), scores


def letterbox(pixels: ArrayLike) -> Maps:
    """The network's input: the photo between two black bars, at 128 × 128 pixels, from -1 to 1."""
    photo = as_pixels(pixels)
    longest = max(photo.shape[:2])
    edges = np.linspace(0, longest, SIDE + 1)
    for _ in range(2):  # first the rows, then the columns
        photo = _shrunk(photo, edges - (longest - len(photo)) / 2).swapaxes(0, 1)
    return photo / 127.5 - 1


def predict(square: Maps) -> Outputs:
    """The network. A small face is found on a map of 16 × 16, and a large one on one of 8 × 8."""
    kernel, bias = _layer("conv2d")
    patches = _windows(square, 5, 2).reshape(SIDE // 2, SIDE // 2, -1)
    maps = np.maximum(patches @ kernel.reshape(len(kernel), -1).T + bias, 0)
    logits, offsets = [], []
    for number, stride in enumerate(STRIDES):
        maps = _block(maps, number, stride)
        if head := HEADS.get(number):
            logits.append(_mix_channels(maps, f"classificator_{head}").ravel())
            offsets.append(_mix_channels(maps, f"regressor_{head}").reshape(-1, 16))
    return Outputs(np.concatenate(logits, dtype=float), np.concatenate(offsets, dtype=float))


def _block(maps: Maps, number: int, stride: int) -> Maps:
    """Filter each channel by itself, mix the channels, and add the block's own input."""
    kernel, bias = _layer(f"depthwise_conv2d_{number}".removesuffix("_0"))
    filtered = np.einsum("yxijc,ijc->yxc", _windows(maps, 3, stride), kernel[0]) + bias
    found = _mix_channels(filtered, f"conv2d_{number + 1}")
    rows, columns, channels = maps.shape
    if stride == 2:  # the largest of each 2 × 2
        maps = maps.reshape(rows // 2, 2, columns // 2, 2, channels).max(axis=(1, 3))
    found[..., :channels] += maps
    return np.maximum(found, 0)


def _mix_channels(maps: Maps, name: str) -> Maps:
    """At each place, some weighted sums of its channels: a 1 × 1 convolution."""
    kernel, bias = _layer(name)
    return maps @ kernel[:, 0, 0].T + bias


def _windows(maps: Maps, span: int, stride: int) -> Maps:
    """The span × span values around each place. Beyond the map's edges they are 0."""
    extra = span - stride
    around = extra // 2, extra - extra // 2
    padded = np.pad(maps, (around, around, (0, 0)))
    windows = sliding_window_view(padded, (span, span), axis=(0, 1))[::stride, ::stride]
    return np.moveaxis(windows, 2, -1)  # the channels come last, as in a kernel


def _layer(name: str) -> tuple[Maps, Maps]:
    return weights()[f"{name}/Kernel"], weights()[f"{name}/Bias"]


def _shrunk(rows: NDArray, edges: Floats) -> Maps:
    """The mean of the rows between each edge and the next. Rows outside the photo are black."""
    starts = np.floor(edges[:-1] + 0.5).astype(int)
    ends = np.maximum(np.floor(edges[1:] + 0.5).astype(int), starts + 1)
    sums = [
        rows[max(start, 0) : max(end, 0)].sum(axis=0, dtype=np.float32) / (end - start)
        for start, end in zip(starts.tolist(), ends.tolist(), strict=True)
    ]
    return np.array(sums)
