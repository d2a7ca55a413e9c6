// Small pieces of wording.

/** @param {number | string} then */
export function age(then) {
  const minutes = Math.floor((Date.now() - new Date(then).getTime()) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  return minutes < 2880 ? `${Math.floor(minutes / 60)} h ago` : `${Math.floor(minutes / 1440)} days ago`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number} ${noun}${number === 1 ? "" : "s"}`;
}

/** @param {{ added: number, removed: number }} change */
export function size({ added, removed }) {
  return `+${added} −${removed}`;
}

/** @param {string} text */
export function sentence(text) {
  return /^(pm |\S*@)/.test(text) ? text : text.charAt(0).toUpperCase() + text.slice(1);
}

/**
 * A command with a mark for each character that would hide or reorder a part of it.
 * @param {string} command
 */
export function visible(command) {
  return command.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, "\ufffd");
}
