"""`nmsgrade run` beside stock `nbgrader autograde` and `generate_feedback`, on the same class."""

import csv
import os
import shutil
import subprocess
import sys
import sysconfig
from contextlib import suppress
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter, sleep

import psutil

ROOT = Path(__file__).parents[2]
sys.path += [str(ROOT / "lab" / "tests"), str(ROOT / "grader" / "tests")]

from classes import write_class  # noqa: E402
from no_landlock import hide_landlock  # noqa: E402

from nmsgrade.gradebook.course import init  # noqa: E402
from nmsgrade.judging.deno.image import image  # noqa: E402

CLASS = 30

# As in an activated environment: stock nbgrader runs `alembic` by name.
os.environ["PATH"] = os.pathsep.join([sysconfig.get_path("scripts"), *os.get_exec_path()])


def timed(folder: Path, *command: str | Path, worker: str = "Landlock") -> tuple[float, float]:
    """Seconds, and the peak memory of all its processes together in MB."""
    start, peak, looked = perf_counter(), 0, 0.0
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    kernel = hide_landlock if worker == "Deno" else None
    process = psutil.Popen([sys.executable, "-m", *command], cwd=folder, preexec_fn=kernel, **quiet)
    while process.poll() is None:
        if perf_counter() > looked + 1:
            with suppress(psutil.Error):
                family = [process, *process.children(recursive=True)]
                peak, looked = max(peak, sum(p.memory_info().rss for p in family)), perf_counter()
        sleep(0.05)
    if process.returncode:
        raise SystemExit(f"{command} failed")
    return perf_counter() - start, peak / 1e6


def scores(path: Path, key: str) -> dict[str, float]:
    """Each student's score."""
    with open(path, encoding="utf-8-sig") as file:
        return {row[key]: round(float(row["score"]), 2) for row in csv.DictReader(file)}


def ours(
    folder: Path, assignment: str, count: int, worker: str
) -> tuple[float, float, dict[str, float]]:
    """Seconds, memory and scores, from a course directory in which nothing is graded yet."""
    course = shutil.copytree(folder / "course", folder / f"{assignment}-{count}-{worker}")
    work = write_class(folder / f"{course.name}-in", course, assignment, count)
    seconds, memory = timed(
        folder, "nmsgrade", "run", assignment, work, "--course", course, worker=worker
    )
    return seconds, memory, scores(course / "results" / assignment / "grades.csv", "student")


def stock(folder: Path, assignment: str) -> tuple[float, dict[str, float]]:
    """Seconds and scores. Without our config file, nbgrader is its own self."""
    course = shutil.copytree(folder / "course", folder / f"{assignment}-stock")
    (course / "nbgrader_config.py").unlink()
    write_class(course / "submitted", course, assignment, CLASS)
    steps = ("autograde", "generate_feedback")
    seconds = sum(timed(course, "nbgrader", step, assignment)[0] for step in steps)
    timed(course, "nbgrader", "export", f"--ExportPlugin.assignment={assignment}")
    return seconds, scores(course / "grades.csv", "student_id")


def nothing_to_judge(folder: Path, course: Path, assignment: str) -> None:
    """Commands on a class that has been graded: the median of three."""
    names = [f"student{number:03}" for number in range(10 * CLASS)]
    rows = [f"Participant {number},{name},Submitted,,100" for number, name in enumerate(names)]
    sheet = folder / "worksheet.csv"
    sheet.write_text("\n".join(["Identifier,Full name,Status,Grade,Maximum grade", *rows]))
    commands: dict[str, list[list[str | Path]]] = {
        "report": [[]] * 3,
        "run": [[folder / f"{course.name}-in"]] * 3,
        "due": [[f"2026-03-0{day}"] for day in (1, 2, 3)],
        "roster": [[sheet]] * 3,
        "export": [[sheet, "--partial"]] * 3,
        "remove": [[name] for name in names[:3]],
    }
    print(f"\n| with nothing to judge, {len(names)} students | seconds |\n|---|---|")
    for command, tries in commands.items():
        words = "nmsgrade", command, assignment, "--course", course
        print(f"| `{command}` | {median(timed(folder, *words, *own)[0] for own in tries):.1f} |")


def main() -> None:
    print("| assignment | students | worker | nbgrader | nmsgrade | ratio | equal | memory |")
    print("|---|---|---|---|---|---|---|---|")
    image()
    with TemporaryDirectory() as name:
        init((folder := Path(name)) / "course")
        for assignment in sorted(path.name for path in (folder / "course" / "source").glob("*/")):
            their_seconds, their_scores = stock(folder, assignment)
            for worker in ("Landlock", "Deno"):
                seconds, memory, our_scores = ours(folder, assignment, CLASS, worker)
                equal = sum(their_scores[student] == score for student, score in our_scores.items())
                print(
                    f"| {assignment} | {CLASS} | {worker} | {their_seconds:.0f} s "
                    f"| {seconds:.1f} s | {their_seconds / seconds:.1f}× | {equal} "
                    f"| {memory:.0f} MB |",
                    flush=True,
                )
        seconds, memory, _ = ours(folder, "2-exercises", 10 * CLASS, "Landlock")
        print(
            f"| 2-exercises | {10 * CLASS} | Landlock | | {seconds:.1f} s | | | {memory:.0f} MB |"
        )
        nothing_to_judge(folder, folder / f"2-exercises-{10 * CLASS}-Landlock", "2-exercises")


if __name__ == "__main__":
    main()
