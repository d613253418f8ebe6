// All tabs of the site share one storage. Before a tab saves a file, it takes in what others saved.

import { beside } from "./files.js";

const SET_ASIDE = "Another tab had changed the cell above. This is what was typed in this tab:\n\n";

const text = (cell) => [cell.source].flat().join("");
const same = (a, b) => a?.cell_type === b?.cell_type && (!a || text(a) === text(b));
const byId = (notebook) => new Map(notebook.cells.map((cell, at) => [cell.id ?? at, cell]));

/** Make in the open notebook the changes that lead from `base` to `stored`, cell by cell. */
function mergeCells(model, base, stored) {
  const notebook = model.sharedModel;
  const [old, ours, theirs] = [base, model.toJSON(), stored].map(byId);
  const live = new Map([...ours.keys()].map((id, at) => [id, notebook.cells[at]]));
  const place = (cell) => notebook.cells.indexOf(cell);
  let previous = null;
  for (const [id, cell] of theirs) {
    const own = ours.get(id);
    if (!same(cell, old.get(id)) && !same(cell, own)) {
      if (own?.cell_type === cell.cell_type) {
        live.get(id).setSource(text(cell)); // in place, so that the keyboard stays in the cell
        live.get(id).setAttachments?.({ ...own.attachments, ...cell.attachments });
      } else {
        if (own) notebook.deleteCell(place(live.get(id)));
        live.set(id, notebook.insertCell(place(previous) + 1, cell));
      }
      if (own && !same(own, old.get(id)))
        notebook.insertCell(place(live.get(id)) + 1, { cell_type: "raw", source: SET_ASIDE + text(own) });
    }
    previous = live.get(id) ?? previous;
  }
  for (const [id, cell] of old)
    if (!theirs.has(id) && same(cell, ours.get(id))) notebook.deleteCell(place(live.get(id)));
}

/** Any other file takes the stored text. What was typed here goes into a file beside it. */
async function mergeText({ model, path }, base, stored, contents) {
  const own = model.toString();
  if (stored === base || stored === own) return;
  model.fromString(stored);
  if (own !== base) await contents.save(beside(path), { type: "file", format: "text", content: own });
}

/** Every save goes through `context.save`: ours, Ctrl+S, and JupyterLab's autosave. */
export function guardSaving(context, contents) {
  const { model } = context;
  const content = () => (model.cells ? model.toJSON() : model.toString());
  const save = context.save.bind(context);
  let base = content(); // what this tab last read or wrote

  async function takeIn() {
    const file = await contents.get(context.path, { content: false }).catch(() => null); // it may be gone
    if (!(Date.parse(file?.last_modified) > Date.parse(context.contentsModel.last_modified))) return;
    const { type, format } = model.cells ? { type: "notebook", format: "json" } : { type: "file", format: "text" };
    const stored = (await contents.get(context.path, { content: true, type, format })).content;
    if (model.cells) mergeCells(model, base, stored);
    else await mergeText(context, base, stored, contents);
    base = stored;
  }

  // A page that is served without HTTPS has no locks.
  const alone = (work) => navigator.locks?.request(`nms:${context.path}`, work) ?? work();
  context.save = () =>
    alone(async () => {
      await takeIn();
      context.lastModifiedCheckMargin = Infinity; // or a dialog asks, and Enter answers "Overwrite"
      const saved = content();
      await save();
      base = saved;
    });

  const refresh = () => alone(takeIn);
  window.addEventListener("focus", refresh);
  context.disposed.connect(() => window.removeEventListener("focus", refresh));
}
