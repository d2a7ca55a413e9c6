// The one screen of a device that has no token.

import { Refusal, send } from "../api.js";
import { field, h } from "../dom.js";
import { button } from "../parts/feedback.js";
import { keep } from "../vault.js";

/**
 * Keeps a token only once the server has taken it.
 * @param {string} pasted The token, or anything that holds it.
 */
export async function pairWith(pasted) {
  const hint = "run pm serve pair --name phone on the server for a new one";
  const [token] = /\b[0-9a-f]{64}\b/.exec(pasted) ?? [];
  if (!token) throw new Refusal(400, { cause: "that is not a token", hint });
  await send("GET", "device", { token }).catch((error) => {
    throw error.status === 401 ? new Refusal(400, { cause: "the server does not know that token", hint }) : error;
  });
  await keep("token", token);
}

/**
 * @param {HTMLElement | undefined} why
 * @param {() => unknown} onPaired
 */
export function pairing(why, onPaired) {
  const token = h("input", { type: "password", autocomplete: "off", placeholder: "Paste it here" });
  const pair = button("Pair", () => pairWith(token.value).then(onPaired), "primary");
  token.addEventListener("keydown", ({ key }) => key === "Enter" && pair.click());
  return h(
    "main",
    "stack pairing",
    h("img", { src: "/icon.svg", alt: "" }),
    h("h1", {}, "Pair this device"),
    why,
    h("p", {}, "Run this on the machine that has your agents. Then scan its code, or paste its token."),
    h("pre", "wrapped", "pm serve pair --name phone"),
    field("Token", token),
    pair,
  );
}
