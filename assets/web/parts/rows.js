// The rows of lists. A state is always a word, and never only a colour.
/** @import { Agent, Child, Scope } from "../types.js" */

import { h } from "../dom.js";
import { link } from "../links.js";
import { size } from "../words.js";

const TONES = {
  urgent: ["asking", "blocked", "review"],
  broken: ["failing", "dead", "failed", "base_fails"],
  done: ["ready", "passed", "done"],
  warning: ["cleanup", "unarmed", "denied", "paused", "stalled", "stale", "limited", "triage", "cut_short"],
  working: ["starting", "busy", "background", "running", "doing", "queued"],
};

/** @param {string} state */
export function badge(state, label = state.replace("_", " ")) {
  const [tone = ""] = Object.entries(TONES).find(([, states]) => states.includes(state)) ?? [];
  return h("span", `badge ${tone}`, label);
}

/**
 * @param {string} href
 * @param {string} title
 * @param {Child} mark
 * @param {...Child} lines
 */
export function row(href, title, mark, ...lines) {
  const head = h("span", "head", h("strong", {}, title), mark);
  return h(
    "a",
    { className: "row", href },
    head,
    lines.map((line) => line && h("span", "line", line)),
  );
}

/** @param {...(Child | Child[])} rows */
export function list(...rows) {
  return h("div", "list", ...rows);
}

/**
 * What bears on merging it.
 * @param {Scope} scope
 */
export function prospects(scope) {
  const facts = [
    scope.added + scope.removed > 0 && size(scope),
    scope.checks && `checks ${scope.checks.replace("_", " ")}`,
    scope.conflicts.length > 0 && `conflicts with ${scope.conflicts.map((conflict) => conflict.with).join(", ")}`,
    scope.queued && `number ${scope.queued} in the queue`,
  ];
  return facts.filter(Boolean).join(" · ");
}

/**
 * @param {string} project
 * @param {Scope} scope
 */
export function scopeRow(project, scope) {
  const lead = scope.agents.find(({ state }) => state === "busy") ?? scope.agents[0];
  const state = scope.attention ?? (scope.queued ? "queued" : (lead?.state ?? "no agents"));
  return row(link("scope", { project, scope: scope.name }), scope.name, badge(state), scope.reason ?? lead?.last_line);
}

/**
 * @param {{ project: string, scope: string }} place
 * @param {Agent} agent
 */
export function agentRow({ project, scope }, agent) {
  const href = link("agent", { project, scope, agent: agent.name });
  return row(href, agent.name, badge(agent.state), agent.reason ?? agent.last_line);
}
