// Requests to the server.
/** @import { Failure } from "./types.js" */

import { recall } from "./vault.js";

/** Tells of each "warning" that comes with an answer, and when the server finds this device "unpaired". */
export const bulletins = new EventTarget();

let underWay = new AbortController();

/** For when the server has gone silent. A request has no time limit of its own, since a merge may take long. */
export function giveUpRequests() {
  underWay.abort();
  underWay = new AbortController();
}

export class Refusal extends Error {
  /**
   * @param {number} status Zero if nothing came back.
   * @param {Failure} failure
   */
  constructor(status, { cause, hint }) {
    super(cause);
    this.status = status;
    this.hint = hint;
  }
}

/**
 * @param {string} method
 * @param {string} path Below /v1.
 * @param {{ body?: unknown, token?: string, signal?: AbortSignal }} options
 */
export async function send(method, path, { body, token, signal = underWay.signal } = {}) {
  const headers = { authorization: `Bearer ${token ?? (await recall("token"))}` };
  const request = { method, headers, signal, body: JSON.stringify(body) };
  const response = await fetch(`/v1/${path}`, request).catch(() => null);
  if (response?.ok) return response;
  // A proxy answers for a server that is down, and not in JSON.
  const failure = (await response?.json().catch(() => null))?.error;
  if (!response || !failure) {
    const hint = method === "GET" ? "check your connection" : "once it is back, look whether this was done";
    throw new Refusal(0, { cause: "the server cannot be reached", hint });
  }
  if (response.status === 401 && !token) bulletins.dispatchEvent(new Event("unpaired"));
  throw new Refusal(response.status, failure);
}

/**
 * @param {string} method
 * @param {string} path
 * @param {unknown} [body]
 */
export async function call(method, path, body) {
  const { result, warnings } = await (await send(method, path, { body })).json();
  for (const detail of warnings) bulletins.dispatchEvent(new CustomEvent("warning", { detail }));
  return result;
}

/**
 * @param {string} project
 * @param {string} reading
 * @param {Record<string, string>} fields
 */
export function read(project, reading, fields = {}) {
  return call("GET", `projects/${encodeURIComponent(project)}/${reading}?${new URLSearchParams(fields)}`);
}

/**
 * @param {string} project
 * @param {string} action
 * @param {object} fields
 */
export function act(project, action, fields = {}) {
  return call("POST", `projects/${encodeURIComponent(project)}/${action}`, fields);
}
