// A place is in the part of the address that never reaches the server.
/** @import { Place } from "./types.js" */

/**
 * @param {string} screen
 * @param {Partial<Place>} place
 */
export function link(screen, place = {}) {
  const parts = Object.entries(place).filter(([, value]) => value);
  return `#${new URLSearchParams([["at", screen], ...parts])}`;
}

/** @param {string} hash */
export function parse(hash) {
  const parts = Object.fromEntries(new URLSearchParams(hash.slice(1)));
  const { at = "needs", pair, project = "", scope = "", agent = "", id = "" } = parts;
  return { screen: at, token: pair, place: { project, scope, agent, id } };
}
