// A project's notes. What is not yet saved stays on this device, and no save replaces a text unseen.
/** @import { Place, Screen } from "../types.js" */

import { act, call, read, Refusal } from "../api.js";
import { field, fill, h } from "../dom.js";
import { link } from "../links.js";
import { button, coalesced, confirmed, fault, say } from "../parts/feedback.js";
import { keep, recall } from "../vault.js";

/** @typedef {{ text: string, version: string }} Edition */

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function notes({ project }) {
  const key = `notes ${project}`;
  const box = h("textarea", { className: "sheet", ariaLabel: "Your text", placeholder: "Nothing yet", disabled: true });
  const [above, dock] = [h("div", "stack"), h("div", "stack")];
  /**
   * What the text in the box started from.
   * @type {Edition | undefined}
   */
  let base;
  const isEdited = () => base !== undefined && box.value !== base.text;
  const changed = () => {
    save.disabled = !isEdited() || dock.hasChildNodes();
    keep(key, isEdited() && { base, text: box.value });
  };
  /** @type {(from: Edition, text: string) => void} */
  const edit = (from, text) => {
    [base, box.value, box.disabled] = [from, text, false];
    above.replaceChildren();
    dock.replaceChildren();
    changed();
  };
  const saveOver = async (/** @type {Edition | undefined} */ edition) => {
    try {
      edit(await act(project, "notes", { text: box.value, version: edition?.version }), box.value);
      say("Saved.");
    } catch (error) {
      if (!(error instanceof Refusal && error.status === 409)) throw error;
      showBoth(await read(project, "notes"));
    }
  };
  const showBoth = (/** @type {Edition} */ theirs) => {
    above.replaceChildren(
      h("div", "note warning", h("strong", {}, "Not saved: the notes have changed since you opened them")),
      field("On the server", h("pre", "wrapped theirs", theirs.text || "(empty)")),
      h("span", "caption", "Yours"),
    );
    const choices = [
      confirmed(
        "Keep mine",
        () => ["Replace the server's text?", "What only it has is lost."],
        () => saveOver(theirs),
      ),
      confirmed(
        "Take theirs",
        () => ["Drop your text?", "What only it has is lost."],
        () => edit(theirs, theirs.text),
      ),
      button("Merge", () => merge(theirs), "primary"),
    ];
    dock.replaceChildren(h("div", "even", choices));
    changed();
  };
  const merge = async (/** @type {Edition} */ theirs) => {
    const merged = await call("POST", "combine", [base?.text, theirs.text, box.value]);
    edit(theirs, merged ?? sideBySide(theirs.text, box.value));
    say(merged ? "Merged. Look it over, and save." : "Both changed the same lines. Edit what is between the marks.");
  };
  const save = Object.assign(
    button("Save", () => saveOver(base), "primary"),
    { disabled: true },
  );
  box.addEventListener("input", changed);

  const load = coalesced(async () => {
    const draft = base ? undefined : await recall(key);
    if (draft) edit(draft.base, draft.text);
    try {
      const now = await read(project, "notes");
      if (!isEdited()) edit(now, now.text);
    } catch (error) {
      if (!base) fill(above, fault(error));
    }
  });
  const body = h("div", "stack tall", above, box);
  return {
    title: "Notes",
    subtitle: project,
    up: link("project", { project }),
    body,
    dock,
    tools: [save],
    update: (change) => change === "all" && load(),
  };
}

/**
 * One text with all of both: the lines that they start and end with once, and the rest of each between marks.
 * @param {string} theirs
 * @param {string} mine
 */
function sideBySide(theirs, mine) {
  const [one, other] = [theirs.split("\n"), mine.split("\n")];
  const shortest = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && one[start] === other[start]) start++;
  while (start + end < shortest && one.at(-1 - end) === other.at(-1 - end)) end++;
  const middle = (/** @type {string[]} */ lines) => lines.slice(start, lines.length - end);
  const both = ["<<<<<<< on the server", ...middle(one), "=======", ...middle(other), ">>>>>>> yours"];
  return [...one.slice(0, start), ...both, ...one.slice(one.length - end)].join("\n");
}
