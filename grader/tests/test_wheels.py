"""What the two wheels hold, built by way of their sdists as a release would be."""

import os
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import pytest

from nmsgrade.packages import files_in

ROOT = Path(__file__).parents[2]
HOLDS = {
    "nmslab": {"nmslab": ROOT / "lab/nmslab", "nmslab/course": ROOT / "course"},
    "nmsgrade": {"nmsgrade": ROOT / "grader/nmsgrade", "nmsgrade/solutions": ROOT / "solutions"},
}
SINGLE_FILES = {"nmsgrade": {"nmsgrade/constraints.txt"}}
READ_A_SOLUTION = """
from nmsgrade.authoring.lessons import SOLUTIONS
from nmsgrade.judging.launcher import new_launcher
from nmslab.notebooks.running.worker import new_worker

assert SOLUTIONS.parents[1].name == "site-packages"
for confined in (True, False):
    launcher = new_launcher(confined, private=[])
    with new_worker(launcher) as worker:
        for path in (SOLUTIONS / "Welcome.py", SOLUTIONS.parents[1] / "nmslab/check/verdict.py"):
            print(worker.run(f"open({str(path)!r}).close()").partition(":")[0] or "read")
    launcher.close()
"""


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    out = tmp_path_factory.mktemp("dist")
    for project in (ROOT, ROOT / "grader"):
        build = [sys.executable, "-m", "build", "--no-isolation", "--outdir", out, project]
        subprocess.run(build, check=True)
    return {name: next(out.glob(f"{name}-*.whl")) for name in HOLDS}


def contents(wheel):
    with ZipFile(wheel) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


@pytest.mark.parametrize("name", HOLDS)
def test_a_wheel_holds_all_its_files_and_no_others(wheels, name):
    files = {file for file in contents(wheels[name]) if ".dist-info/" not in file}
    assert files == files_in(HOLDS[name]).keys() | SINGLE_FILES.get(name, set())


def test_the_learners_wheel_has_no_solution_or_hidden_test(wheels):
    for marker in (b"BEGIN SOLUTION", b"BEGIN HIDDEN TESTS"):
        assert any(marker in data for data in contents(wheels["nmsgrade"]).values())
        assert [name for name, data in contents(wheels["nmslab"]).items() if marker in data] == []


def test_confined_code_cannot_read_solutions_or_checks_in_site_packages(wheels, tmp_path):
    for wheel in wheels.values():
        with ZipFile(wheel) as archive:
            archive.extractall(packages := tmp_path / "site-packages")
    printed = subprocess.check_output(
        [sys.executable, "-P", "-c", READ_A_SOLUTION],
        env=os.environ | {"PYTHONPATH": str(packages)},
        text=True,
    )
    assert printed.split() == ["PermissionError", "PermissionError", "read", "read"]
