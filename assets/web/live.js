// The snapshot, kept current by the event stream for as long as the app is in view.
/** @import { Address, Scope, Snapshot } from "./types.js" */

import { bulletins, giveUpRequests, send } from "./api.js";
import { keep, recall } from "./vault.js";

/** More than two of the server's heartbeats. */
const SILENCE_MS = 25_000;
/** Off the network, a connection neither opens nor fails. It counts as offline after this, and may still open. */
const OPENS_WITHIN_MS = 4000;
const LONGEST_PAUSE_MS = 15_000;
const KEPT_EVERY_MS = 5000;

export const live = {
  /** @type {Snapshot | null} */
  snapshot: null,
  /** When the server was last heard. */
  heard: 0,
  isOffline: false,
  /** @type {string | null} */
  home: null,
};

/** @type {AbortController | undefined} */
let stream;
let kept = 0;

export async function recallSnapshot() {
  Object.assign(live, await recall("live"), { isOffline: false });
}

/** @param {{ project: string, scope: string }} place */
export function scopeAt({ project, scope }) {
  return live.snapshot?.projects.find(({ name }) => name === project)?.scopes.find(({ name }) => name === scope);
}

/** @param {Address} address */
export function agentAt(address) {
  return scopeAt(address)?.agents.find(({ name }) => name === address.agent);
}

export function stopListening() {
  stream?.abort();
  stream = undefined;
}

/**
 * Listens until it is stopped or called again, and connects again by itself.
 * @param {Address | undefined} followed
 * @param {(change: string) => void} tell
 */
export async function listen(followed, tell) {
  stopListening();
  const { signal } = (stream = new AbortController());
  for (let pause = 500; !signal.aborted; pause = Math.min(2 * pause, LONGEST_PAUSE_MS)) {
    let isFirst = true;
    const goOffline = () => {
      if (signal.aborted) return;
      live.isOffline = true;
      keepSnapshot();
      tell("connection");
    };
    const slowness = setTimeout(() => isFirst && goOffline(), OPENS_WITHIN_MS);
    try {
      for await (const { event, data } of events(`events?${new URLSearchParams(followed)}`, signal)) {
        if (signal.aborted) return;
        if (event === "revoked") return void bulletins.dispatchEvent(new Event("unpaired"));
        const change = learn(event, data);
        if (change) tell(isFirst ? "all" : change);
        [isFirst, pause] = [false, 500];
        if (event === "snapshot" || Date.now() - kept > KEPT_EVERY_MS) keepSnapshot();
      }
    } catch {
      // However it ended, the remedy is to connect again.
    }
    clearTimeout(slowness);
    goOffline();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

export function keepSnapshot() {
  kept = Date.now();
  if (live.snapshot) keep("live", live);
}

/**
 * @param {string} event
 * @param {any} data
 * @returns {string | undefined} What has changed.
 */
function learn(event, data) {
  Object.assign(live, { heard: Date.now(), isOffline: false });
  if (event === "changed") return data;
  if (event === "snapshot") live.snapshot = data;
  if (event === "scope") {
    const scope = /** @type {Scope} */ (data.scope);
    Object.assign(scopeAt({ project: data.project, scope: scope.name }) ?? {}, scope);
  }
  return event ? "snapshot" : undefined;
}

/**
 * EventSource cannot send a token, so this reads the stream itself. A heartbeat has no name.
 * @param {string} path
 * @param {AbortSignal} stopped
 */
async function* events(path, stopped) {
  const silence = new AbortController();
  silence.signal.addEventListener("abort", giveUpRequests);
  let timer = setTimeout(() => silence.abort(), SILENCE_MS);
  try {
    const response = await send("GET", path, { signal: AbortSignal.any([stopped, silence.signal]) });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    let rest = "";
    for (let chunk; (chunk = (await reader?.read())?.value) !== undefined;) {
      clearTimeout(timer);
      timer = setTimeout(() => silence.abort(), SILENCE_MS);
      const blocks = (rest + chunk).split("\n\n");
      rest = blocks.pop() ?? "";
      for (const block of blocks) {
        const [, event = "", data = "null"] = /^event: (\w+)\ndata: (.*)$/s.exec(block) ?? [];
        yield { event, data: JSON.parse(data) };
      }
    }
  } finally {
    clearTimeout(timer);
  }
}
