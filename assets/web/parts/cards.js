// Dialogs and asks, as cards that can be answered.
/** @import { Address, Answer, Ask, Dialog, Question } from "../types.js" */

import { act } from "../api.js";
import { fill, h } from "../dom.js";
import { visible } from "../words.js";
import { draftBox } from "./draft.js";
import { button } from "./feedback.js";
import { prose } from "./markdown.js";

/** A tap this soon after a question appeared was meant for what was there before. */
const REACTION_MS = 600;

/** @typedef {{ asker: string, dialog: Dialog, give: (answers: Answer[]) => Promise<unknown> }} Card */

/**
 * @param {Address} address
 * @param {Dialog} dialog
 * @returns {Card}
 */
export function ofDialog({ project, scope, agent }, dialog) {
  return {
    asker: agent,
    dialog,
    give: (answers) => act(project, "answer", { scope, agent, dialog: dialog.id, answers }),
  };
}

/**
 * @param {string} project
 * @param {Ask} ask
 * @returns {Card}
 */
export function ofAsk(project, { id, question, options, agent }) {
  const choices = options.map((label) => ({ label, description: "" }));
  return {
    asker: agent,
    dialog: { id, kind: "question", questions: [{ title: question, detail: "", options: choices, multiple: false }] },
    give: (answers) => act(project, "answer-ask", { ask: id, answers }),
  };
}

/**
 * A place for cards, and the function that says which are open. One that stays open is left as it is.
 * @returns {[HTMLElement, (cards: Card[]) => void]}
 */
export function deck() {
  const element = h("div", "stack");
  /** @type {Map<string, HTMLElement>} */
  const shown = new Map();
  const show = (/** @type {Card[]} */ cards) => {
    for (const [id, old] of shown) {
      if (cards.every(({ dialog }) => dialog.id !== id) && shown.delete(id)) old.remove();
    }
    for (const card of cards.filter(({ dialog }) => !shown.has(dialog.id))) {
      const section = element.appendChild(h("section", "card"));
      shown.set(card.dialog.id, section);
      pose(section, card, []);
    }
  };
  return [element, show];
}

/**
 * Shows the first question that `earlier` does not answer.
 * @param {HTMLElement} section
 * @param {Card} card
 * @param {Answer[]} earlier
 */
function pose(section, card, earlier) {
  const { id, kind, questions } = card.dialog;
  const question = questions[earlier.length];
  const choices = h("fieldset", { className: "stack", disabled: true });
  const words = draftBox(`answer ${id} ${earlier.length}`, kind === "question" ? "Your own words" : "No, because…");
  const answer = async (/** @type {Answer} */ given) => {
    const answers = [...earlier, given];
    if (answers.length < questions.length) return pose(section, card, answers);
    choices.disabled = true;
    await card.give(answers).catch((error) => {
      choices.disabled = false;
      throw error;
    });
    words.clear();
  };
  const typed = () => words.box.value.trim();
  const send = button("Send", () => typed() && answer({ text: typed() }));
  const back =
    earlier.length > 0 &&
    button("Back to the question before", () => pose(section, card, earlier.slice(0, -1)), "quiet");
  fill(
    choices,
    options(question, kind, answer, typed),
    h("div", "beside", words.box, !question.multiple && send),
    back,
  );
  const progress = questions.length > 1 ? ` · ${earlier.length + 1} of ${questions.length}` : "";
  section.replaceChildren(
    h("small", {}, `${card.asker} asks${progress}`),
    h("h2", {}, question.title),
    detail(question, kind),
    choices,
  );
  setTimeout(() => (choices.disabled = false), REACTION_MS);
}

/**
 * A command or an edit is shown whole, and to the letter.
 * @param {Question} question
 * @param {Dialog["kind"]} kind
 */
function detail({ detail: text }, kind) {
  const plain = h("pre", { className: "wrapped", hidden: !text }, visible(text));
  if (kind === "plan")
    prose([text]).then(
      ([plan]) => plain.replaceWith(plan),
      () => {},
    );
  return plain;
}

/**
 * @param {Question} question
 * @param {Dialog["kind"]} kind
 * @param {(answer: Answer) => unknown} answer
 * @param {() => string} typed
 */
function options({ options: all, multiple }, kind, answer, typed) {
  const captions = all.map(({ label, description }) =>
    h("span", {}, label, description && h("small", {}, description)),
  );
  if (!multiple) {
    const look = (/** @type {number} */ place) => (kind === "question" ? "option" : place === 0 ? "primary" : "");
    return captions.map((caption, place) => button(caption, () => answer({ picked: [place] }), look(place)));
  }
  const boxes = all.map(() => h("input", { type: "checkbox" }));
  const picked = () => boxes.flatMap((box, place) => (box.checked ? [place] : []));
  const labels = captions.map((caption, place) => h("label", "option", boxes[place], caption));
  const give = () => {
    if (typed()) return answer({ text: [...picked().map((place) => all[place].label), typed()].join(", ") });
    return picked().length > 0 && answer({ picked: picked() });
  };
  return [...labels, button("Answer with these", give, "primary last")];
}
