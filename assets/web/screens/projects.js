// Every project with its features, and one project with what can be done to it.
/** @import { Place, Screen } from "../types.js" */

import { act } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { link } from "../links.js";
import { live } from "../live.js";
import { button, confirmed, say } from "../parts/feedback.js";
import { badge, list, row, scopeRow } from "../parts/rows.js";
import { count } from "../words.js";
import { undoOffer } from "./trash.js";

/** The home project comes first. */
export function allProjects() {
  return (live.snapshot?.projects ?? []).toSorted(
    (a, b) => Number(b.name === live.home) - Number(a.name === live.home),
  );
}

/** @returns {Screen} */
export function projects() {
  const body = h("div", "stack");
  const update = () => {
    const rows = allProjects().map(({ name, scopes, stale_since }) => {
      const waiting = scopes.filter(({ attention }) => attention).length;
      const running = scopes.flatMap(({ agents }) => agents).filter(({ pane }) => pane).length;
      const mark = stale_since ? badge("stale") : waiting > 0 && badge("asking", `${waiting} for you`);
      return row(
        link("project", { project: name }),
        name,
        mark,
        `${count(scopes.length - 1, "feature")} · ${count(running, "agent")} running`,
      );
    });
    fill(body, rows.length > 0 ? list(rows) : empty("No projects. Run pm in a git repository on the server."));
  };
  return { title: "Projects", body, update };
}

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function project({ project: name }) {
  const scopes = h("div", "list");
  const pages = Object.entries({ backlog: "Backlog", docs: "Docs", notes: "Notes", trash: "Undo" });
  const tiles = pages.map(([screen, label]) =>
    h("a", { className: "button", href: link(screen, { project: name }) }, label),
  );
  const open = button("Open", () => act(name, "open").then(() => say(`${name} is open.`)));
  const close = confirmed(
    "Close",
    () => [`Close ${name}?`, "Its agents and sessions end. Open brings them back on their conversations."],
    () => act(name, "close").then(() => say(`Closed ${name}.`)),
  );
  const remove = confirmed(
    "Delete",
    () => [`Delete the project ${name}?`, "pm forgets it and ends its agents. Its repository and worktrees stay."],
    async () => {
      await act(name, "delete-project");
      location.replace(link("projects"));
      say(`Deleted ${name}.`, undoOffer(name));
    },
    "danger",
  );
  const update = () => {
    const found = allProjects().find((other) => other.name === name);
    fill(scopes, found ? found.scopes.map((scope) => scopeRow(name, scope)) : empty("This project is gone."));
  };
  return {
    title: name,
    up: link("projects"),
    body: h(
      "div",
      "stack",
      h("div", "even", tiles),
      scopes,
      h("h3", {}, "The project"),
      h("div", "even", open, close, remove),
    ),
    tools: [h("a", { className: "button primary", href: link("new", { project: name }) }, "New feature")],
    update,
  };
}
