"""Many images and classes, under any convention."""

from nmslab.evaluation.api import evaluate
from nmslab.evaluation.conventions import CONVENTIONS, Convention
from nmslab.evaluation.records import mean_ap
from nmslab.evaluation.result import Evaluation

__all__ = ["CONVENTIONS", "Convention", "Evaluation", "evaluate", "mean_ap"]
