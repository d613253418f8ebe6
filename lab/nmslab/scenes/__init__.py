"""Things to look at: worked examples, generated images, and photos with raw detector output."""

from nmslab.scenes.scene import Scene, box_name, records
from nmslab.scenes.worked import crowd, five_boxes, six_detections, two_images

__all__ = ["Scene", "box_name", "crowd", "five_boxes", "records", "six_detections", "two_images"]
