// Runs at the end of each Formgrader page. `course` comes from formgrader.py.

const link = (text, ...path) =>
  $("<a>").text(text).attr("href", ["", ...path].map(encodeURIComponent).join("/"));
const wayBack = () => $("<li>").append(link("Mark by question").attr("href", course.firstPage));

/** Why this work has no score, if it has none. */
function whyNoScore(assignment, student, lesson) {
  return course.unscored.find(
    (one) =>
      one.assignment === assignment &&
      one.student === student &&
      (!lesson || one.lessons.includes(lesson)),
  )?.reason;
}

/** Change each row of a table, whenever Formgrader has drawn it. */
function afterRender(View, change) {
  if (!View) return;
  const render = View.prototype.render;
  View.prototype.render = function () {
    render.call(this);
    change(this.$el, this.model.attributes);
  };
}

function showReason(row, reason) {
  if (!reason) return;
  row.find(".code-score, .written-score, .task-score").empty();
  row.find(".status .label").attr("class", "label label-danger").text("no score");
  row.find(".score").attr("data-order", -1).text(`No score: ${reason}`);
}

function fitFeedback(row, view) {
  if (view) row.find(".generate-feedback").append(" ", view);
  if (!course.hasExchange) row.find(".release-feedback").empty();
}

afterRender(window.AssignmentUI, (row, { name }) => {
  const view = link("View", "formgrader", "manage_submissions", name);
  fitFeedback(row, course.graded.includes(name) && view);
});
afterRender(window.SubmissionUI, (row, { name, student, autograded }) => {
  const view = link("View", "files", "results", name, "feedback", `${student}.html`);
  fitFeedback(row, autograded && view.attr("target", "_blank"));
  showReason(row, autograded && whyNoScore(name, student));
});
afterRender(window.StudentSubmissionUI, (row, { name, student }) =>
  showReason(row, whyNoScore(name, student)),
);
afterRender(window.SubmittedNotebookUI, (row, { name, student }) =>
  showReason(row, whyNoScore(assignment_id, student, name)),
);
afterRender(window.StudentSubmittedNotebookUI, (row, { name, student }) =>
  showReason(row, whyNoScore(assignment_id, student, name)),
);

/** A total is what grades.csv has: the points earned, less the late penalty. */
function showPenalties(penalties) {
  const rounded = (points) => Math.round(points * 100) / 100;
  function deduct(row, { score, max_score }, student, assignment) {
    const own = penalties.filter(
      (one) => one.student === student && (!assignment || one.assignment === assignment),
    );
    const off = own.reduce((sum, one) => sum + one.points, 0);
    if (!off || !max_score || whyNoScore(assignment, student)) return;
    const total = Math.max(score - off, 0);
    const text = `${rounded(total)} / ${rounded(max_score)} (late: −${rounded(off)})`;
    row.find(".score").attr("data-order", total / max_score).text(text);
  }
  afterRender(window.StudentUI, (row, student) => {
    deduct(row, student, student.id);
    const unscored = course.unscored.filter((one) => one.student === student.id);
    const names = unscored.map((one) => one.assignment).join(", ");
    if (names) row.find(".score").append(document.createTextNode(` (no score yet for ${names})`));
  });
  for (const View of [window.SubmissionUI, window.StudentSubmissionUI])
    afterRender(View, (row, one) => deduct(row, one, one.student, one.name));
}

/** Where nbgrader has no timestamp, show when Moodle saved the work, and not "None". */
function showTimes(times) {
  afterRender(window.SubmissionUI, (row, { student, timestamp }) => {
    if (timestamp) return;
    const { saved = "", late = "" } = times[student] ?? {};
    const text = (saved ? `Saved in Moodle ${saved}` : "Not known") + (late && " (late)");
    row.find(".timestamp").attr({ "data-order": saved, title: late }).text(text);
  });
}

/** Show our averages. Formgrader's own count work that has no score as 0. */
function showAverages(averages) {
  const View = window.NotebookUI ?? window.AssignmentUI;
  const render = View.prototype.render;
  View.prototype.render = function () {
    const own = Object.assign(this.model.attributes, averages[this.model.get("name")]);
    render.call(this);
    if (own.average_score === null) this.$el.find(".score, [class*=avg-]").text("No score");
  };
}

$(".nav-stacked").prepend(wayBack());
$("#warning-exchange")
  .attr("class", "alert alert-info")
  .text("This course has no nbgrader exchange, so use your LMS to release, collect and return work.");

/** The page of one student's notebook. */
function fitNotebook(student) {
  $(".breadcrumb").prepend(wayBack());
  $("[data-link]").removeAttr("data-link title"); // a live notebook would run their code unconfined
  const reason = whyNoScore(assignment_id, student, notebook_id);
  if (reason) $("<p class='alert alert-danger'>").text(`No score: ${reason}`).prependTo("#notebook");

  // Formulas are drawn already. Formgrader sets up its keys and focus only when MathJax has ended.
  const Interest = (listener) => $(document).one("ajaxStop", () => listener("End"));
  window.MathJax = { Hub: { Startup: { signal: { Interest } } } };

  // Formgrader would also save a field that was not changed, over another marker's newer mark.
  formgrader.save = (leave) => {
    document.activeElement.blur();
    if ($.active) $(document).one("finished_saving", leave);
    else leave();
  };

  // A browser in English drops the comma, and so 0,5 would become 5.
  $("input[type=number]").on("keydown", (event) => {
    if (event.key !== "," || event.ctrlKey) return;
    event.preventDefault();
    document.execCommand("insertText", false, ".");
  });
}
