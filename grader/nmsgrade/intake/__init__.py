"""Find each student's files in what an LMS, an instructor or `nbgrader collect` gathered."""

from nmsgrade.intake.layouts import roster
from nmsgrade.intake.reading import Handed
from nmsgrade.intake.students import Submission

__all__ = ["Handed", "Submission", "roster"]
