"""Things to look at: worked examples, generated images, and photos with raw detector output."""

from nmslab.scenes.generated import clustered, procedural_images
from nmslab.scenes.photographs import PHOTOS, photo, photos
from nmslab.scenes.scene import Scene, box_name, from_hits, from_records, records
from nmslab.scenes.streets import car_park, from_false_alarm, from_scored_hits, street
from nmslab.scenes.worked import crowd, five_boxes, six_detections, two_images

__all__ = [
    "car_park",
    "from_false_alarm",
    "from_scored_hits",
    "street",
    "PHOTOS",
    "Scene",
    "box_name",
    "clustered",
    "crowd",
    "five_boxes",
    "from_hits",
    "from_records",
    "photo",
    "photos",
    "procedural_images",
    "records",
    "six_detections",
    "two_images",
]
