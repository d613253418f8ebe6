"""The commands that make the course and what goes with it."""

import argparse
from pathlib import Path
from typing import Any

from nmsgrade.errors import Refusal


def add_commands(commands: Any) -> None:
    """Declare these commands and their options."""
    build = commands.add_parser("build", help="make course/ from solutions/")
    build.add_argument("--check", action="store_true", help="change nothing; fail if they differ")
    build.set_defaults(run=_build)

    init = commands.add_parser("init", help="make an nbgrader course directory")
    init.add_argument("directory", type=Path, metavar="DIR")
    init.add_argument("--update", metavar="ASSIGNMENT", help="take it afresh from the lessons")
    init.add_argument("--lessons", type=Path, metavar="FOLDER", help="add lessons of your own")
    init.add_argument(
        "--only",
        nargs="+",
        default=[],
        metavar="LESSON",
        help="of their assignments, grade only these, such as P3 P4; an assignment means all of it",
    )
    init.set_defaults(run=_init)

    solutions = commands.add_parser("solutions", help="write the notebooks with model answers")
    solutions.add_argument("out", type=Path, metavar="OUT", help="a folder; nothing is replaced")
    solutions.add_argument("assignments", nargs="*", metavar="ASSIGNMENT", help="default: all")
    solutions.add_argument("--course", type=Path, metavar="DIR", help="take them from its source/")
    solutions.set_defaults(run=_solutions)

    quiz = commands.add_parser("quiz", help="write a quiz with other numbers for each student")
    quiz.add_argument("name", metavar="NAME", help="such as week-5; a new name gives new numbers")
    quiz.add_argument(
        "skills", nargs="*", metavar="SKILL", help="skills, lessons or assignments; default: all"
    )
    quiz.add_argument("--course", type=Path, required=True, metavar="DIR")
    kind = quiz.add_mutually_exclusive_group(required=True)
    kind.add_argument("--roster", type=Path, metavar="FILE", help="on paper, for any list of names")
    kind.add_argument("--lms", choices=["moodle", "canvas"], help="as a question bank")
    quiz.add_argument("--two-sided", action="store_true", help="give each sheet an even page count")
    quiz.add_argument("--encoding", metavar="NAME", help="of the roster, such as cp1250")
    quiz.add_argument("--variants", type=int, default=30, metavar="N", help="default: %(default)s")
    quiz.set_defaults(run=_quiz)

    site = commands.add_parser("site", help="write the course as a static site, for browser tabs")
    site.add_argument("out", type=Path, metavar="OUT", help="a new folder, or an earlier site")
    site.set_defaults(run=_site)

    colab = commands.add_parser("colab", help="write the notebooks and links for Google Colab")
    colab.add_argument("out", type=Path, metavar="OUT", help="a new folder, or an earlier one")
    colab.add_argument("url", metavar="URL", help="the address at which you will publish OUT")
    colab.set_defaults(run=_colab)


def _build(options: argparse.Namespace) -> None:
    from nmsgrade.authoring.build import build

    if (root := _clone()) is None:
        raise Refusal("There is no solutions/ folder here. Run this in a clone of the course.")
    stale = build(root / "solutions", root / "course", write=not options.check)
    left = stale if options.check else build(root / "solutions", root / "course", write=False)
    if left:
        names = ", ".join(str(path.relative_to(root)) for path in left)
        raise Refusal(
            f"course/ differs from solutions/: {names}. "
            "Run `nmsgrade build`, and delete any notebook whose lesson is gone."
        )
    print(f"course/ agrees with solutions/; {len(stale)} notebooks rewritten.")


def _init(options: argparse.Namespace) -> None:
    from nmsgrade.authoring.lessons import SOLUTIONS
    from nmsgrade.gradebook.course import init, lacking, update

    if (root := _clone()) and _lessons(root / "solutions") != _lessons(SOLUTIONS):
        raise Refusal(
            f"The lessons in {root} are not those that this nmsgrade was installed with. "
            "To use them, run `pip install -e . -e ./grader` there. To use the installed ones, "
            "run this command outside the clone."
        )
    directory, own = options.directory, options.lessons
    if options.update:
        print(f"Its old source is now in {update(directory, options.update, own=own)}.")
    assignments = init(directory, own=own)
    if own and not options.update and (stale := lacking(directory, own)):
        raise Refusal(
            f"{directory} has {' and '.join(stale)} already, and not as in {own}. "
            f"To take it afresh, add `--update {stale[0]}`."
        )
    if options.only:
        _grade_only(directory, options.only)
    print(f"{directory} is ready, with {', '.join(assignments)}.")


def _grade_only(directory: Path, words: list[str]) -> None:
    from nmsgrade.gradebook.facts import opened_facts
    from nmsgrade.gradebook.optional import chosen_lessons, grade_only
    from nmsgrade.returning.publish import update_and_publish

    for name, lessons in chosen_lessons(directory, words).items():
        grade_only(directory, name, lessons)
        with opened_facts(directory, name) as facts:
            points = sum(facts.assignment.points.values())
            print(f"{name} has {points:g} points, from {', '.join(sorted(lessons))}.")
            if summary := update_and_publish(facts)[1]:
                print(summary)


def _solutions(options: argparse.Namespace) -> None:
    from nmsgrade.authoring.solved import solved_notebooks, write_solved

    print(write_solved(solved_notebooks(options.course), options.assignments, options.out))


def _quiz(options: argparse.Namespace) -> None:
    from nmsgrade.authoring.quiz import writing
    from nmsgrade.gradebook.course import own_settings
    from nmsgrade.intake import class_list

    secret, skills = own_settings(options.course).secret, writing.chosen_skills(options.skills)
    quiz = writing.Quiz(options.name, secret, skills)
    folder = options.course / "quizzes" / quiz.name
    if options.lms:
        print(writing.write_bank(quiz, options.lms, options.variants, folder))
    else:
        people = [one.person for one in class_list.read(options.roster, options.encoding).people]
        print(writing.write_paper(quiz, people, folder, options.two_sided))


def _site(options: argparse.Namespace) -> None:
    from nmsgrade.authoring.site import build

    build(options.out)
    print(f"{options.out} is ready. Put it on any web host that serves static files.")


def _colab(options: argparse.Namespace) -> None:
    from nmsgrade.authoring.colab import write_colab

    print(write_colab(options.out, options.url))


def _clone() -> Path | None:
    """The clone of the course that the command is run in, if any."""
    here = Path.cwd()
    return next((p for p in [here, *here.parents] if (p / "solutions/Welcome.py").is_file()), None)


def _lessons(solutions: Path) -> list[str]:
    from nmsgrade.authoring.lessons import lesson_files

    return [path.read_text(encoding="utf-8-sig") for path in lesson_files(solutions)]
