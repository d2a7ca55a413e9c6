// A project's open tasks, one task, and the information store.
/** @import { Place, Screen } from "../types.js" */

import { read } from "../api.js";
import { empty, h } from "../dom.js";
import { link } from "../links.js";
import { loaded } from "../parts/feedback.js";
import { prose } from "../parts/markdown.js";
import { badge, list, row } from "../parts/rows.js";

/** @typedef {{ id: string, title: string, kind: string, status: string, priority: string, waits_for: string[] }} Task */

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function backlog({ project }) {
  const search = h("input", { type: "search", placeholder: "Search the tasks", ariaLabel: "Search the tasks" });
  const [body, refresh] = loaded(async () => {
    /** @type {{ total: number, rows: { task: Task, depth: number }[] }} */
    const { total, rows } = await read(project, "tasks", search.value.trim() ? { search: search.value } : {});
    const lines = rows.map(({ task: { id, title, kind, status, priority, waits_for }, depth }) => {
      const state = status === "todo" && waits_for.length > 0 ? "waits" : status;
      const line = row(link("task", { project, id }), title, badge(state), `${kind} · ${priority} · ${id}`);
      line.style.setProperty("--depth", String(Math.min(depth, 4)));
      return line;
    });
    const more =
      total > rows.length && empty(`These are the first ${rows.length} of ${total}. Search to find the others.`);
    return [total > 0 ? list(lines) : empty(search.value ? "No open task has those words." : "No task is open."), more];
  });
  search.addEventListener("input", refresh);
  const update = (/** @type {string} */ change) => ["all", "tasks"].includes(change) && refresh();
  return { title: "Backlog", subtitle: project, up: link("project", { project }), body, tools: [search], update };
}

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function task({ project, id }) {
  const start = h("a", { className: "button primary", href: link("new", { project, id }) }, "Dispatch");
  const [body, refresh] = loaded(async () => [
    h("div", "panel", await prose([(await read(project, "task", { id })).text])),
  ]);
  const update = (/** @type {string} */ change) => ["all", "tasks"].includes(change) && refresh();
  return { title: `Task ${id}`, subtitle: project, up: link("backlog", { project }), body, tools: [start], update };
}

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function docs({ project }) {
  const [body, refresh] = loaded(async () => {
    /** @type {{ name: string, description: string, text: string }[]} */
    const all = await read(project, "docs");
    const pages = await prose(all.map(({ text }) => text));
    return all.map(({ name, description, text }, place) => [
      h("h3", {}, name, h("small", {}, description)),
      text.trim() ? h("div", "panel", pages[place]) : empty("Nothing yet."),
    ]);
  });
  return {
    title: "Docs",
    subtitle: project,
    up: link("project", { project }),
    body,
    update: (change) => change === "all" && refresh(),
  };
}
