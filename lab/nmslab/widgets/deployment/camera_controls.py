"""The camera's buttons, and what it says about privacy and problems."""

import os
from urllib.parse import urlsplit

from nmslab.faces import model
from nmslab.text.html import Markup, tag, with_code
from nmslab.widgets.base.controls import button, group

THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
SIGNS_OF_A_SERVER = {"JUPYTERHUB_USER", "SSH_CONNECTION"}  # in the kernel's environment
USE_A_PHOTO = "You can use a photo instead."
PROBLEMS = {  # the names with "Error" are the browser's own
    "insecure": "A browser gives its camera only to a page on https:// or on localhost, and this "
    f"page is on plain http://. {USE_A_PHOTO}",
    "NotFoundError": f"The browser found no camera. {USE_A_PHOTO}",
    "NotAllowedError": "This page has no permission to use the camera. Allow it beside the "
    f"address bar, and press Start again. Some editors never allow it. {USE_A_PHOTO}",
    "NotReadableError": f"The camera is busy. Is another program using it? {USE_A_PHOTO}",
    "ended": f"The camera was unplugged or switched off. {USE_A_PHOTO}",
    "unreadable": "The browser cannot read this file as a photo. Save it as JPEG or PNG. "
    "An iPhone's HEIC files open only in Safari.",
    "large": "This file is over 50 MB. Save a smaller copy of the photo.",
    "workbench": "To use another photo, first go back to the camera.",
    "no file": "What you dropped is not a file. Save the photo first, and then drop it here.",
}


def problem(name: str) -> str:
    """Why the browser has no picture for us."""
    return PROBLEMS.get(name, f"The camera did not start ({name}). {USE_A_PHOTO}")


def privacy(page: str) -> str:
    """Where a picture goes from the page at this address."""
    if model.IN_BROWSER:
        return "Your pictures stay in this browser tab, and are not saved."
    address = urlsplit(page)
    is_remote = address.scheme in ("http", "https") and address.hostname not in THIS_COMPUTER
    if is_remote or SIGNS_OF_A_SERVER & os.environ.keys():
        return "Python runs on a server here. Your pictures are sent to it, and are not saved."
    return "Your pictures go only to the Python behind this page, and are not saved."


def buttons(can_start: bool, has_picture: bool) -> Markup:
    """The buttons. camera.js handles `data-camera`, so the camera stops even if Python is busy."""
    words = tag("span", "Start the camera", data_when="off"), tag("span", "Freeze", data_when="on")
    return group(
        "camera",
        button(
            Markup("".join(words)), "", None, can_start, data_camera="switch", class_="nms-main"
        ),
        button("Choose a photo", "", None, can_start, data_camera="choose"),
        button("Open in the workbench", "workbench", True, data_camera="stop"),
        button("Forget my picture", "forget", None, has_picture, data_camera="stop"),
        tag("small", "You can also drop a photo here."),
    )


def how_to_get_the_model() -> Markup:
    """A note on how to get the face model, for a computer that does not have it yet."""
    if model.IN_BROWSER:
        how = [tag("p", "This site was built without it."), tag("p", with_code(model.BY_HAND))]
    else:
        how = [button("Download the model from Google (230 KB, once)", "get_model")]
    return group("note", tag("p", "For your own pictures, the face model is needed."), how)
