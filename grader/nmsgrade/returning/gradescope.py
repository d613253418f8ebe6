"""A Gradescope autograder: the zip to upload, and what its `run_autograder` does."""

import json
import re
import shutil
import sys
import tempfile
from importlib.metadata import requires
from pathlib import Path
from typing import Any

from nmsgrade import constraints
from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.authoring.zips import zipped
from nmsgrade.errors import Refusal
from nmsgrade.gradebook import course, downloads
from nmsgrade.gradebook.facts import opened_facts
from nmsgrade.gradebook.update import Judging, bring_up_to_date
from nmsgrade.hub import require_private
from nmsgrade.judging.results import Answer, Result
from nmsgrade.packages import LAB, added_distributions, added_files, files_in, folder_of

OURS = re.compile(r"(nmslab|nmsgrade)(?![\w.-])", re.IGNORECASE)  # they travel in the zip
# By default, Gradescope stops after 10 minutes on half a CPU. Under Deno, code that never ends
# can use that up.
WHAT_TO_SET = (
    "In the assignment's autograder settings, set the timeout to 40 minutes, and choose at least "
    "1 CPU. Gradescope gives 0 to a submission that takes longer, and its default is 10 minutes."
)
SETUP = """\
#!/usr/bin/env bash
# The base image's own Python may be older than 3.11. If so, uv fetches a newer one.
set -euo pipefail
cd "$(dirname "$0")"
[ -f requirements.txt ] || cd /autograder/source
python3 -m pip --version || { apt-get update && apt-get install -y python3-pip; }
tested=site-packages/nmsgrade/constraints.txt
python3 -m pip install --target tools -c $tested uv
tools/bin/uv venv --python '>=3.11,<3.14' venv
tools/bin/uv pip install --python venv --compile-bytecode -c $tested -r requirements.txt
# The kernel that grades may lack Landlock, even if this one has it.
export PYTHONPATH="$PWD/site-packages" XDG_CACHE_HOME="$PWD/cache"
venv/bin/python -P -m nmsgrade.judging.deno.image
"""
RUN = """\
#!/usr/bin/env bash
set -euo pipefail
root="$(cd "$(dirname "$0")" && pwd)"
export PYTHONPATH="$root/source/site-packages" XDG_CACHE_HOME="$root/source/cache"
exec "$root/source/venv/bin/python" -P -m nmsgrade.returning.gradescope "$root"
"""


def write_zip(directory: Path, assignment: str, out: Path, confined: bool = True) -> None:
    """The zip has the course's secret and lessons, and nothing of any student."""
    course.begin(directory)
    require_private(out.parent)
    course.load(directory, assignment)  # refuses now what would fail on Gradescope
    needs = [need for name in ("nmslab", "nmsgrade") for need in requires(name) or ()]
    needs += [need for added in added_distributions() for need in added.requires or ()]
    texts = {
        "setup.sh": SETUP,
        "run_autograder": RUN,
        "requirements.txt": "".join(f"{n}\n" for n in needs if not OURS.match(n)),
        "options.json": json.dumps({"assignment": assignment, "confined": confined}),
    }
    folders = {f"site-packages/{name}": folder for name, folder in LAB.items()} | {
        "site-packages/nmsgrade": folder_of("nmsgrade"),
        "site-packages/nmsgrade/solutions": SOLUTIONS,
        "course/source": directory / course.nbgrader_settings(directory).source_directory,
    }
    files = {name: text.encode() for name, text in texts.items()} | files_in(folders)
    files |= {f"site-packages/{name}": data for name, data in added_files().items()}
    files["site-packages/nmsgrade/constraints.txt"] = constraints.FILE.read_bytes()
    files[f"course/{course.SETTINGS}"] = (directory / course.SETTINGS).read_bytes()
    out.write_bytes(zipped(files))
    print(WHAT_TO_SET)


def autograde(root: Path) -> None:
    """Grade root/submission, and write root/results/results.json."""
    options = json.loads((root / "source/options.json").read_bytes())
    with tempfile.TemporaryDirectory() as scratch:
        directory = Path(scratch, "course")
        handed_in = directory / "submitted" / "student" / options["assignment"]
        shutil.copytree(root / "source/course", directory)
        shutil.copytree(root / "submission", handed_in, symlinks=True)
        with opened_facts(directory, options["assignment"]) as facts:
            downloads.record(facts, handed_in)
            [result] = bring_up_to_date(facts, Judging(options["confined"])).grades.hand_ins
    (root / "results").mkdir(exist_ok=True)
    (root / "results/results.json").write_text(json.dumps(as_results(result)), encoding="utf-8")


def as_results(result: Result) -> dict[str, Any]:
    """Gradescope's format. It demands a score, so unreadable work says what its 0 means."""
    automatic = [answer for answer in result.answers if not answer.written]
    lines = [f"Not handed in: {lesson}.ipynb" for lesson in result.missing]
    if result.problem:
        lines.append(f"Some work could not be read, and has no points yet: {result.problem}.")
        lines.append("Put that right and submit again.")
    for answer in result.not_run:
        lines.append(f"{answer.lesson}: {answer.id}. {answer.verdict}")
    if result.not_run:
        lines.append("Submit a version without that, or ask your instructor to mark it by hand.")
    if result.pending:
        lines.append("Written answers are marked by hand, and are not in this score.")
    tests = [_as_test(answer) for answer in automatic]
    score = round(sum(answer.score or 0 for answer in automatic), 2)
    lines.append("Your points appear when the grades are published. Until then, use the checks.")
    return {"score": score, "output": "\n".join(lines), "tests": tests}


def _as_test(answer: Answer) -> dict[str, Any]:
    name = f"{answer.lesson}: {answer.id}"
    if answer.lack:
        advice = f"Instructor: its {answer.points:g} points are not in the total. Mark it by hand."
        return {"name": f"{name} (not run)", "output": f"{answer.verdict}\n{advice}"}
    return {
        "name": name,
        "score": answer.score or 0,
        "max_score": answer.points,
        # Seen earlier, the hidden tests' results would guide each resubmission.
        "visibility": "after_published",
        "output": str(answer.verdict or "This notebook is missing, or could not be read."),
    }


if __name__ == "__main__":
    try:
        autograde(Path(sys.argv[1]))
    except Refusal as refusal:  # with no results.json, Gradescope reports a failure and not a 0
        sys.exit(f"nmsgrade: {refusal}")
