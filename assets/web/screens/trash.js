// What can be undone, in one project or in all.
/** @import { Place, Screen } from "../types.js" */

import { act, call, read, Refusal } from "../api.js";
import { empty, h } from "../dom.js";
import { link } from "../links.js";
import { button, choose, loaded, say } from "../parts/feedback.js";
import { list } from "../parts/rows.js";
import { age, sentence } from "../words.js";

/** @typedef {{ id: string, at: string, by: string, project: string, what: string, is_merge: boolean }} Undoable */

const OTHER_WAYS = { "Add a revert commit": { revert: true }, "Restore only the feature": { feature_only: true } };

/** @param {Undoable} entry */
async function undo({ id, project, what, is_merge }) {
  if (
    !(await choose(
      `Undo ${what}?`,
      "All comes back as it was, and any agents on their conversations.",
      ["Undo"],
      "primary",
    ))
  )
    return;
  try {
    await act(project, "undo", { id });
  } catch (error) {
    if (!(is_merge && error instanceof Refusal && error.status === 409)) throw error;
    const chosen = await choose(`Undo ${what} another way?`, `${error.message}.`, Object.keys(OTHER_WAYS));
    if (!chosen) return;
    await act(project, "undo", { id, ...Reflect.get(OTHER_WAYS, chosen) });
  }
  say(`Undid ${what}.`);
}

/**
 * A button for the latest thing that was done in a project.
 * @param {string} project
 */
export function undoOffer(project) {
  return button("Undo", async () => undo((await read(project, "trash"))[0]), "quiet");
}

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function trash({ project }) {
  const [body, refresh] = loaded(async () => {
    /** @type {Undoable[]} */
    const all = await (project ? read(project, "trash") : call("GET", "trash"));
    const rows = all.map((entry) => {
      const label = h("span", {}, sentence(entry.what), h("small", {}, `${entry.by} · ${age(entry.at)}`));
      return Object.assign(
        button(label, () => undo(entry).then(refresh), "row option"),
        { value: entry.id },
      );
    });
    return [rows.length > 0 ? list(rows) : empty("There is nothing to undo.")];
  });
  const up = project ? link("project", { project }) : link("settings");
  return { title: "Undo", subtitle: project, up, body, update: (change) => change === "all" && refresh() };
}
