// The learner's files, as JupyterLite stores them.

/** Every file in and below a folder, without its content. */
export async function filesIn(contents, path) {
  const found = [];
  for (const entry of (await contents.get(path, { content: true })).content)
    found.push(...(entry.type === "directory" ? await filesIn(contents, entry.path) : [entry]));
  return found;
}

/** A file's bytes in base 64. Jupyter gives them as that, as text or as parsed JSON. */
export async function read(contents, path) {
  const { format, content } = await contents.get(path, { content: true });
  if (format === "base64") return content;
  const bytes = new TextEncoder().encode(typeof content === "string" ? content : JSON.stringify(content));
  return btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(""));
}

export const bytesOf = (base64) => Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));

/** Store bytes in the form that JupyterLab opens: a notebook as JSON, and text as text. Makes the folders. */
export async function write(contents, path, base64) {
  let file = { format: "base64", content: base64 };
  try {
    const text = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytesOf(base64));
    file = path.endsWith(".ipynb") ? { format: "json", content: JSON.parse(text) } : { format: "text", content: text };
  } catch {
    // It is not text.
  }
  for (const { index } of path.matchAll("/")) {
    const folder = path.slice(0, index);
    await contents.get(folder, { content: false }).catch(() => contents.save(folder, { type: "directory", format: "json" }));
  }
  return contents.save(path, { type: "file", ...file });
}

/** The name for a second version of a file. It keeps the ending, so that it opens as the first does. */
export const beside = (path) => path.replace(/(\.[^./]*)?$/, `.other-tab-${Date.now()}$1`);
