"""Whatever the packages and the lessons import is declared, bounded and pinned."""

import ast
import sys
import tomllib
from collections import defaultdict
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from nmsgrade import constraints, pyodide

ROOT = Path(__file__).parents[2]


def bounds(requirements):
    return {canonicalize_name(one.name): one.specifier for one in map(Requirement, requirements)}


def declared(project):
    text = (ROOT / project / "pyproject.toml").read_text(encoding="utf-8")
    return bounds(tomllib.loads(text)["project"]["dependencies"])


def imported(folder):
    for path in (ROOT / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            match node:
                case ast.Import(names=names):
                    yield from (alias.name.partition(".")[0] for alias in names)
                case ast.ImportFrom(module=module, level=0):
                    yield module.partition(".")[0]


@pytest.mark.parametrize(
    ("folder", "project"), [("lab/nmslab", ""), ("solutions", ""), ("grader/nmsgrade", "grader")]
)
def test_each_import_is_declared_and_bounded(folder, project):
    distributions, needs = packages_distributions(), declared(project)
    modules = set(imported(folder)) - {*sys.stdlib_module_names, "nmslab", "nmsgrade"}
    modules -= {"google"}  # google.colab is imported only on Colab, and cannot be installed
    modules -= {"js", "pyodide", "pyodide_js"}  # the browser edition has these
    modules -= set() if project else {"nbgrader"}  # only nbgrader imports its plugin
    assert modules
    for module in modules:
        name = canonicalize_name(distributions.get(module, [module])[0])
        assert name in needs, f"{folder} imports {module}"
        assert {bound.operator for bound in needs[name]} in ({">=", "<"}, {"=="}), name


def test_the_constraints_are_bare_pins_within_the_declared_ranges():
    """If this fails after a change to a pyproject.toml, run `make constraints`."""
    lines = constraints.FILE.read_text(encoding="utf-8").splitlines()
    pinned = defaultdict(list)
    for pin in (Requirement(line) for line in lines if not line.startswith("#")):
        [exactly] = pin.specifier
        assert exactly.operator == "==", pin
        pinned[pin.name].append(exactly.version)
    groups = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["dependency-groups"]
    for ranges in declared(""), declared("grader"), *map(bounds, groups.values()):
        for name in ranges.keys() - {"nmslab", "nmsgrade"}:
            assert pinned[name] and all(version in ranges[name] for version in pinned[name]), name


def test_each_wheel_of_the_browser_has_one_pin():
    pins = constraints.pins(pyodide.PINNED, pyodide.PYODIDE_PYTHON_VERSION)
    assert [pin.partition("==")[0] for pin in pins] == pyodide.PINNED


def test_conda_installs_the_same():
    listed = yaml.safe_load((ROOT / "environment.yml").read_bytes())["dependencies"]
    conda = bounds(line.replace("-base", "") for line in listed if isinstance(line, str))
    del conda["python"], conda["pip"]
    only_on_pypi = {"tflite": declared("")["tflite"]}  # `pip install -e .` adds it
    assert conda | only_on_pypi == declared("")
