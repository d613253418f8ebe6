"""A lecture on IoU, NMS and AP as one widget: questions for the room, over live scenes."""

from nmslab.demo.deck import Lecture
from nmslab.demo.script import slides
from nmslab.demo.slide import Slide, Step, projected

__all__ = ["Lecture", "Slide", "Step", "projected", "slides"]
