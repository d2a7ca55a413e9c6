// A feature or main: its team and asks, and for a feature its summary, changes, checks, merge and delete.
/** @import { Failure, Place, Screen } from "../types.js" */

import { act, read } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { link } from "../links.js";
import { scopeAt } from "../live.js";
import { deck, ofAsk } from "../parts/cards.js";
import { confirmed, loaded, say } from "../parts/feedback.js";
import { prose } from "../parts/markdown.js";
import { agentRow, badge, list, prospects, row } from "../parts/rows.js";
import { count, sentence } from "../words.js";
import { undoOffer } from "./trash.js";

const RECHECK_MS = 3000;
const ENDING = "Its agents are stopped, and its worktree, branch and session removed.";

/** @typedef {{ summary: string | null, obstacle: Failure | null, info: { commits: string[] } }} Feature */

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function scope({ project, scope: name }) {
  const at = { project, scope: name };
  const [standing, team, [cards, showCards]] = [h("div", "stack"), h("div", "stack"), deck()];
  const feature = name === "main" ? undefined : featureParts(at);
  // Uncommitted work makes no event, so a merge that is off is asked about again.
  const timer = setInterval(
    () => !document.hidden && scopeAt(at) && feature?.dock.hasChildNodes() && feature.refresh(),
    RECHECK_MS,
  );
  let seen = "";
  const update = (/** @type {string} */ change) => {
    const now = scopeAt(at);
    const facts = now && h("p", "facts", badge(now.attention ?? now.status), prospects(now));
    fill(
      standing,
      facts || empty("This feature is gone."),
      now?.attention && now.asks.length === 0 && h("p", "plain", sentence(now.question ?? now.reason ?? "")),
    );
    showCards(now?.asks.map((ask) => ofAsk(project, ask)) ?? []);
    fill(
      team,
      now && now.agents.length > 0 && [h("h3", {}, "Team"), list(now.agents.map((agent) => agentRow(at, agent)))],
    );
    const signs = JSON.stringify([now?.status, now?.checks, now?.agents.map(({ state }) => state)]);
    if (now && (signs !== seen || ["all", "summary", "commits"].includes(change))) feature?.refresh();
    seen = signs;
    for (const part of feature ? [feature.details, feature.dock, ...feature.tools] : []) part.hidden = !now;
  };
  const body = h("div", "stack", standing, cards, team, feature?.details);
  return {
    title: name,
    subtitle: project,
    up: link("project", { project }),
    body,
    dock: feature?.dock,
    tools: feature?.tools,
    leave: () => clearInterval(timer),
    update,
  };
}

/** @param {{ project: string, scope: string }} at */
function featureParts(at) {
  const { project, scope: name } = at;
  const retire = async (/** @type {string} */ action, /** @type {string} */ done) => {
    await act(project, action, { scope: name });
    location.replace(link("project", { project }));
    say(done, undoOffer(project));
  };
  const caution = () => (scopeAt(at)?.status === "ready" ? "" : "Its team has not said that it is ready. ");
  const merge = confirmed(
    "Merge",
    () => [`Merge ${project}/${name} into ${scopeAt(at)?.base}?`, caution() + ENDING],
    () => retire("merge", `Merged ${name}.`),
    "primary",
  );
  merge.disabled = true;
  const remove = confirmed(
    "Delete",
    () => [`Delete ${project}/${name}?`, `${ENDING} pm refuses if it has work that is nowhere else.`],
    () => retire("delete", `Deleted ${name}.`),
    "danger",
  );
  const dock = h("div", "stack");
  const [details, refresh] = loaded(async () => {
    /** @type {Feature} */
    const { summary, obstacle, info } = await read(project, "feature", { scope: name });
    merge.disabled = obstacle !== null;
    fill(dock, obstacle && h("small", {}, `No merge yet: ${obstacle.cause.replaceAll("`", "")}.`));
    const checks = scopeAt(at)?.checks;
    return [
      h("h3", {}, "Work"),
      list(
        row(link("diff", at), "Changes", null, [count(info.commits.length, "commit"), ...info.commits].join(" · ")),
        checks && row(link("checks", at), "Checks", badge(checks)),
      ),
      h("h3", {}, "Summary"),
      summary ? h("div", "panel", await prose([summary])) : empty("The team has not written one yet."),
    ];
  });
  return { details, refresh, dock, tools: [remove, merge] };
}
