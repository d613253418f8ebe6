"""A quiz as a QTI 1.2 package, in the shape that Canvas exports (lib/cc/qti) and imports.

Canvas's importer (gems/plugins/qti_exporter) does not follow QTI's scores: it takes every number
or text that a condition names as a right answer. So no condition here names a wrong one, and
the known wrong values are listed in the comment that every wrong answer gets.
"""

from decimal import Decimal
from xml.etree.ElementTree import Element

from nmsgrade.authoring.quiz import lms
from nmsgrade.authoring.quiz.lms import add
from nmsgrade.authoring.zips import zipped
from nmslab.drills.problem import TOLERANCE, Problem
from nmslab.drills.statement import in_words
from nmslab.text.html import join, tag, with_code

TYPES = {
    "number": "numerical_question",
    "names": "short_answer_question",
    "choice": "multiple_choice_question",
}
RESPONSE = "response1"
SETTINGS = "associatedcontent/imscc_xmlv1p1/learning-application-resource"


def question_bank(title: str, variants: lms.Variants) -> bytes:
    """A zip of one quiz, with a group for each skill that picks one variant for one point."""
    pictures = lms.Pictures("%24IMS-CC-FILEBASE%24/pictures")
    # An import overwrites what has the same id, so another quiz must get other ids.
    asked = [lms.question(problem, pictures) for _, problems in variants for problem in problems]
    quiz = "quiz_" + lms.fingerprint(join(title, asked))

    root = Element("questestinterop", xmlns="http://www.imsglobal.org/xsd/ims_qtiasiv1p2")
    groups = add(add(root, "assessment", ident=quiz, title=title), "section", ident="root_section")
    for at, (skill, problems) in enumerate(variants, start=1):
        group = add(groups, "section", ident=f"{quiz}_{at}", title=skill.title)
        selection = add(group, "selection_ordering/selection")
        add(selection, "selection_number", 1)
        add(selection, "selection_extension/points_per_item", 1)
        for place, problem in enumerate(problems, start=1):
            name = f"{skill.title}, variant {place}"
            _question(
                add(group, "item", ident=f"{quiz}_{at}_{place}", title=name), problem, pictures
            )

    files = {f"pictures/{name}": content for name, content in pictures.files.items()}
    questions, settings = f"{quiz}/{quiz}.xml", f"{quiz}/assessment_meta.xml"
    trees = {
        "imsmanifest.xml": _manifest(quiz, questions, settings, list(files)),
        questions: root,
        settings: _settings(quiz, title, len(variants)),
    }
    return zipped(files | {path: lms.xml_file(tree) for path, tree in trees.items()})


def _question(item: Element, problem: Problem, pictures: lms.Pictures) -> None:
    kind = lms.kind(problem)
    fields = add(item, "itemmetadata/qtimetadata")
    for label, entry in ("question_type", TYPES[kind]), ("points_possible", 1):
        field = add(fields, "qtimetadatafield")
        add(field, "fieldlabel", label)
        add(field, "fieldentry", entry)
    shown = add(item, "presentation")
    _html(shown, tag("div", lms.question(problem, pictures)))
    rules = add(item, "resprocessing")
    add(rules, "outcomes/decvar", maxvalue="100", minvalue="0", varname="SCORE", vartype="Decimal")
    # No pictures: they would be course files, which a student can open by guessing their number.
    _comment(item, rules, "general_fb", lms.worked_answer(problem, None))

    if kind == "choice":
        response = add(shown, "response_lid", ident=RESPONSE, rcardinality="Single")
        choices = add(response, "render_choice")
        for place, choice in enumerate(problem.choices, start=1):
            _html(add(choices, "response_label", ident=str(place)), with_code(choice))
            _comment(item, rules, f"{place}_fb", lms.choice_feedback(problem, choice), place)
        _right_if(rules, kind, [str(list(problem.choices).index(str(problem.answer)) + 1)])
        return

    response = add(shown, "response_str", ident=RESPONSE, rcardinality="Single")
    blank = add(response, "render_fib", **({"fibtype": "Decimal"} if kind == "number" else {}))
    add(blank, "response_label", ident="answer1")
    _right_if(rules, kind, lms.accepted(problem.answer))
    slips = [
        lms.feedback(slip, f"If you answered {in_words(slip.value)}") for slip in problem.slips
    ]
    _comment(item, rules, "general_incorrect_fb", join(slips))


def _right_if(rules: Element, kind: str, texts: list[str]) -> None:
    rule = add(rules, "respcondition", **{"continue": "No"})
    condition = add(rule, "conditionvar/or" if kind == "number" else "conditionvar")
    for text in texts:
        add(condition, "varequal", text, respident=RESPONSE)
    if kind == "number":
        between, margin = add(condition, "and"), Decimal(str(TOLERANCE))
        add(between, "vargte", Decimal(texts[0]) - margin, respident=RESPONSE)
        add(between, "varlte", Decimal(texts[0]) + margin, respident=RESPONSE)
    add(rule, "setvar", 100, action="Set", varname="SCORE")


def _comment(item: Element, rules: Element, ident: str, html: str, choice: int = 0) -> None:
    """Feedback for one choice. Of other feedback, Canvas tells the purpose by its `ident`."""
    if not html:
        return
    rule = add(rules, "respcondition", **{"continue": "Yes"})
    if choice:
        add(rule, "conditionvar/varequal", choice, respident=RESPONSE)
    else:
        add(rule, "conditionvar/other")
    add(rule, "displayfeedback", feedbacktype="Response", linkrefid=ident)
    _html(add(add(item, "itemfeedback", ident=ident), "flow_mat"), html)


def _html(parent: Element, html: str) -> None:
    add(parent, "material/mattext", html, texttype="text/html")


def _settings(quiz: str, title: str, points: int) -> Element:
    """One graded attempt. Who finishes early sees no answers until the instructor shows them."""
    root = Element("quiz", identifier=quiz, xmlns="http://canvas.instructure.com/xsd/cccv1p0")
    add(root, "title", title)
    add(root, "quiz_type", "assignment")
    add(root, "points_possible", points)
    add(root, "allowed_attempts", 1)
    add(root, "shuffle_answers", "false")
    add(root, "hide_results", "always")
    add(root, "available", "false")
    return root


def _manifest(quiz: str, questions: str, settings: str, pictures: list[str]) -> Element:
    namespace = "http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"
    root = Element("manifest", identifier=f"{quiz}_manifest", xmlns=namespace)
    about = add(root, "metadata")
    add(about, "schema", "IMS Content")
    add(about, "schemaversion", "1.1.3")
    add(root, "organizations")
    resources = add(root, "resources")
    main = add(resources, "resource", identifier=quiz, type="imsqti_xmlv1p2")
    add(main, "file", href=questions)
    add(main, "dependency", identifierref=f"{quiz}_file_0")
    for at, path in enumerate([settings, *pictures]):
        type_ = SETTINGS if path == settings else "webcontent"
        resource = add(resources, "resource", identifier=f"{quiz}_file_{at}", type=type_, href=path)
        add(resource, "file", href=path)
    return root
