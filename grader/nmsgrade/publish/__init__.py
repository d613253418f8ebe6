"""What grading produces: grades.csv, a feedback page for each student, and the class report."""

from pathlib import Path

from nmsgrade.gradebook import marked_results
from nmsgrade.publish.grades import write_grades


def publish(directory: Path, assignment: str) -> str:
    """Write the results from the gradebook as it is now, and return a summary."""
    results, folder = marked_results(directory, assignment), directory / "results" / assignment
    write_grades(results, folder / "grades.csv")
    return f"Grades: {folder / 'grades.csv'}"
