"""The ranges in pyproject.toml are true, and the pins in constraints.txt install everywhere."""

import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
UV = ROOT / ".tools/bin/uv"
LAB, BOTH = ["pyproject.toml"], ["pyproject.toml", "grader/pyproject.toml"]
PYTHONS = ["3.11", "3.12", "3.13", "3.14"]


def call(*command, **options):
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout[-8000:] + done.stderr[-2000:]
    return done.stdout


def resolved(projects, *options):
    ours = "--no-emit-package=nmslab", "--no-emit-package=nmsgrade"
    return call(UV, "pip", "compile", "--quiet", "--only-binary=:all:", *ours, *projects, *options)


@pytest.mark.parametrize("python", PYTHONS)
@pytest.mark.parametrize(
    ("system", "projects"),
    [
        ("x86_64-manylinux_2_28", BOTH),
        ("aarch64-manylinux_2_28", BOTH),
        ("x86_64-apple-darwin", BOTH),
        ("aarch64-apple-darwin", BOTH),
        ("x86_64-pc-windows-msvc", BOTH),
        ("aarch64-pc-windows-msvc", LAB),  # PyPI has no Deno for it
    ],
)
def test_the_pins_need_no_compiler(system, projects, python):
    if (system, python) == ("aarch64-pc-windows-msvc", "3.11"):
        pytest.skip("PyYAML has wheels for Windows on Arm only from Python 3.12")
    target = f"--python-platform={system}", f"--python-version={python}"
    assert "numpy==" in resolved(projects, "--constraints=constraints.txt", *target)


@pytest.mark.parametrize(
    ("resolution", "python"), [("lowest-direct", PYTHONS[0]), ("highest", PYTHONS[-1])]
)
def test_the_suite_passes_at_this_end_of_the_ranges(resolution, python, tmp_path):
    base, venv, versions = tmp_path / "python", tmp_path / "venv", tmp_path / "versions.txt"
    channel = "--override-channels", "--channel=conda-forge"
    call("micromamba", "create", "--yes", "--prefix", base, *channel, f"python={python}")
    call(UV, "venv", "--python", base, venv)
    versions.write_text(resolved(BOTH, f"--resolution={resolution}", "--python", venv))
    call(UV, "pip", "install", "--python", venv, "-c", versions, "--editable=.", "--group=dev")
    suite = venv / "bin/pytest", "-q", "-n2", "--dist=loadfile", "-p", "no:cacheprovider"
    call(*suite, env=os.environ | {"OMP_NUM_THREADS": "1"})


@pytest.mark.parametrize("target", ["start", "dev-tools"])
def test_make_needs_the_internet_only_the_first_time(target, tmp_path):
    call("make", target, "ARGS=--help")
    offline = {"UV_OFFLINE": "1", "UV_CACHE_DIR": str(tmp_path)}
    call("make", target, "ARGS=--help", env=os.environ | offline)


def test_make_start_works_after_the_folder_has_moved(tmp_path):
    first, second = tmp_path / "first", tmp_path / "second"
    call("git", "clone", ROOT, first)
    call("make", "-C", first, "start", "ARGS=--help")
    first.rename(second)
    assert "usage" in call("make", "-C", second, "start", "ARGS=--help")
