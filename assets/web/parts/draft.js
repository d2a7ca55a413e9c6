import { h } from "../dom.js";
import { keep, recall } from "../vault.js";

/** Tells every box of a draft, also one that was opened since or in another tab, that its text has been sent. */
const [teller, listener] = [new BroadcastChannel("drafts"), new BroadcastChannel("drafts")];
/** @type {Map<string, (sent: string) => void>} */
const latest = new Map();
listener.addEventListener("message", ({ data: [key, sent] }) => latest.get(key)?.(sent));

/**
 * A text box that grows with its text, which is kept on this device until it is cleared.
 * @param {string} name Tells it from other drafts.
 * @param {string} placeholder
 */
export function draftBox(name, placeholder, rows = 1) {
  const [box, key] = [h("textarea", { placeholder, ariaLabel: placeholder, rows }), `draft ${name}`];
  const fit = () => {
    box.style.height = "";
    if (box.scrollHeight > box.clientHeight) box.style.height = `${box.scrollHeight + 2}px`;
  };
  const changed = () => {
    fit();
    keep(key, box.value);
  };
  box.addEventListener("input", changed);
  recall(key).then((text) => {
    box.value ||= text ?? "";
    fit();
  });
  // What was typed after the text that was sent stays.
  latest.set(key, (sent) => {
    if (box.value.startsWith(sent)) box.value = box.value.slice(sent.length);
    changed();
  });
  return { box, clear: (sent = box.value) => teller.postMessage([key, sent]) };
}
