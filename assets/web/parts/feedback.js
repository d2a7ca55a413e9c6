// Buttons that wait for their work, and what the person is told or asked.
/** @import { Child, Failure } from "../types.js" */

import { Refusal } from "../api.js";
import { fill, h } from "../dom.js";
import { sentence } from "../words.js";

const [BRIEFLY_MS, LONGER_MS] = [3000, 8000];

export const toasts = h("div", { className: "toasts", role: "status" });

/**
 * Says what was done, in place of what was said last.
 * @param {string} text
 * @param {HTMLElement} [offer]
 */
export function say(text, offer) {
  toasts.querySelector(".said")?.remove();
  toast(h("div", "toast said", h("span", {}, text), offer), offer ? LONGER_MS : BRIEFLY_MS);
}

/** @param {Failure} warning */
export function warn({ cause, hint }) {
  toast(h("div", "toast", h("span", {}, marked(`${cause}; ${hint}.`))), LONGER_MS);
}

/**
 * @param {HTMLElement} element
 * @param {number} lasts
 */
function toast(element, lasts) {
  toasts.appendChild(element).addEventListener("click", () => element.remove());
  setTimeout(() => element.remove(), lasts);
}

/**
 * One of pm's messages, in which backticks mark names and commands.
 * @param {string} text
 */
function marked(text) {
  return sentence(text)
    .split("`")
    .map((piece, place) => (place % 2 ? h("code", {}, piece) : piece));
}

/** @param {Failure} failure */
export function note({ cause, hint }, tone = "warning") {
  return h("div", `note ${tone}`, h("strong", {}, marked(cause)), h("p", {}, marked(hint)));
}

/** @param {unknown} error */
function failure(error) {
  return error instanceof Refusal ? { cause: error.message, hint: error.hint } : { cause: String(error), hint: "" };
}

/** @param {unknown} error */
export function fault(error) {
  return note(failure(error), "broken");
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
      const { cause, hint } = failure(error);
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
  sheet.append(h("div", "stack", h("h2", {}, marked(title)), text && h("p", {}, marked(text)), choices, dismiss));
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
