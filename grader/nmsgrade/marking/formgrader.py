"""Fit nbgrader's Formgrader to this course: offline, with students' text as text."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import fmean
from typing import Any

from jinja2 import ChoiceLoader, DictLoader, PrefixLoader, pass_context
from jupyter_server.serverapp import ServerApp
from markupsafe import Markup, escape
from nbgrader.apps.api import NbGraderAPI
from tornado.web import RequestHandler

from nmsgrade.gradebook.database import opened
from nmsgrade.gradebook.grades import as_they_stand
from nmsgrade.gradebook.lateness import LATE
from nmsgrade.intake.history import graded_assignments
from nmsgrade.judging.formgrader_notebook import picture_urls
from nmsgrade.marking.page import FIRST_PAGE
from nmsgrade.returning.markdown import as_html
from nmsgrade.returning.statistics import spread
from nmslab.notebooks.reading import Cell

TEMPLATES = {
    "formgrader.js": Path(__file__).with_name("formgrader.js").read_text(encoding="utf-8"),
    "script": """<script>
        const course = {{ course_facts(assignment_id) | tojson }};
        {% include "formgrader.js" %}</script>""",
    "base.tpl": """{% extends "nbgrader/base.tpl" %}
        {% block script %}{% include "script" %}
        <script>showPenalties({{ penalties(assignment_id) | tojson }})</script>
        {% block more %}{% endblock %}{% endblock %}""",
    **{
        name: """{% extends "nbgrader/NAME" %}{% block more %}
        <script>showAverages({{ averages(assignment_id) | tojson }})</script>
        {% endblock %}""".replace("NAME", name)
        for name in ("gradebook_assignments.tpl", "gradebook_notebooks.tpl")
    },
    "manage_submissions.tpl": """{% extends "nbgrader/manage_submissions.tpl" %}{% block more %}
        <script>showTimes({{ times(assignment_id) | tojson }})</script>
        {% endblock %}""",
    # nbgrader's own page imports a file that nbgrader does not have.
    "formgrade_404.tpl": """{% extends "gradebook_base.tpl" %}{% block body %}
        <p>{{ resources.filename }} is missing. Use <code>nmsgrade run</code> again.</p>
        {% endblock %}""",
    "mathjax.html.j2": "{% macro mathjax(url) %}{% endmacro %}",  # it comes from the web
}
NOTEBOOK_PAGE = """{% extends "index.html.j2" %}{% block footer %}
    <style>#notebook :is(th, td) { padding: .2em .6em; border: 1px solid #ccc }</style>
    {% set assignment_id = resources.assignment_id %}{% include "script" %}
    <script>fitNotebook({{ resources.student_id | tojson }})</script></html>{% endblock %}"""


def fit_formgrader(server: ServerApp, directory: Path) -> None:
    """Add to the templates and filters that Formgrader has loaded."""
    settings = server.web_app.settings
    if "nbgrader_formgrader" not in settings:  # the user has turned it off
        return
    # Each request would warn that there is no exchange, but most courses need none.
    server.log.addFilter(lambda record: not str(record.msg).startswith("Unwritable directory"))
    formgrader = settings["nbgrader_formgrader"]
    formgrader.debug = False  # or it warns that it cannot show our configuration
    has_exchange = NbGraderAPI(formgrader.coursedir, parent=formgrader).exchange_is_functional
    facts = partial(_course_facts, directory, bool(has_exchange))

    lists, ours = settings["nbgrader_jinja2_env"], DictLoader(TEMPLATES)
    lists.loader = ChoiceLoader([ours, PrefixLoader({"nbgrader": lists.loader}), lists.loader])
    lists.finalize, lists.globals["course_facts"] = _as_text, facts
    lists.globals["penalties"] = partial(_penalties, directory)
    lists.globals["averages"] = partial(_averages, directory)
    lists.globals["times"] = partial(_times, directory)

    notebooks = settings["nbgrader_exporter"]
    notebooks.extra_loaders, notebooks.raw_template = [ours], NOTEBOOK_PAGE
    notebooks.filters = {"markdown2html": _markdown}
    notebooks.register_preprocessor(_escape_names, enabled=True)
    notebooks.environment.globals["course_facts"] = facts

    # Tornado calls this function at the end of every request.
    settings["log_function"] = partial(_end_request, settings["log_function"])


def _course_facts(directory: Path, has_exchange: bool, assignment: str) -> dict[str, Any]:
    """What formgrader.js needs, for the page of one assignment or of all."""
    graded = graded_assignments(directory)
    shown = [name for name in graded if name == assignment or not assignment]
    return {
        "firstPage": f"/{FIRST_PAGE}",
        "hasExchange": has_exchange,
        "graded": graded,
        "unscored": [one for name in shown for one in _unscored(directory, name)],
    }


def _penalties(directory: Path, assignment: str) -> list[dict[str, Any]]:
    """Formgrader's totals leave out what lateness costs."""
    return [
        {"assignment": name, "student": result.student, "points": result.penalty}
        for name in graded_assignments(directory)
        if not assignment or name == assignment
        for result in as_they_stand(directory, name).hand_ins
        if result.penalty
    ]


def _times(directory: Path, assignment: str) -> dict[str, dict[str, str]]:
    """By student: when Moodle saved their work, and how late it is. nbgrader knows neither."""
    if assignment not in graded_assignments(directory):
        return {}
    grades, times = as_they_stand(directory, assignment), {}
    for result in grades.hand_ins:
        saves = (one.arrival.saved for one in grades.roster.work[result.student])
        saved = max((f"{clock:%Y-%m-%d %H:%M}" for clock in saves if clock), default="")
        times[result.student] = {"saved": saved, "late": result.remarks.get(LATE, "")}
    return times


def _averages(directory: Path, assignment: str) -> dict[str, dict[str, float | None]]:
    """The averages of each assignment, or of one assignment's lessons, without unscored work."""
    graded = graded_assignments(directory)
    if not assignment:
        spreads = {name: spread(as_they_stand(directory, name).hand_ins) for name in graded}
        return {name: {"average_score": one.mean if one else None} for name, one in spreads.items()}
    unscored: dict[str, set[str]] = {}  # students, by lesson
    for one in _unscored(directory, assignment) if assignment in graded else ():
        for lesson in one["lessons"]:
            unscored.setdefault(lesson, set()).add(one["student"])
    averages = {}
    with opened(directory) as book:
        for lesson, students in unscored.items():
            rows = book.notebook_submission_dicts(lesson, assignment)
            rows = [row for row in rows if row["student"] not in students]
            averages[lesson] = {
                f"average_{key}": fmean(row[key] for row in rows) if rows else None
                for key in ("score", "code_score", "written_score", "task_score")
            }
    return averages


def _unscored(directory: Path, assignment: str) -> Iterable[dict[str, Any]]:
    """The students who have no score, which nbgrader would show as 0."""
    for result in as_they_stand(directory, assignment).of_students:
        if result.score is None:
            unscored = [a for a in result.answers if a.score is None and a not in result.pending]
            yield {
                "assignment": assignment,
                "student": result.student,
                "lessons": sorted({answer.lesson for answer in unscored}),
                "reason": result.why_no_score,
            }


def _as_text(value: object) -> object:
    """Escape a value for HTML, but keep apostrophes: scripts also read ids, such as O'Neil."""
    if isinstance(value, Markup) or not isinstance(value, str):
        return value
    return re.sub(r'[<>"\\]', lambda match: f"&#{ord(match[0])};", value)


def _escape_names(notebook: Any, resources: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    resources["student_id"] = resources["student"]
    for key in ("student", "first_name", "last_name", "notebook_path"):
        resources[key] = escape(resources[key] or "")
    return notebook, resources


@pass_context
def _markdown(context: Any, source: str) -> str:
    """A cell as HTML. The lesson's text is shown unfolded, and without its links to other pages."""
    if not context["cell"]["metadata"].get("nbgrader", {}).get("solution"):
        source = re.sub(r"</?(details|summary)>", "", source)
        source = re.sub(r"(?<![!\w])\[([^][]+)\]\([^()\s]+\)", r"\1", source)
    cell = Cell("markdown", source, attachments=context["cell"].get("attachments"))
    return str(as_html(source, picture_urls(cell)))


def _end_request(log: Callable[[RequestHandler], None], handler: RequestHandler) -> None:
    """Make Formgrader forget the rows that it has read. The marking page and a run change them."""
    if book := handler.settings["nbgrader_gradebook"]:
        book.db.rollback()
    log(handler)
