// A project's notes. What is not yet saved stays on this device, and no save replaces a text unseen.
/** @import { Place, Screen } from "../types.js" */

import { act, read, Refusal } from "../api.js";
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
      button("Merge", () => edit(theirs, combined(theirs.text, box.value)), "primary"),
    ];
    dock.replaceChildren(h("div", "even", choices));
    changed();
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
 * One text with all of both: the lines that they start and end with once, and between those first theirs.
 * @param {string} theirs
 * @param {string} mine
 */
function combined(theirs, mine) {
  const [one, other] = [theirs.split("\n"), mine.split("\n")];
  const shortest = Math.min(one.length, other.length);
  let [start, end] = [0, 0];
  while (start < shortest && one[start] === other[start]) start++;
  while (start + end < shortest && one.at(-1 - end) === other.at(-1 - end)) end++;
  return [...one.slice(0, one.length - end), ...other.slice(start)].join("\n");
}
