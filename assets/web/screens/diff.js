// What a feature changes, a file at a time, and what its checks printed.
/** @import { Place, Screen } from "../types.js" */

import { read } from "../api.js";
import { empty, h, scrollerOf } from "../dom.js";
import { link } from "../links.js";
import { loaded } from "../parts/feedback.js";
import { list } from "../parts/rows.js";
import { size } from "../words.js";

/** With no more files than this, they start open. */
const FEW = 3;

/**
 * @typedef {{ path: string, change: string, added: number, removed: number, is_binary: boolean }} File
 * @typedef {{ notes: string[], lines: { numbers: (number | null)[], text: string }[] }} Patch
 */

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function diff({ project, scope }) {
  const fold = (/** @type {File} */ file, /** @type {boolean} */ open) => {
    const [patch, load] = loaded(async () => sheet(await read(project, "patch", { scope, file: file.path })));
    const counts = h("small", {}, `${file.change} · ${file.is_binary ? "binary" : size(file)}`);
    const element = h(
      "details",
      { className: "file", open },
      h("summary", {}, h("strong", {}, file.path), counts),
      patch,
    );
    element.addEventListener("toggle", () => element.open && load());
    return element;
  };
  const [body, refresh] = loaded(async () => {
    /** @type {{ files: File[] }} */
    const { files } = await read(project, "diff", { scope });
    return [
      files.length > 0 ? list(files.map((file) => fold(file, files.length <= FEW))) : empty("Nothing has changed yet."),
    ];
  });
  // It does not change under the reader's eyes.
  const update = (/** @type {string} */ change) => change === "all" && !body.querySelector(".file") && refresh();
  return { title: "Changes", subtitle: `${project}/${scope}`, up: link("scope", { project, scope }), body, update };
}

/** @param {Patch} patch */
function sheet({ notes, lines }) {
  const rows = lines.map(({ numbers: [before, after], text }) => {
    const [kind, sign] = before ? (after ? ["", " "] : ["removed", "−"]) : after ? ["added", "+"] : ["hunk", ""];
    return h("div", kind, h("span", {}, `${after ?? before ?? ""} ${sign}`), h("span", {}, text));
  });
  return [notes.map((note) => h("p", "empty", note)), h("div", "patch", rows)];
}

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function checks({ project, scope }) {
  const [body, refresh] = loaded(async () => [h("pre", "wrapped", (await read(project, "checks", { scope })).text)]);
  const update = async (/** @type {string} */ change) => {
    if (change !== "all" && change !== "snapshot") return;
    const isFirst = body.classList.contains("loading");
    await refresh();
    if (isFirst) scrollerOf(body).scrollTop = body.scrollHeight;
  };
  return { title: "Checks", subtitle: `${project}/${scope}`, up: link("scope", { project, scope }), body, update };
}
