"""BlazeFace's weights. They are Google's, so we do not ship them: they are fetched once."""

import sys
from functools import cache
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.request import urlopen

import numpy as np
from numpy.typing import NDArray

NAME = "face_detection_short_range.tflite"
ADDRESS = f"https://storage.googleapis.com/mediapipe-assets/{NAME}?generation=1677044301978921"
SHA256 = "bbff11cebd1eb27a1e004cae0b0e63ec8c551cbf34a4451148b4908b8db3eca8"
CREDIT = "Model: BlazeFace, from Google's MediaPipe, Apache 2.0"
MOST_BYTES = 1_000_000  # the model has 230,000
SECONDS = 15  # to wait for the server
IN_BROWSER = sys.platform == "emscripten"
BY_HAND = (
    f"Download {ADDRESS} by hand, put the file beside your notebook, and run "
    f'`from nmslab import faces; faces.get_model("{NAME}")` there.'
)


def path() -> Path:
    """Where the model is kept. A site of the browser edition carries it inside this package."""
    if IN_BROWSER:
        return Path(__file__).with_name(NAME)
    from platformdirs import user_cache_path

    return user_cache_path("nmslab") / NAME


def is_here() -> bool:
    """Whether the model is kept on this computer, and is whole."""
    return path().is_file() and sha256(path().read_bytes()).hexdigest() == SHA256


def get_model(file: str | Path | None = None) -> None:
    """Keep a copy of this file, or else download the model if it is not here yet."""
    if file is None and is_here():
        return
    data = _download() if file is None else _read(Path(file).expanduser())
    if sha256(data).hexdigest() != SHA256:
        source = "What the server sent" if file is None else f"The file {file}"
        raise ValueError(f"{source} is not the face model: its hash differs. {BY_HAND}")
    path().parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=path().parent) as scratch:  # so that nobody reads half a file
        Path(scratch, NAME).write_bytes(data)
        Path(scratch, NAME).replace(path())


@cache
def weights() -> dict[str, NDArray[np.float32]]:
    """The trained weights, by their names in the file: "conv2d_1/Kernel" and so on."""
    if not is_here():
        raise FileNotFoundError("The face model is not here yet. Run faces.get_model() once.")
    import tflite

    model = tflite.Model.GetRootAs(path().read_bytes())
    graph, found = model.Subgraphs(0), {}
    for tensor in map(graph.Tensors, range(graph.TensorsLength())):
        if tensor.Type() == tflite.TensorType.FLOAT16:  # the others hold results, not weights
            numbers = model.Buffers(tensor.Buffer()).DataAsNumpy().view("<f2").astype(np.float32)
            found[tensor.Name().decode()] = numbers.reshape(tensor.ShapeAsNumpy())
    return found


def _read(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.read(MOST_BYTES)


def _download() -> bytes:
    if IN_BROWSER:
        raise ValueError(f"This site was built without the face model. {BY_HAND}")
    try:
        with urlopen(ADDRESS, timeout=SECONDS) as response:
            return response.read(MOST_BYTES)
    except (OSError, HTTPException) as error:
        raise ValueError(f"The face model could not be downloaded ({error}). {BY_HAND}") from None
