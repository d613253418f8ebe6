// Follows panel.js. It links a sketch to its answer's cell, where JupyterLab gives us the notebook.

export default () => {
  let write = null; // set once the sketch's cell has been run again

  /** Tell Python what the answer cells hold, until the sketch's cell is run again. */
  function link(model, notebook) {
    const shows = (output) => output.data?.["application/vnd.jupyter.widget-view+json"]?.model_id === model.get("_id");
    const home = [...notebook.cells].find((cell) => cell.outputs?.toJSON().some(shows));
    const answerCells = () =>
      [...notebook.cells]
        .slice([...notebook.cells].indexOf(home) + 1)
        .map((cell) => cell.sharedModel)
        .filter((cell) => cell.cell_type === "code" && cell.source.includes(".answer("));

    function report() {
      model.set("_cells", answerCells().map((cell) => cell.source));
      model.save_changes();
    }

    // JupyterLab marks this cell as running before it reads the next, so Run All runs the draft.
    function handOver() {
      if (home.executionState !== "running" || home.outputs.length) return;
      unlink();
      const written = new Map();
      write = () => {
        const [before, after] = model.get("_draft");
        const cell = after && answerCells().find((cell) => cell.source === (written.get(cell) ?? before));
        if (!cell) return;
        cell.setSource(after);
        written.set(cell, after);
      };
      write();
    }

    function unlink() {
      notebook.contentChanged.disconnect(report);
      home?.sharedModel.changed.disconnect(handOver);
    }

    if (home) {
      notebook.contentChanged.connect(report);
      home.sharedModel.changed.connect(handOver);
      report();
    }
    return unlink;
  }

  return {
    // The end of a quick drag can come back from Python after the sketch has left the page.
    initialize: ({ model }) => void model.on("change:_draft", () => write?.()),
    render({ model, el }) {
      const notebook = model.widget_manager?.context?.model;
      const ends = [render({ model, el }), notebook?.cells && link(model, notebook)];
      return () => ends.forEach((end) => end?.());
    },
  };
};
