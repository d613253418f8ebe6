"""Many images and classes."""

from nmslab.evaluation.records import mean_ap

__all__ = ["mean_ap"]
