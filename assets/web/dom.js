// Elements are built from text, never parsed from it.
/** @import { Child } from "./types.js" */

const ICONS = {
  back: "M15 5l-7 7 7 7",
  needs: "M6 17v-6a6 6 0 0 1 12 0v6l2 1H4zM10 21h4",
  projects: "M3 6h6l2 2h10v11H3z",
  new: "M12 5v14M5 12h14",
  settings: "M4 7h16M4 17h16M9 4v6M15 14v6",
  send: "M12 19V5M6 11l6-6 6 6",
};

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string | NoInfer<Partial<HTMLElementTagNameMap[Tag]>>} traits Its classes, or its properties.
 * @param {...(Child | Child[])} children
 * @returns {HTMLElementTagNameMap[Tag]}
 */
export function h(tag, traits = {}, ...children) {
  const element = Object.assign(
    document.createElement(tag),
    typeof traits === "string" ? { className: traits } : traits,
  );
  element.append(...present(children));
  return element;
}

/**
 * Gives `parent` these children. One that looks the same as before is kept, so that a tap on it is not lost.
 * @param {Element} parent
 * @param {...(Child | Child[])} children
 */
export function fill(parent, ...children) {
  const wanted = present(children).map((child) => (typeof child === "string" ? new Text(child) : child));
  const before = [...parent.childNodes];
  before.slice(wanted.length).forEach((extra) => extra.remove());
  wanted.forEach((node, place) => {
    const old = before[place];
    if (!old) parent.append(node);
    else if (!old.isEqualNode(node)) old.replaceWith(node);
  });
}

/** @param {(Child | Child[])[]} children */
function present(children) {
  return /** @type {(string | Node)[]} */ (children.flat().filter(Boolean));
}

/** @param {keyof typeof ICONS} name */
export function icon(name) {
  const [svg, path] = ["svg", "path"].map((tag) => document.createElementNS("http://www.w3.org/2000/svg", tag));
  svg.setAttribute("viewBox", "0 0 24 24");
  path.setAttribute("d", ICONS[name]);
  svg.append(path);
  return svg;
}

/**
 * @param {string} label
 * @param {HTMLElement} control
 */
export function field(label, control) {
  return h("label", "field", h("span", {}, label), control);
}

/** @param {string} text */
export function empty(text) {
  return h("p", "empty", text);
}

/** @param {HTMLElement} body A screen's. */
export function scrollerOf(body) {
  return body.parentElement ?? body;
}
