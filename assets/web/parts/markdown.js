// The one place where HTML enters the page. The server makes it, with all raw HTML escaped.

import { call } from "../api.js";
import { h } from "../dom.js";
import { policy } from "./policy.js";

/** In characters, well below the server's limit on a request. */
const BATCH_LENGTH = 300_000;

const trusted = policy("markdown");

/**
 * An element for each text, in order.
 * @param {string[]} texts
 */
export async function prose(texts) {
  /** @type {string[][]} */
  const batches = [];
  let room = 0;
  for (const text of texts) {
    if (text.length >= room) {
      batches.push([]);
      room = BATCH_LENGTH;
    }
    batches.at(-1)?.push(text);
    room -= text.length;
  }
  /** @type {string[][]} */
  const pages = await Promise.all(batches.map((batch) => call("POST", "markdown", batch)));
  return pages.flat().map((html) => {
    const element = h("div", { className: "prose", innerHTML: trusted.createHTML(html) });
    for (const anchor of element.querySelectorAll("a")) Object.assign(anchor, { target: "_blank", rel: "noopener" });
    return element;
  });
}
