// One agent: its conversation, what it asks, and ways to steer it.
/** @import { Address, Place, Screen } from "../types.js" */

import { act, read } from "../api.js";
import { fill, h, icon, scrollerOf } from "../dom.js";
import { link } from "../links.js";
import { agentAt, scopeAt } from "../live.js";
import { deck, ofAsk, ofDialog } from "../parts/cards.js";
import { draftBox } from "../parts/draft.js";
import { button, choose, confirmed, say } from "../parts/feedback.js";
import { badge } from "../parts/rows.js";
import { transcript } from "../parts/transcript.js";

/** Within this many pixels of the end, the view stays at the end. */
const AT_END = 60;

/**
 * @param {Place} place
 * @returns {Screen}
 */
export function agent({ project, scope, agent: name }) {
  const address = { project, scope, agent: name };
  const [body, standing, [cards, showCards]] = [h("div", "stack low"), h("div", "stack"), deck()];
  const view = stayingAtEnd(body);
  const [conversation, refresh] = transcript(address, view.keepingPlace);
  body.append(conversation, standing, cards);
  const { interrupt, mode, pane, restart } = controls(address);

  let lastState = "";
  const update = (/** @type {string} */ change) => {
    const [now, home] = [agentAt(address), scopeAt(address)];
    const asks = home?.asks.filter((ask) => ask.agent === name) ?? [];
    showCards([...(now?.dialog ? [ofDialog(address, now.dialog)] : []), ...asks.map((ask) => ofAsk(project, ask))]);
    const isInPane = now?.state === "asking" && !now.dialog;
    fill(
      standing,
      !now?.dialog && h("p", "facts", badge(now?.state ?? "gone"), now?.reason),
      home?.question && home.attention_agent === name && h("div", "note urgent", h("p", "plain", home.question)),
      isInPane && h("a", { className: "button primary", href: link("pane", address) }, "Answer in its pane"),
    );
    interrupt.disabled = !["busy", "asking", "limited"].includes(now?.state ?? "");
    mode.disabled = pane.disabled = !now?.pane;
    view.news.textContent = now?.dialog || asks.length > 0 ? "It asks you ↓" : "Latest ↓";
    if (["all", "transcript"].includes(change) || (now?.state ?? "") !== lastState) refresh();
    lastState = now?.state ?? "";
  };
  return {
    title: name,
    subtitle: `${project}/${scope}`,
    up: link("scope", { project, scope }),
    body,
    dock: h("div", {}, view.news, composer(address, view.toEnd)),
    tools: [interrupt, mode, pane, restart],
    follows: address,
    update,
    leave: view.stop,
  };
}

/**
 * @param {Address} address
 * @param {() => void} onSent
 */
function composer({ project, scope, agent: name }, onSent) {
  const { box, clear } = draftBox(`reply ${project}/${scope}/${name}`, `Reply to ${name}`);
  const reply = async () => {
    const text = box.value;
    if (!text.trim()) return;
    const { as_prompt } = await act(project, "reply", { scope, agent: name, text });
    if (!as_prompt) say(`It is in the inbox of ${name}.`);
    clear(text);
    onSent();
  };
  const send = Object.assign(button(icon("send"), reply, "primary round"), { ariaLabel: "Send reply" });
  return h("div", "beside", box, send);
}

/** @param {Address} address */
function controls(address) {
  const { project, ...who } = address;
  const switchMode = async () => {
    const { mode: present, modes } = await read(project, "mode", who);
    if (!present) return say(`Its harness has no modes that pm can switch.`);
    const mode = await choose(`Mode of ${who.agent}`, `It is in the mode ${present}.`, modes);
    if (mode) say(`${who.agent} is in the mode ${(await act(project, "mode", { ...who, mode })).mode}.`);
  };
  return {
    interrupt: button("Interrupt", () => act(project, "interrupt", who)),
    mode: button("Mode", switchMode),
    pane: button("Pane", () => location.assign(link("pane", address))),
    restart: confirmed(
      "Restart",
      () => [`Restart ${who.agent}?`, "Work that is under way is interrupted. The conversation goes on where it was."],
      () => act(project, "restart", who).then(() => say(`Restarted ${who.agent}.`)),
    ),
  };
}

/**
 * Keeps the end of `body` in view as it grows, unless the person has scrolled away.
 * @param {HTMLElement} body
 */
function stayingAtEnd(body) {
  let [isAtEnd, lastTop] = [true, 0];
  const news = Object.assign(
    button("Latest ↓", () => toEnd(), "primary floating"),
    { hidden: true },
  );
  const toEnd = () => {
    isAtEnd = news.hidden = true;
    scrollerOf(body).scrollTop = scrollerOf(body).scrollHeight;
    lastTop = scrollerOf(body).scrollTop;
  };
  const onScroll = () => {
    const { scrollTop, scrollHeight, clientHeight } = scrollerOf(body);
    isAtEnd = scrollHeight - scrollTop - clientHeight < AT_END || (isAtEnd && scrollTop >= lastTop);
    lastTop = scrollTop;
    news.hidden = isAtEnd;
  };
  const growth = new ResizeObserver(() => isAtEnd && toEnd());
  // It has a parent once the screen is shown.
  queueMicrotask(() => {
    [body, scrollerOf(body)].forEach((element) => growth.observe(element));
    scrollerOf(body).addEventListener("scroll", onScroll);
  });
  const keepingPlace = (/** @type {() => void} */ change) => {
    const scroller = scrollerOf(body);
    const fromEnd = scroller.scrollHeight - scroller.scrollTop;
    change();
    scroller.scrollTop = scroller.scrollHeight - fromEnd;
  };
  return { news, toEnd, keepingPlace, stop: () => growth.disconnect() };
}
