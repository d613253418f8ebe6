"""Scenes that a learner can drag, step through, and run their own code on."""

from nmslab.widgets.lessons import Curve, ManyImages, Matching, Suppression, Workbench
from nmslab.widgets.overlap import Overlap

__all__ = ["Curve", "ManyImages", "Matching", "Overlap", "Suppression", "Workbench"]
