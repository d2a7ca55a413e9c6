// An agent's terminal, with keys, for what cannot be a card.
/** @import { Place, Screen } from "../types.js" */

import { act, read } from "../api.js";
import { h } from "../dom.js";
import { link } from "../links.js";
import { button, loaded } from "../parts/feedback.js";

const LOOK_EVERY_MS = 700;
const KEYS = { Esc: "Escape", Tab: "Tab", "⇧Tab": "BTab", Space: "Space", "⌫": "BSpace", "Ctrl-C": "C-c" };
const ARROWS = { "←": "Left", "↓": "Down", "↑": "Up", "→": "Right" };

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function pane({ project, scope, agent }) {
  const screen = h("pre", "screen");
  const [body, look] = loaded(async () => {
    screen.textContent = (await read(project, "pane", { scope, agent })).screen;
    return [screen];
  });
  body.classList.add("low");
  // A pane tells nobody of its changes.
  const timer = setInterval(() => document.hidden || look(), LOOK_EVERY_MS);
  const line = h("input", {
    placeholder: "Text to type",
    ariaLabel: "Text to type",
    autocapitalize: "off",
    spellcheck: false,
  });
  const type = async (/** @type {string | null} */ key, text = "") => {
    await act(project, "keys", { scope, agent, text, key });
    if (text) line.value = "";
    look();
  };
  const keys = (/** @type {Record<string, string>} */ names) =>
    Object.entries(names).map(([label, key]) => button(label, () => type(key)));
  return {
    title: `${agent}'s pane`,
    subtitle: `${project}/${scope}`,
    up: link("agent", { project, scope, agent }),
    body,
    dock: h(
      "div",
      "stack",
      h(
        "div",
        "beside",
        line,
        button("Type", () => type(null, line.value)),
      ),
      h("div", "even", keys(KEYS)),
    ),
    tools: [...keys(ARROWS), button("Enter", () => type("Enter", line.value), "primary")],
    update: (change) => change === "all" && look().then(() => body.scrollIntoView(false)),
    leave: () => clearInterval(timer),
  };
}
