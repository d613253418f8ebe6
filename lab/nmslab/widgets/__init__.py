"""Scenes that a learner can drag, step through, and run their own code on."""

from nmslab.widgets.assigning import AnchorGrid, AssignmentRules
from nmslab.widgets.classifiers import Classifiers
from nmslab.widgets.errors import ErrorCosts, ErrorTypes
from nmslab.widgets.imbalance import LossShare, Mining
from nmslab.widgets.lessons import Curve, ManyImages, Matching, Suppression, Workbench
from nmslab.widgets.operating import CheapestThreshold
from nmslab.widgets.overlap import Overlap
from nmslab.widgets.rules import Rules
from nmslab.widgets.shapes import AnchorShapes
from nmslab.widgets.symptoms import Pipelines

__all__ = [
    "AnchorGrid",
    "AnchorShapes",
    "AssignmentRules",
    "CheapestThreshold",
    "Classifiers",
    "Curve",
    "ErrorCosts",
    "ErrorTypes",
    "LossShare",
    "ManyImages",
    "Matching",
    "Mining",
    "Overlap",
    "Pipelines",
    "Rules",
    "Suppression",
    "Workbench",
]
