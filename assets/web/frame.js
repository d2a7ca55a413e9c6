// What stands around a screen: its title, the state of the connection, and the bar under the thumb.
/** @import { Screen } from "./types.js" */

import { fill, h, icon } from "./dom.js";
import { link } from "./links.js";
import { live } from "./live.js";
import { button, toasts } from "./parts/feedback.js";
import { allNeeds } from "./screens/needs.js";
import { age } from "./words.js";

const TABS = /** @type {const} */ ([
  ["needs", "Needs you"],
  ["projects", "Projects"],
  ["new", "New"],
  ["settings", "Settings"],
]);

/**
 * Shows `screen`, and returns what brings the frame up to date.
 * @param {string} name
 * @param {string} project The one that it is about, if any.
 * @param {Screen} screen
 */
export function frame(name, project, { title, subtitle, body, up, tools, dock }) {
  const [connection, waiting] = [h("p", { className: "offline", role: "status" }), h("span", "count")];
  const tabs = TABS.map(([tab, label]) =>
    h(
      "a",
      { href: link(tab), ariaCurrent: tab === name ? "page" : null },
      icon(tab),
      label,
      tab === "needs" && waiting,
    ),
  );
  const back = Object.assign(
    button(icon("back"), () => goBack(up ?? ""), "round"),
    { ariaLabel: "Back" },
  );
  const home = up && h("a", { href: link("needs"), ariaLabel: "Needs you" }, icon("needs"), waiting);
  document.body.replaceChildren(
    h("header", {}, h("div", {}, subtitle && h("small", {}, subtitle), h("h1", {}, title)), home),
    connection,
    h("main", {}, body),
    h("footer", {}, toasts, dock, up ? h("div", "even", back, tools) : h("nav", {}, tabs)),
  );
  return () => {
    const needs = allNeeds().length;
    document.title = needs > 0 ? `(${needs}) pm` : "pm";
    fill(waiting, needs > 0 && String(needs));
    const staleSince = live.snapshot?.projects.find((other) => other.name === project)?.stale_since;
    const offline = live.snapshot ? `Offline. This is from ${age(live.heard)}.` : "Offline.";
    fill(
      connection,
      live.isOffline ? offline : staleSince && `Its machine does not answer. This is from ${age(staleSince)}.`,
    );
  };
}

/**
 * A screen that a notification opened has nothing before it.
 * @param {string} up
 */
function goBack(up) {
  if (Reflect.get(globalThis, "navigation")?.canGoBack) history.back();
  else location.replace(up);
}
