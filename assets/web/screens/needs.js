// What needs the person, the most urgent first.
/** @import { Scope, Screen } from "../types.js" */

import { fill, h } from "../dom.js";
import { link } from "../links.js";
import { live } from "../live.js";
import { note } from "../parts/feedback.js";
import { badge, list, prospects, row } from "../parts/rows.js";
import { age, count } from "../words.js";

const URGENCY = ["asking", "blocked", "failing", "cleanup", "ready", "dead", "unarmed", "denied", "paused", "stalled"];
/** These are met on the feature's screen, and the others in a conversation. */
const OF_THE_FEATURE = new Set(["failing", "cleanup", "ready"]);

export function allNeeds() {
  const scopes = (live.snapshot?.projects ?? []).flatMap(({ name, scopes: own, stale_since }) =>
    own.map((scope) => ({ project: name, scope, stale_since })),
  );
  const rank = (/** @type {Scope} */ scope) => URGENCY.indexOf(scope.attention ?? "");
  const since = (/** @type {Scope} */ scope) => Date.parse(scope.waiting_since);
  return scopes
    .filter(({ scope }) => scope.attention)
    .toSorted((a, b) => rank(a.scope) - rank(b.scope) || since(a.scope) - since(b.scope));
}

/** @param {{ project: string, scope: Scope, stale_since: string | null }} need */
function needRow({ project, scope, stale_since }) {
  const kind = scope.attention ?? "";
  const agent = OF_THE_FEATURE.has(kind)
    ? undefined
    : scope.agents.find(({ name }) => name === scope.attention_agent)?.name;
  const href = link(agent ? "agent" : "scope", { project, scope: scope.name, agent });
  const gist = (kind === "ready" && prospects(scope)) || scope.reason;
  const byline = h(
    "small",
    {},
    [agent, stale_since ? `stale, last seen ${age(stale_since)}` : age(scope.waiting_since)]
      .filter(Boolean)
      .join(" · "),
  );
  return row(href, `${project}/${scope.name}`, badge(kind), gist, byline);
}

/** @returns {Screen} */
export function needs() {
  const body = h("div", "stack");
  const update = () => {
    if (!live.snapshot) return;
    const { projects, problems } = live.snapshot;
    const [all, agents] = [allNeeds(), projects.flatMap(({ scopes }) => scopes).flatMap((scope) => scope.agents)];
    const working = agents.filter(({ state }) => ["starting", "busy", "background"].includes(state)).length;
    fill(
      body,
      all.length > 0 ? list(all.map(needRow)) : h("h2", "calm", "Nothing needs you"),
      h("p", "empty", `${count(working, "agent")} at work in ${count(projects.length, "project")}`),
      problems.map((problem) => note(problem)),
    );
  };
  return { title: "Needs you", body, update };
}
