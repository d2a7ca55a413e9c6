// Buttons that wait for their work, and what the person is told or asked.
/** @import { Child } from "../types.js" */

import { Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../words.js";

const TOAST_MS = 6000;

export const toasts = h("div", { className: "toasts", role: "status" });

/**
 * @param {string} text
 * @param {HTMLElement} [offer]
 */
export function say(text, offer) {
  const toast = h("div", "toast", h("span", {}, text), offer);
  toast.addEventListener("click", () => toast.remove());
  toasts.append(toast);
  setTimeout(() => toast.remove(), TOAST_MS);
}

/** @param {unknown} error */
function explain(error) {
  const [cause, hint] = error instanceof Refusal ? [error.message, error.hint] : [String(error), ""];
  return [sentence(cause), sentence(hint)];
}

/** @param {unknown} error */
export function fault(error) {
  const [cause, hint] = explain(error);
  return h("div", "note broken", h("strong", {}, cause), h("p", {}, hint));
}

/**
 * Shows a failure until it is dismissed, and takes no second tap while `work` runs.
 * @param {Child} label
 * @param {() => unknown} work
 */
export function button(label, work, className = "") {
  const element = h("button", { type: "button", className }, label);
  element.addEventListener("click", async () => {
    if (element.ariaBusy) return;
    element.ariaBusy = "true";
    try {
      await work();
    } catch (error) {
      const [cause, hint] = explain(error);
      if (!(error instanceof Refusal && error.status === 401)) choose(cause, hint, []);
    } finally {
      element.ariaBusy = null;
    }
  });
  return element;
}

/**
 * A sheet from the bottom of the screen.
 * @param {string} title
 * @param {string} text
 * @param {string[]} options
 * @returns {Promise<string>} Empty if it was dismissed.
 */
export function choose(title, text, options, className = "") {
  const sheet = h("dialog", { ariaLabel: title });
  const choices = options.map((option) => button(option, () => sheet.close(option), className));
  const dismiss = button(options.length > 0 ? "Cancel" : "OK", () => sheet.close(), "quiet");
  dismiss.autofocus = true;
  sheet.append(h("div", "stack", h("h2", {}, title), text && h("p", {}, text), choices, dismiss));
  sheet.addEventListener("click", (event) => event.target === sheet && sheet.close());
  document.body.append(sheet);
  sheet.showModal();
  return new Promise((resolve) => {
    sheet.addEventListener("close", () => {
      sheet.remove();
      resolve(sheet.returnValue);
    });
  });
}

/**
 * A button that asks first, naming its target.
 * @param {string} verb
 * @param {() => [string, string]} question Its title, and what follows from a yes.
 * @param {() => unknown} work
 */
export function confirmed(verb, question, work, className = "") {
  const emphasis = className === "danger" ? className : "primary";
  return button(verb, async () => (await choose(...question(), [verb], emphasis)) && work(), className);
}

/**
 * Makes `work` run one at a time, and once more if it was called for meanwhile.
 * @param {() => Promise<unknown>} work
 */
export function coalesced(work) {
  let [isRunning, isWanted] = [false, false];
  return async () => {
    isWanted = true;
    if (isRunning) return;
    isRunning = true;
    try {
      while (isWanted) {
        isWanted = false;
        await work();
      }
    } finally {
      isRunning = false;
    }
  };
}

/**
 * A part of a screen that comes from the server, and the function that brings it up to date.
 * @param {() => Promise<(Child | Child[])[]>} load
 * @returns {[HTMLElement, () => Promise<void>]}
 */
export function loaded(load) {
  const part = h("div", "stack loading");
  let hasContent = false;
  const refresh = async () => {
    try {
      fill(part, ...(await load()));
      hasContent = true;
    } catch (error) {
      if (!(hasContent && error instanceof Refusal && error.status === 0)) fill(part, fault(error));
    }
    part.classList.remove("loading");
  };
  return [part, coalesced(refresh)];
}
