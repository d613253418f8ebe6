"""Boxes and curves as SVG. One renderer serves the widgets, the checks and the reports."""

from nmslab.drawing.markup import COLOURS
from nmslab.drawing.pictures import boxes, curve, matching, overlap, scene, suppression

__all__ = ["COLOURS", "boxes", "curve", "matching", "overlap", "scene", "suppression"]
