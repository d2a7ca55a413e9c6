// An agent's conversation: its last page, what follows as it is said, and earlier pages on request.
/** @import { Address, Entry, Passage } from "../types.js" */

import { read, Refusal } from "../api.js";
import { empty, fill, h } from "../dom.js";
import { count } from "../words.js";
import { button, coalesced, fault } from "./feedback.js";
import { prose } from "./markdown.js";

/** A harness may still add to its latest passages, so this many are read again. */
const UNSETTLED = 8;

/**
 * @typedef {{ passages: Passage[], more_before: boolean, more_after: boolean }} Page
 * @typedef {{ conversation: string | null, page: Page, screen: string | null }} Excerpt
 */

/**
 * @param {Address} address
 * @param {(change: () => void) => void} keepingPlace Makes a change above what is in view.
 * @returns {[HTMLElement, () => Promise<void>]} The element, and what brings it up to date.
 */
export function transcript({ project, scope, agent }, keepingPlace) {
  const [passages, below] = [h("div", "passages loading"), h("div", "stack")];
  /** @type {Map<number, { source: string, element: HTMLElement }>} */
  const shown = new Map();
  /** @type {string | null | undefined} */
  let conversation;
  const positions = () => [...shown.keys()].toSorted((a, b) => a - b);

  /** @type {(from: Record<string, string>) => Promise<Excerpt>} */
  const excerpt = (from) => read(project, "transcript", { scope, agent, ...from });

  /** Returns what puts the page's new and changed passages on the screen. */
  async function prepare(/** @type {Page} */ page) {
    const news = page.passages.filter(
      ({ position, entries }) => shown.get(position)?.source !== JSON.stringify(entries),
    );
    const said = news.flatMap(({ entries }) => entries).filter(({ kind }) => kind === "agent");
    const rendered = await prose(said.map(({ text }) => text));
    return () => {
      for (const { position, entries } of news) {
        const element = h(
          "div",
          "passage",
          entries.map((entry) => rendered[said.indexOf(entry)] ?? plain(entry)),
        );
        const next = positions().find((other) => other > position);
        shown.get(position)?.element.remove();
        passages.insertBefore(element, next === undefined ? null : (shown.get(next)?.element ?? null));
        shown.set(position, { source: JSON.stringify(entries), element });
      }
    };
  }

  const earlier = button(
    "Show earlier",
    async () => {
      const { page } = await excerpt({ before: String(positions()[0]) });
      const show = await prepare(page);
      keepingPlace(() => {
        show();
        earlier.hidden = !page.more_before;
      });
    },
    "quiet",
  );
  earlier.hidden = true;

  async function catchUp() {
    const from = positions().slice(-UNSETTLED)[0];
    let now = await excerpt(from === undefined ? {} : { from: String(from) });
    // After a long gap, or in another conversation, it starts again from the end.
    const isFresh = from === undefined || now.conversation !== conversation || now.page.more_after;
    if (isFresh && from !== undefined) now = await excerpt({});
    if (isFresh) shown.clear();
    const show = await prepare(now.page);
    if (isFresh) {
      passages.replaceChildren();
      [conversation, earlier.hidden] = [now.conversation, !now.page.more_before];
    }
    show();
    fill(below, now.screen ? h("pre", "screen", now.screen) : shown.size === 0 && empty("Nothing has been said yet."));
  }

  const refresh = coalesced(async () => {
    await catchUp().catch((error) => {
      if (!(shown.size > 0 && error instanceof Refusal && error.status === 0)) fill(below, fault(error));
    });
    passages.classList.remove("loading");
  });
  return [h("div", "stack", earlier, passages, below), refresh];
}

/** @param {Entry} entry */
function plain({ kind, text }) {
  if (kind !== "output" && kind !== "error") return h("p", `entry ${kind}`, text);
  const lines = text.split("\n");
  const gist = kind === "error" || lines.length === 1 ? lines[0] : count(lines.length, "line");
  return h("details", `entry ${kind}`, h("summary", {}, gist), h("pre", "wrapped", text));
}
